"""Checks for signs that files were joined or mapped wrongly. Rows are indexed by file and row."""

from itertools import pairwise

import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.fields import header_of
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.tables import limits
from dyslexcore.messages import Note, Option

MOST_READINGS = 100
MANY_READINGS = 10
MOST_GROWTH = 30  # words for each recorded row
SMALL_TABLE = 20_000
TIMES_SHORTEST_FIRST = {
    "first_fixation_duration": "first fixation",
    "gaze_duration": "gaze duration",
    "total_duration": "total time",
}


def file_of(rows: pd.DataFrame) -> str:
    return rows.index[0][0]


def place(rows: pd.DataFrame, at: int = 0) -> str:
    """Return the file and row number of the row `at`, for a message."""
    file, row = rows.index[at]
    return f"{file}, row {row}"


def require_one_spelling(rows: pd.DataFrame, column: str) -> None:
    """Refuse `P01` beside `p01`, which could put one person in both training and test sets."""
    distinct = rows.drop_duplicates(column)
    folded = distinct[column].str.normalize("NFKC").str.casefold()
    if folded.duplicated().any():
        spellings = distinct[(folded == folded[folded.duplicated()].iloc[0]).to_numpy()]
        raise InputError(
            f"Column '{column}' has '{spellings[column].iloc[0]}' ({place(spellings)}) and "
            f"'{spellings[column].iloc[1]}' ({place(spellings, 1)}). Spell each {column} one way."
        )


def first_clash(rows: pd.DataFrame, key: list[str]) -> pd.DataFrame | None:
    """Return the first rows that share a key, or None."""
    repeated = rows.duplicated(key)
    if not repeated.any():
        return None
    return rows[(rows[key] == rows[key][repeated].iloc[0]).all(axis=1)]


def single_values(rows: pd.DataFrame, key: list[str], column: str, remedy: str) -> pd.Series:
    """Return the value of `column` for each key, and refuse a key that has two."""
    distinct = rows.dropna(subset=column).drop_duplicates([*key, column])
    if (clash := first_clash(distinct, key)) is not None:
        owner = ", ".join(f"{name} '{clash[name].iloc[0]}'" for name in key)
        values = f"{column}s" if column in ("label", "word") else f"values of '{header_of(column)}'"
        raise InputError(
            f"Conflicting {values} for {owner}: '{clash[column].iloc[0]}' ({place(clash)}) and "
            f"'{clash[column].iloc[1]}' ({place(clash, 1)}). {remedy}"
        )
    return distinct.set_index(key)[column]


def check_join(shown: pd.DataFrame, text: pd.DataFrame, key: str, recorded: int) -> None:
    """Refuse a join of `shown` with its texts' words that would make far too many rows.

    `recorded` is the number of rows in the files. Call this before the join uses the memory.
    """
    readings = shown.groupby(["subject", key]).size()
    if readings.max() >= MOST_READINGS:
        subject, name = readings.idxmax()
        raise InputError(
            "Subject '{subject}' would have read '{name}' {count:,} times. Name the column that "
            "identifies the text with {trial_column}, and in a words file with "
            "{words_trial_column}.",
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
            f"{recorded:,} recorded rows would become {words:,} words, since a text such as "
            f"'{sizes.idxmax()}' has {sizes.max():,}. Check which columns identify the text and "
            "number its words, in the recordings and in the words file."
        )
    limits.require_within("The word table", words, limits.ROWS, "rows")


def check_words(words: pd.DataFrame, ledger: Ledger) -> None:
    """Warn of a word table that suggests wrong columns, and refuse one with swapped times."""
    if (most := words.groupby(["subject", "trial"])["reading"].nunique().max()) > MANY_READINGS:
        ledger.warn(f"a subject read one text {most} times. Check which column names it.")
    spelled = words.get("word", pd.Series(dtype="str")).dropna().drop_duplicates()
    if spelled.str.fullmatch(r"[\d.,]+").mean() > 0.9:
        ledger.warn("the words are all digits. Check which column holds them.")
    for shorter, longer in pairwise(name for name in TIMES_SHORTEST_FIRST if name in words):
        _check_order(words, shorter, longer, ledger)


def _check_order(words: pd.DataFrame, shorter: str, longer: str, ledger: Ledger) -> None:
    excess = words[shorter] - words[longer]
    wrong = excess > 1  # more than rounding
    if not wrong.any():
        return
    word = words[wrong].iloc[0]
    problem = Note(
        "{shorter} is above {longer} on {count:,} of {total:,} fixated words, as for subject "
        "'{subject}' at position {position} of '{sentence}' ({shorter_ms:g} and {longer_ms:g} ms)",
        shorter=TIMES_SHORTEST_FIRST[shorter],
        longer=TIMES_SHORTEST_FIRST[longer],
        count=wrong.sum(),
        total=excess.count(),
        subject=word["subject"],
        position=word["position"],
        sentence=word["sentence"],
        shorter_ms=word[shorter],
        longer_ms=word[longer],
    )
    if wrong.sum() > max(1, (excess < -1).sum()):
        raise InputError(f"The {problem}. The two columns seem to be swapped; check their mapping.")
    ledger.warn("the {problem}.", problem=problem)
