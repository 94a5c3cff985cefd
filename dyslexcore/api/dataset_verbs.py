"""The verbs for datasets."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from dyslexcore.api.inputs import name_of, several
from dyslexcore.corpora.public import CORPORA, READERS
from dyslexcore.data import cleaning, revisions
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.export import csv_bytes
from dyslexcore.data.exported_tables import exported_table
from dyslexcore.errors import InputError, require_choice
from dyslexcore.progress import Reporter, silently
from dyslexcore.store import datasets, upkeep
from dyslexcore.store.workspace import home

DATASET_COLUMNS = ["subjects", "dyslexia", "control", "sentences", "words", "language", "simulated"]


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
    if replace or not datasets.exists(name):
        return datasets.save(name, dataset)
    if not datasets.is_part_of(stored := datasets.load(name), dataset):
        raise InputError(f"A different dataset '{name}' exists. Use --replace to discard it.")
    return stored


def load_dataset(name: str) -> Dataset:
    """A stored dataset, with its word table in `words`."""
    return datasets.load(name)


def export_dataset(
    name: str, path: str | Path | None = None, *, table: str = "words"
) -> pd.DataFrame:
    """The `words`, `subjects` or `fixations`, also written as CSV if `path` is given."""
    rows = exported_table(datasets.load(name), table)
    if path is not None:
        Path(path).write_bytes(csv_bytes(rows))
    return rows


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
    require_free(name, replace)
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
    require_free(name, replace)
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


def require_free(name: str, replace: bool) -> None:
    if datasets.exists(name) and not replace:
        raise InputError(f"Dataset '{name}' exists. Choose another name, or use --replace.")
