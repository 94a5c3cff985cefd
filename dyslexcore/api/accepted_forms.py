"""The forms in which the verbs take files and stored things."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import pandas as pd

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.export import csv_bytes
from dyslexcore.evaluation.results import Run
from dyslexcore.importing.files import File, Source

Input: TypeAlias = Source | pd.DataFrame


def name_of(stored: str | Dataset | Run) -> str:
    return stored if isinstance(stored, str) else stored.name


def source_of(given: Any, name: str) -> Any:
    """A table as the file that it would be saved as; anything else as it is."""
    return File(name, csv_bytes(given), "utf-8") if isinstance(given, pd.DataFrame) else given


def several(given: Any) -> list:
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
