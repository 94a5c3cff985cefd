"""The forms in which the verbs take files and stored things."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.export import csv_bytes
from dyslexcore.evaluation.results import Run
from dyslexcore.importing.tables.files import File, Source
from dyslexcore.workspace import datasets

Input: TypeAlias = Source | pd.DataFrame


def name_of(stored: str | Dataset | Run) -> str:
    return stored if isinstance(stored, str) else stored.name


def source_of(given: Any, name: str) -> Any:
    """A table as the file that it would be saved as; anything else as it is."""
    return File(name, csv_bytes(given), "utf-8") if isinstance(given, pd.DataFrame) else given


def several(given: Any) -> list:
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def ids_of(given: Input | Iterable[str] | None) -> list[str] | None:
    from dyslexcore.scoring.local_controls import read_ids

    if isinstance(given, str | Path | File | pd.DataFrame):
        return read_ids(source_of(given, "the local controls"))
    return None if given is None else [str(subject) for subject in given]


def stored_dataset(given: str | Dataset) -> Dataset:
    return datasets.load(given) if isinstance(given, str) else given
