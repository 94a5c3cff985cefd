"""The verbs for datasets."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from dyslexcore.api.inputs import Input, name_of, several, source_of
from dyslexcore.corpora.public import CORPORA, READERS
from dyslexcore.data import cleaning, revisions
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.export import csv_bytes, mark_simulated
from dyslexcore.errors import InputError, require_choice
from dyslexcore.importing.files import Source
from dyslexcore.importing.importer import read_dataset
from dyslexcore.importing.mapping import Choices
from dyslexcore.progress import Reporter, silently
from dyslexcore.store import datasets, upkeep
from dyslexcore.store.workspace import home

DATASET_COLUMNS = ["subjects", "dyslexia", "control", "sentences", "words", "language", "simulated"]


def import_dataset(
    name: str,
    files: Input | Sequence[Input],
    *,
    subjects: Input | None = None,
    words: Input | None = None,
    columns: Mapping[str, str] | None = None,
    positive: str | None = None,
    control: str | Sequence[str] = (),
    leave_out: str | Sequence[str] = (),
    language: str | None = None,
    encoding: str | None = None,
    mapping: Source | None = None,
    save_mapping: str | Path | None = None,
    append: bool = False,
    replace: bool = False,
    dry_run: bool = False,
) -> Dataset:
    """Store recordings under `name`. Read the result's `notes` for what was assumed.

    `subjects` holds labels and facts, `words` the text. `columns` maps our fields to the files'
    headers, and `positive` is the label that means dyslexia; a saved `mapping` supplies what is
    not given. `append` adds subjects to the dataset. A failed import or a `dry_run` stores nothing.
    """
    if append and replace:
        raise InputError("Use --append or --replace, not both.")
    before = datasets.load(name) if append else None
    _require_free(name, replace or append or dry_run)
    choices = (Choices() if mapping is None else Choices.load(mapping)).overridden(
        columns,
        positive=positive,
        control=control,
        leave_out=leave_out,
        language=language,
        encoding=encoding,
    )
    dataset = read_dataset(
        [source_of(file, "the table") for file in several(files)],
        choices,
        subjects=source_of(subjects, "the subjects table"),
        words=source_of(words, "the words table"),
    )
    if before:
        dataset = revisions.with_subjects(before, dataset)
    if save_mapping:
        Path(save_mapping).write_bytes(choices.to_json())
    return dataset if dry_run else datasets.save(name, dataset)


def load_corpus(
    name: str,
    *,
    folder: str | Path | None = None,
    replace: bool = False,
    progress: Reporter = silently,
) -> Dataset:
    """Store `demo`, `copco` or `etdd70`. The last two are downloaded unless `folder` has them."""
    require_choice("corpus", name, CORPORA)
    if name == "demo":
        from dyslexcore.corpora.demo import simulate_demo

        dataset = simulate_demo()
    elif folder is None:
        from dyslexcore.corpora.downloads import download

        dataset = READERS[name](download(name, home() / "downloads" / name, progress))
    else:
        dataset = READERS[name](Path(folder).expanduser())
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


def relabel(dataset: str | Dataset, subject: str, label: str) -> Dataset:
    """Set a subject's label to `dyslexia`, `control` or `unknown`. Runs keep the old one."""
    name = name_of(dataset)
    return datasets.save(name, revisions.with_label(datasets.load(name), subject, label))


def subset_dataset(
    dataset: str | Dataset,
    name: str,
    *,
    where: Mapping[str, object] | None = None,
    without_subjects: str | Sequence[str] = (),
    without_trials: str | Sequence[str] = (),
    replace: bool = False,
) -> Dataset:
    """Store part of a dataset under `name`. `where` has the value, or values, of facts to keep."""
    _require_free(name, replace)
    values = {fact: several(value) for fact, value in (where or {}).items()}
    whole = datasets.load(name_of(dataset))
    return datasets.save(
        name, revisions.subset(whole, values, several(without_subjects), several(without_trials))
    )


def clean_dataset(
    dataset: str | Dataset,
    name: str,
    *,
    min_duration: float | None = None,
    max_duration: float | None = None,
    stray_starts: bool = False,
    max_loss: float | None = None,
    replace: bool = False,
) -> Dataset:
    """Store a cleaned copy under `name`. Its `notes` say what each group lost."""
    _require_free(name, replace)
    cleaned = cleaning.clean(
        datasets.load(name_of(dataset)),
        min_duration=min_duration,
        max_duration=max_duration,
        stray_starts=stray_starts,
        max_loss=max_loss,
    )
    return datasets.save(name, cleaned)


def rename_dataset(name: str, new_name: str) -> None:
    """Its runs follow it."""
    upkeep.rename_dataset(name, new_name)


def delete_dataset(name: str, *, with_runs: bool = False) -> list[str]:
    """Returns the runs that remain. They keep the data that they were trained on."""
    return upkeep.delete_dataset(name, with_runs)


def _require_free(name: str, replace: bool) -> None:
    if datasets.exists(name) and not replace:
        raise InputError(f"Dataset '{name}' exists. Choose another name, or use --replace.")
