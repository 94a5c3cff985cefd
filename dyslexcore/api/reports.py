"""The verbs that write for readers."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from dyslexcore.api.accepted_forms import Input, ids_of, name_of, several, stored_dataset
from dyslexcore.api.runs import explain, load_run, opened_runs
from dyslexcore.api.scoring import load_model
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.evaluation.results import Model, Run
from dyslexcore.messages import Note, Option
from dyslexcore.progress import Reporter, silently
from dyslexcore.workspace import runs as stored_runs
from dyslexcore.writing import write_file


def report(
    runs: str | Path | Run | Model | Sequence[str | Run],
    path: str | Path | None = None,
    *,
    subject: str | None = None,
    dataset: str | Dataset | None = None,
    local_controls: Input | Iterable[str] | None = None,
    progress: Reporter = silently,
) -> str:
    """One HTML page that opens offline: about some runs, or about one subject, to print on A4.

    For runs, missing attributions, and reading speed on the same folds, are computed first.

    Args:
        runs: Runs, or their names. For a subject, one run, model or model file.
        path: Where to write it too.
        subject: A subject whom the run held out, or a new one, who is then scored.
        dataset: The new subject's, if more than one has their id.
        local_controls: As in `predict`, for a new subject.
        progress: As in `evaluate`.

    Returns:
        The page.

    Example:
        >>> run = dyslexcore.evaluate("study", model="speed", folds=3)
        >>> run.name in dyslexcore.report(run, "study.html")
        True
        >>> "no diagnosis" in dyslexcore.report(run, subject="sim01")
        True
    """
    if subject is None and dataset is None and local_controls is None:
        page = _of_runs(opened_runs(several(runs)), progress)
    elif subject is None or len(several(runs)) != 1:
        raise InputError(
            "A page on one subject needs {subject_option}, and one run or model.",
            kind="one_subject_one_model",
            subject_option=Option("subject"),
        )
    else:
        [model] = several(runs)
        page = _of_subject(model, str(subject).strip(), dataset, ids_of(local_controls), progress)
    if path is not None:
        write_file(path, page.encode())
    return page


def publish(
    runs: str | Run | Sequence[str | Run],
    folder: str | Path,
    *,
    real_ids: bool = False,
    progress: Reporter = silently,
) -> list[Note]:
    """Write one folder for a paper: tables, figures, methods, TRIPOD+AI and `reproduce.py`.

    Runs on the same data and folds share their tables; the first of them is the main model.

    Args:
        runs: Runs, or their names.
        folder: A new or empty one, or an earlier publication in which nothing was changed.
        real_ids: Keep the subjects' ids, in place of codes.
        progress: As in `evaluate`.

    Returns:
        What the folder lacks, and why.

    Example:
        >>> run = dyslexcore.evaluate("study", model="speed", folds=3)
        >>> notes = dyslexcore.publish(run, "paper")
        >>> pd.read_csv("paper/scores/subject_scores.csv")["subject"][0]
        'S001'
    """
    from dyslexcore.models.own_models import info_of
    from dyslexcore.reporting.publication.analyses import paired_groups
    from dyslexcore.reporting.publication.assembly import assemble
    from dyslexcore.reporting.publication.folder import require_free, write_folder

    opened = opened_runs(runs)
    require_free(folder := Path(folder).expanduser())
    for main, *_ in paired_groups(opened):
        if info_of(main.settings).explains == "words":
            explain(main, progress=progress)
    made = assemble(opened, real_ids, progress)
    write_folder(folder, made.files)
    return made.notes


def reproduce(
    folder: str | Path,
    record: dict[str, Any],
    *,
    jobs: int | None = None,
    progress: Reporter = silently,
) -> pd.DataFrame:
    """Train a publication's runs again, and compare. Its `reproduce.py` calls this.

    Each run is trained on its own version of the data and its own folds. Nothing is stored.

    Args:
        folder: The publication.
        record: The `RECORD` in its `reproduce.py`.
        jobs: How many processes.
        progress: As in `evaluate`.

    Returns:
        A row for each library and CSV file: `kind` (`version` or `table`), `name, same, detail`.

    Example:
        >>> try:
        ...     dyslexcore.reproduce("paper", {"runs": [{"dataset_digest": "unknown"}]})
        ... except dyslexcore.InputError as error:
        ...     print(error.kind)
        data_missing
    """
    from dyslexcore.reporting.publication import reproduction

    return reproduction.reproduce(Path(folder), record, jobs, progress)


def _of_runs(runs: list[Run], progress: Reporter) -> str:
    from dyslexcore.evaluation.comparison import rival_runs
    from dyslexcore.models.own_models import info_of
    from dyslexcore.reporting.page import build

    for run in runs:
        rival_runs(run, progress)
        if info_of(run.settings).explains:
            explain(run, progress=progress)
    return build(runs)


def _of_subject(
    model: str | Path | Run | Model,
    subject: str,
    dataset: str | Dataset | None,
    controls: list[str] | None,
    progress: Reporter,
) -> str:
    from dyslexcore.analyses.single_subject import dataset_with, held_out_case, new_case
    from dyslexcore.reporting.subject_page import build

    if isinstance(model, str | Run) and name_of(model) in stored_runs.names():
        run = model if isinstance(model, Run) else load_run(model)
        is_its_data = dataset is None or name_of(dataset) == run.settings.dataset
        if is_its_data and controls is None and run.subjects["subject"].eq(subject).any():
            return build(held_out_case(run, subject, progress))
    data = dataset_with(subject) if dataset is None else stored_dataset(dataset)
    return build(new_case(load_model(model), data, subject, controls, progress))
