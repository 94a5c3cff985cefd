"""From rows of fixations to the tables of a dataset that has no text."""

import pandas as pd

from dyslexcore.dataset import textless
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import TRIAL_KEY
from dyslexcore.errors import InputError
from dyslexcore.importing.alignment import trials
from dyslexcore.importing.alignment.timing import in_time_order
from dyslexcore.importing.own_columns import OwnColumns, own_names
from dyslexcore.messages import Note, Option, listing

KEPT = ["index", "onset", "duration", "x", "y", "saccade_duration"]
UNUSED = ("sentence", "position", "word", "landing", "saccade_distance")
OTHER_UNIT = 3  # times the typical saccade


def from_trace(rows: pd.DataFrame, own: OwnColumns) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The word table and the fixations."""
    ledger, subjects = own.ledger, pd.Index(rows["subject"].unique())
    if not {"x", "y"} <= set(rows):
        raise InputError(
            "{file}: without a text, fixations need their place. Name it with {x} and {y}.",
            kind="no_coordinates",
            file=rows.index[0][0],
            x=Option("columns", "x=COLUMN"),
            y=Option("columns", "y=COLUMN"),
        )
    rows = trials.one_screen_a_sentence(rows)
    ledger.unused |= {("fixations", name): "the recordings have no text" for name in UNUSED}
    rows = rows.drop(
        columns=[*UNUSED, *(n for n in own_names(rows) if rows[n].isna().all())], errors="ignore"
    )
    rows = own.kept("fixations", rows, dict.fromkeys(own_names(rows), "extra"))
    rows = trials.match_trials(in_time_order(rows, ledger), ledger.notes)
    few = rows.groupby(TRIAL_KEY)["duration"].transform("size") < textless.FEWEST_FIXATIONS
    reason = f"a recording with no text needs {textless.FEWEST_FIXATIONS} fixations"
    rows = ledger.without("fixations", rows, few, reason, warning=True)
    if len(gone := subjects.difference(rows["subject"].unique())):
        text = "{subjects} have too few fixations, and are not in the dataset."
        ledger.notes.append(
            Note(text, kind="subjects_without_passages", warning=True, subjects=listing(gone))
        )
    ledger.notes.append(textless.EXPLANATION)
    return textless.in_passages(rows.filter([*TRIAL_KEY, *KEPT, *own_names(rows)]))


def unit_warnings(words: pd.DataFrame, before: Dataset | None) -> list[Note]:
    """No file says what its positions are in, so only their size can show a change."""
    name = "in_saccade_distance"
    if before is None or name not in before.words or name not in words:
        return []
    here, there = words[name].median(), before.words[name].median()
    if there / OTHER_UNIT <= here <= there * OTHER_UNIT:
        return []
    text = (
        "the added subjects' typical saccade is {here:.3g} long, and the others' {there:.3g}. "
        "Check that positions are in the same unit."
    )
    return [Note(text, kind="other_position_unit", warning=True, here=here, there=there)]
