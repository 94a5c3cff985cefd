"""The public verbs. The dashboard and the command line call the same ones."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from dyslexcore.data.corpora import read_corpus
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.export import csv_bytes, mark_simulated
from dyslexcore.data.files import File, Source
from dyslexcore.data.importer import read_dataset
from dyslexcore.errors import InputError
from dyslexcore.evaluation.records import Run
from dyslexcore.progress import Reporter, silently
from dyslexcore.store import datasets, runs

Input: TypeAlias = Source | pd.DataFrame
DATASET_COLUMNS = ["subjects", "dyslexia", "control", "sentences", "words", "language", "simulated"]
RUN_SETTINGS = ["dataset", "model", "stimulus", "search", "folds", "seed", "simulated"]


def import_dataset(
    name: str,
    files: Input | Sequence[Input],
    *,
    subjects: Input | None = None,
    words: Input | None = None,
    columns: Mapping[str, str] | None = None,
    positive: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    replace: bool = False,
) -> Dataset:
    """Store recordings under `name`. Read the result's `notes` for what was assumed.

    `subjects` holds labels and facts, `words` the text. `columns` maps our fields to the files'
    headers, and `positive` is the label that means dyslexia. A failed import stores nothing.
    """
    if datasets.exists(name) and not replace:
        raise InputError(f"Dataset '{name}' exists. Choose another name, or use --replace.")
    several = [files] if isinstance(files, Input) else files
    dataset = read_dataset(
        [_source(file, "the table") for file in several],
        subjects=_source(subjects, "the subjects table"),
        words=_source(words, "the words table"),
        columns=columns,
        positive=positive,
        language=language,
        encoding=encoding,
    )
    return datasets.save(name, dataset)


def load_corpus(name: str, *, folder: str | Path | None = None, replace: bool = False) -> Dataset:
    """Store `demo`, or `copco` or `etdd70` from the `folder` that holds their files."""
    dataset = read_corpus(name, None if folder is None else Path(folder).expanduser())
    kept = datasets.exists(name) and not replace
    if kept and datasets.describe(name)["digest"] != datasets.digest_of(dataset):
        raise InputError(f"A different dataset '{name}' exists. Use --replace to discard it.")
    return datasets.save(name, dataset)


def load_dataset(name: str) -> Dataset:
    """A stored dataset, with its word table in `words`."""
    return datasets.load(name)


def export_dataset(name: str, path: str | Path | None = None) -> pd.DataFrame:
    """The word table, also written as CSV if `path` is given. It imports again unchanged."""
    dataset = datasets.load(name)
    words = mark_simulated(dataset.words, dataset.simulated)
    if path is not None:
        Path(path).write_bytes(csv_bytes(words))
    return words


def list_datasets() -> pd.DataFrame:
    """One row for each stored dataset."""
    rows = [{"name": name} | datasets.describe(name) for name in datasets.names()]
    return pd.DataFrame(rows, columns=["name", *DATASET_COLUMNS])


def list_runs() -> pd.DataFrame:
    """One row for each run, oldest first, with its status and pooled AUCs."""
    rows = []
    for folder in map(runs.RunFolder, runs.names()):
        record = folder.record()
        aucs = {f"{level}_auc": auc for level, auc in record.get("pooled_auc", {}).items()}
        state = {"name": folder.name, "status": folder.status(), "started": record["started"]}
        rows.append(state | vars(folder.settings()) | aucs)
    columns = ["name", "status", *RUN_SETTINGS, "subject_auc", "sentence_auc", "started"]
    return pd.DataFrame(rows, columns=columns).sort_values("started", ignore_index=True)


def load_run(name: str) -> Run:
    """A finished run: `predictions`, `subjects`, `metrics`, `folds` and `search`."""
    return runs.RunFolder(name).open()


def evaluate(
    dataset: str | Dataset,
    *,
    model: str,
    name: str | None = None,
    measures: str | Sequence[str] = "paper",
    search: str = "none",
    candidates: int | None = None,
    folds: int = 10,
    splits: Input | None = None,
    seed: int = 0,
    stimulus: str = "none",
    bert: str | None = None,
    language_model: str | None = None,
    spacy_model: str | None = None,
    subtlex: str | Path | None = None,
    features: Mapping[str, str] | None = None,
    without: str | Sequence[str] = (),
    pretrain: str | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    replace: bool = False,
    progress: Reporter = silently,
) -> Run:
    """Cross-validate a model by subject, and store the run.

    The same name and settings resume a run or reopen it; other settings need `replace`.
    """
    from dyslexcore import planning, runner

    plan = planning.plan(
        _name(dataset),
        model=model,
        measures=measures,
        search=search,
        candidates=candidates,
        folds=folds,
        splits=_source(splits, "the splits table"),
        seed=seed,
        stimulus=stimulus,
        bert=bert,
        language_model=language_model,
        spacy_model=spacy_model,
        subtlex=subtlex,
        features=features,
        without=without,
        pretrain=pretrain,
    )
    name = name or planning.default_name(plan.settings)
    return runner.evaluate(plan, name, runner.Machine(jobs, device, scheduler), replace, progress)


def table(
    dataset: str | Dataset,
    *,
    name: str | None = None,
    splits: Input | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    replace: bool = False,
    progress: Reporter = silently,
    **options: Any,
) -> pd.DataFrame:
    """The paper's Table 1: nine runs on the same folds, at both levels.

    Takes the options of `evaluate`, except `model` and `stimulus`. `name` starts the runs' names.
    """
    from dyslexcore import paper_table, runner

    given = _source(splits, "the splits table")
    plans = paper_table.plan_rows(_name(dataset), name, splits=given, **options)
    return paper_table.run_rows(plans, runner.Machine(jobs, device, scheduler), replace, progress)


def explain(
    run: str | Run,
    *,
    subject: str | None = None,
    jobs: int | None = None,
    progress: Reporter = silently,
) -> pd.DataFrame:
    """Attributions in logits, each from the fold model that held its subject out.

    A network gives a row for each word, the SVM one for each subject and feature. Positive values
    point towards dyslexia. A whole run's attributions are stored with it.
    """
    from dyslexcore import runner

    attributions = runner.explain(_name(run), subject, runner.Machine(jobs), progress)
    return mark_simulated(attributions, runs.RunFolder(_name(run)).settings().simulated)


def _name(stored: str | Dataset | Run) -> str:
    return stored if isinstance(stored, str) else stored.name


def _source(given: Any, name: str) -> Any:
    """A table as the file that it would be saved as; anything else as it is."""
    return File(name, csv_bytes(given)) if isinstance(given, pd.DataFrame) else given
