"""A few sentences as they were understood, by which to check an import."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from dyslexcore.dataset.dataset import Dataset, is_fixated, word_labels
from dyslexcore.dataset.schema import SENTENCE_KEY

TIMES = {
    "first_fixation_duration": "first fixation",
    "gaze_duration": "gaze",
    "total_duration": "total",
}
MOST_WORDS = 30


class Example(NamedTuple):
    """`times` has a row for each time, and a column for each of the `words`."""

    title: str
    words: list[str]
    times: pd.DataFrame


def examples(dataset: Dataset, subjects: Collection[str]) -> list[Example]:
    """Readings from the start, middle and end of these subjects' rows."""
    words = dataset.words[dataset.words["subject"].isin(subjects)]
    read = words.loc[is_fixated(words, dataset.measures), SENTENCE_KEY].drop_duplicates()
    if read.empty:
        return []
    places = sorted({0, (len(read) - 1) // 2, len(read) - 1})
    shown = [name for name in TIMES if name in words] or dataset.measures[:2]
    found = []
    for key, rows in words.merge(read.iloc[places]).groupby(SENTENCE_KEY, sort=False):
        subject, _, sentence, _ = key
        rows = rows.head(MOST_WORDS)
        times = rows[shown].rename(columns=TIMES).T
        cells = times.map(
            lambda ms: "–" if pd.isna(ms) else f"{ms:.0f}" if ms > 20 else f"{ms:.2g}"
        )
        found.append(
            Example(f"Subject {subject}, sentence {sentence}", list(word_labels(rows)), cells)
        )
    return found
