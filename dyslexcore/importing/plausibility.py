"""Signs that files were joined or mapped wrongly."""

from itertools import pairwise

import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing import limits

MOST_READINGS = 100
MANY_READINGS = 10
MOST_GROWTH = 30  # words for each recorded row
SMALL_TABLE = 20_000
GROWING = {
    "first_fixation_duration": "first fixation",
    "gaze_duration": "gaze duration",
    "total_duration": "total time",
}


def check_join(shown: pd.DataFrame, text: pd.DataFrame, key: str, recorded: int) -> None:
    """Before `shown` is joined with the words of its texts, so before memory grows."""
    readings = shown.groupby(["subject", key]).size()
    if readings.max() >= MOST_READINGS:
        subject, name = readings.idxmax()
        raise InputError(
            f"Subject '{subject}' would have read '{name}' {readings.max():,} times. Name the "
            "column that identifies the text with --column trial=COLUMN, and in a words file with "
            "--column words.trial=COLUMN."
        )
    sizes = text[key].value_counts()
    words = int(shown[key].map(sizes).sum())
    if words > max(SMALL_TABLE, MOST_GROWTH * recorded):
        raise InputError(
            f"{recorded:,} recorded rows would become {words:,} words, since a text such as "
            f"'{sizes.idxmax()}' has {sizes.max():,}. Check which columns identify the text and "
            "number its words, in the recordings and in the words file."
        )
    limits.require_within("The word table", words, limits.ROWS, "rows")


def check_words(words: pd.DataFrame, notes: list[str]) -> None:
    if (most := words.groupby(["subject", "trial"])["reading"].nunique().max()) > MANY_READINGS:
        notes.append(f"Warning: a subject read one text {most} times. Check which column names it.")
    spelled = words.get("word", pd.Series(dtype="str")).dropna().drop_duplicates()
    if spelled.str.fullmatch(r"[\d.,]+").mean() > 0.9:
        notes.append("Warning: the words are all digits. Check which column holds them.")
    for shorter, longer in pairwise(name for name in GROWING if name in words):
        _check_order(words, shorter, longer, notes)


def _check_order(words: pd.DataFrame, shorter: str, longer: str, notes: list[str]) -> None:
    excess = words[shorter] - words[longer]
    wrong = excess > 1  # more than rounding
    if not wrong.any():
        return
    word = words[wrong].iloc[0]
    problem = (
        f"{GROWING[shorter]} is above {GROWING[longer]} on {wrong.sum():,} of {excess.count():,} "
        f"fixated words, as for subject '{word['subject']}' at position {word['position']} of "
        f"'{word['sentence']}' ({word[shorter]:g} and {word[longer]:g} ms)"
    )
    if wrong.sum() > max(1, (excess < -1).sum()):
        raise InputError(f"The {problem}. The two columns seem to be swapped; check their mapping.")
    notes.append(f"Warning: the {problem}.")
