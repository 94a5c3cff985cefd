"""The verbs for trained models and new subjects."""

from pathlib import Path

import pandas as pd

from dyslexcore.api.inputs import name_of
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.export import mark_simulated
from dyslexcore.errors import InputError, listing
from dyslexcore.evaluation.results import Model, Run
from dyslexcore.importing.files import Source
from dyslexcore.progress import Reporter, silently
from dyslexcore.store import datasets, model_files, runs


def save_model(run: str | Run, path: str | Path) -> None:
    """Write a run's fold models as one portable file."""
    from dyslexcore.workflows.predicting import model_of

    Path(path).write_bytes(model_files.to_bytes(model_of(name_of(run))))


def load_model(source: Source | Run | Model) -> Model:
    """The model of a file, or of a run. A name is taken for a run before a file."""
    from dyslexcore.workflows.predicting import model_of

    if isinstance(source, Model):
        return source
    if isinstance(source, Run) or (isinstance(source, str) and source in runs.names()):
        return model_of(name_of(source))
    if isinstance(source, str) and not Path(source).exists():
        raise InputError(
            f"'{source}' is neither a file nor a run ({listing(runs.names()) or 'none'})."
        )
    return model_files.read(source)


def predict(
    model: Source | Run | Model, dataset: str | Dataset, *, progress: Reporter = silently
) -> pd.DataFrame:
    """A row for each subject: the score, its 95% interval over their sentences, their percentile
    among each training group, and `warnings`. Scores are research results, never a diagnosis."""
    from dyslexcore.workflows import predicting

    loaded, data = load_model(model), _dataset(dataset)
    table = predicting.predict(loaded, data, progress)
    return mark_simulated(table, loaded.settings.simulated or data.simulated)


def explain_prediction(
    model: Source | Run | Model,
    dataset: str | Dataset,
    *,
    subject: str | None = None,
    progress: Reporter = silently,
) -> pd.DataFrame:
    """As `explain`, for new subjects: the mean of the fold models' attributions."""
    from dyslexcore.workflows import predicting

    loaded, data = load_model(model), _dataset(dataset)
    table = predicting.explain(loaded, data, subject, progress)
    return mark_simulated(table, loaded.settings.simulated or data.simulated)


def _dataset(given: str | Dataset) -> Dataset:
    return datasets.load(given) if isinstance(given, str) else given
