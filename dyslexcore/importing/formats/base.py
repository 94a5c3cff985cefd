"""What a format declares, and the headers that several share."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from dyslexcore.importing.tables.headers import find_columns

PEOPLE = {
    "subject": "subject subject_id participant participant_id subj",
    "label": "label dyslexia dyslexic group",
    "simulated": "simulated",
}
ITEMS = "item item_id text_id stimulus stimulus_id"
PLACES = {
    "trial": f"trial trial_id {ITEMS} paragraph_id",
    "sentence": "sentence sentence_id sentence_index sentence_number",
    "position": "position word_index word_id word_number word_position",
}


@dataclass(frozen=True)
class Format:
    """`headers` has each field's possible headers, best first; `a+b` joins two columns.

    A file is considered only if it has one of the `marks`, and is read as the format that
    explains most of its columns. Of the other columns, those that match `tracker` are ignored,
    and `own_measures` says which numbers become measures: all, or those that behave like one.

    `leaves_out` has reasons to leave rows out, each with a test on the cells under our field
    names; a field that starts with `_` serves these tests alone. `converts` turns the parsed rows
    into our terms, and `durations` makes a fixation's duration of its start and end, where that
    is not their difference.
    """

    name: str
    headers: Mapping[str, str]
    marks: str = ""
    tracker: str = ""
    own_measures: Literal["all", "plausible"] = "plausible"
    units: Mapping[str, str] = field(default_factory=dict)
    leaves_out: Mapping[str, Callable[[pd.DataFrame], pd.Series]] = field(default_factory=dict)
    converts: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows
    durations: Callable[[pd.Series, pd.Series], pd.Series] | None = None

    def recognises(self, headers: Collection[str]) -> bool:
        return not self.marks or any(find_columns(headers, mark) for mark in self.marks.split())

    def is_trackers(self, header: str) -> bool:
        return bool(self.tracker and re.match(self.tracker, header, re.IGNORECASE))


def equals(name: str, *values: str) -> Callable[[pd.DataFrame], pd.Series]:
    """A test for `leaves_out`: whether a field, if the file has it, holds one of these values."""
    return lambda cells: cells.get(name, pd.Series("", cells.index)).str.lower().isin(values)


def landing_from_one(rows: pd.DataFrame) -> pd.DataFrame:
    """For tools whose first letter is 1, and whose 0 is the space before it."""
    names = rows.columns.intersection(["landing", "first_landing"])
    return rows.assign(**{name: (rows[name] - 1).clip(lower=0) for name in names})
