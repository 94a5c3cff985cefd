"""Signs that files were joined or mapped wrongly."""

from itertools import pairwise

import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.tables import limits
from dyslexcore.messages import Note, Option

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
            "Subject '{subject}' would have read '{name}' {count:,} times. Name the column that "
            "identifies the text with {trial_column}, and in a words file with "
            "{words_trial_column}.",
            kind="too_many_readings",
            subject=subject,
            name=name,
            count=readings.max(),
            trial_column=Option("columns", "trial=COLUMN"),
            words_trial_column=Option("columns", "words.trial=COLUMN"),
        )
    sizes = text[key].value_counts()
    words = int(shown[key].map(sizes).sum())
    if words > max(SMALL_TABLE, MOST_GROWTH * recorded):
        raise InputError(
            "{recorded:,} recorded rows would become {words:,} words, since a text such as "
            "'{text}' has {size:,}. Check which columns identify the text and number its words, "
            "in the recordings and in the words file.",
            kind="too_many_words",
            recorded=recorded,
            words=words,
            text=sizes.idxmax(),
            size=sizes.max(),
        )
    limits.require_within("The word table", words, limits.ROWS, "rows")


def check_words(words: pd.DataFrame, notes: list[Note]) -> None:
    if (most := words.groupby(["subject", "trial"])["reading"].nunique().max()) > MANY_READINGS:
        notes.append(
            Note(
                "a subject read one text {count} times. Check which column names it.",
                kind="many_readings",
                warning=True,
                count=most,
            )
        )
    spelled = words.get("word", pd.Series(dtype="str")).dropna().drop_duplicates()
    if spelled.str.fullmatch(r"[\d.,]+").mean() > 0.9:
        notes.append(
            Note(
                "the words are all digits. Check which column holds them.",
                kind="words_are_digits",
                warning=True,
            )
        )
    for shorter, longer in pairwise(name for name in GROWING if name in words):
        _check_order(words, shorter, longer, notes)


def _check_order(words: pd.DataFrame, shorter: str, longer: str, notes: list[Note]) -> None:
    excess = words[shorter] - words[longer]
    wrong = excess > 1  # more than rounding
    if not wrong.any():
        return
    word = words[wrong].iloc[0]
    problem = Note(
        "{shorter} is above {longer} on {count:,} of {total:,} fixated words, as for subject "
        "'{subject}' at position {position} of '{sentence}' ({shorter_ms:g} and {longer_ms:g} ms)",
        kind="times_out_of_order",
        shorter=GROWING[shorter],
        longer=GROWING[longer],
        count=wrong.sum(),
        total=excess.count(),
        subject=word["subject"],
        position=word["position"],
        sentence=word["sentence"],
        shorter_ms=word[shorter],
        longer_ms=word[longer],
    )
    if wrong.sum() > max(1, (excess < -1).sum()):
        raise InputError(
            "The {problem}. The two columns seem to be swapped; check their mapping.",
            kind="swapped_columns",
            problem=problem,
        )
    notes.append(Note("the {problem}.", kind="times_out_of_order", warning=True, problem=problem))
