"""Put rows from any source into the word table's one shape and order."""

import re
from typing import Any

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.history import Imported, size_of
from dyslexcore.dataset.schema import LEADING_COLUMNS, MEASURES

UNSPACED = re.compile(r"[\u0e00-\u0e7f\u2e80-\u9fff\uff00-\uffef]")  # Thai, Chinese, Japanese


def assemble(
    words: pd.DataFrame,
    subjects: pd.DataFrame,
    *,
    units: dict[str, str] | None = None,
    **details: Any,
) -> Dataset:
    """Build a dataset. `units` names the user's own measures and the tracker's units."""
    known = {name: measure.unit for name, measure in MEASURES.items()} | (units or {})
    units = {name: unit for name, unit in known.items() if name in words}
    words = in_text_order(words)
    subjects = words[["subject"]].drop_duplicates().merge(subjects, on="subject", how="left")
    subjects["label"] = subjects["label"].astype("Int8")
    words = words.merge(subjects[["subject", "label"]], on="subject", how="left")
    leading = [name for name in LEADING_COLUMNS if name in words] + list(units)
    words = words[leading + [name for name in words if name not in leading]]
    details["history"] = details.get("history") or (Imported(size=size_of(words)),)
    return Dataset(words=words, subjects=subjects, units=units, **details)


def in_text_order(words: pd.DataFrame) -> pd.DataFrame:
    def rank(column: pd.Series) -> pd.Series:
        if column.name in ("reading", "position"):
            return column
        names = column.unique().tolist()
        # Sentences with names such as "intro" have no order but the file's.
        if column.name != "sentence" or all(name[-1].isdigit() for name in names):
            names.sort(key=natural_key)
        return pd.Series(pd.Categorical(column, categories=names).codes)

    order = [name for name in ("subject", "trial", "reading", "sentence") if name in words]
    return words.sort_values([*order, "position"], key=rank, ignore_index=True)


def natural_key(name: str) -> tuple[list[str], str]:
    """Sorts `s2` before `s10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name
