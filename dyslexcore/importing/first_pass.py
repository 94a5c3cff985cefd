"""The strict first pass, for reports that bring their measures with them."""

import pandas as pd

from dyslexcore.dataset.measures import without_first_pass
from dyslexcore.errors import InputError
from dyslexcore.importing.fields import FIRST_PASS_FLAGS
from dyslexcore.messages import Note, Option

STRICT = Note(
    "The first pass is strict: a word has none if a later word was fixated before it.",
    kind="strict_first_pass",
)


def as_chosen(words: pd.DataFrame, strict: bool, notes: list[Note]) -> pd.DataFrame:
    """Only where the strict first pass was chosen do the words have a flag for it."""
    flags = words.filter(FIRST_PASS_FLAGS)
    words = words.drop(columns=flags.columns)
    times = words.filter(["gaze_duration", "total_duration"])
    lacking = 0
    if len(times.columns) == 2:
        lacking = (times["gaze_duration"].isna() & times["total_duration"].notna()).sum()
    if len(flags.columns):
        flags = flags.reindex(columns=FIRST_PASS_FLAGS)
        skipped = (flags["first_pass_skip"] == 1) | (flags["first_pass_read"] == 0)
        return without_first_pass(words, skipped)
    if strict and not lacking:
        raise InputError(
            "The strict first pass needs fixations, or a column such as IA_SKIP that is 1 where a "
            "later word was fixated first. Map it with {first_pass_skip_column}.",
            kind="no_first_pass_flag",
            first_pass_skip_column=Option("columns", "first_pass_skip=COLUMN"),
        )
    if lacking and not strict:
        notes.append(
            Note(
                "{lacking:,} fixated words have no gaze duration, as under the strict first pass.",
                kind="gaze_durations_missing",
                lacking=lacking,
            )
        )
    return words
