"""Marks by which a subject's recordings are known again: in part, cleaned or under another id.

A mark stands for four fixated words in a row: where in which text they start, and 16 bits of a
hash of their times, which are too few to give the times back.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.word_keys import word_keys

# Cleaning changes a word's first fixation least often.
TIMES = ("first_fixation_duration", "gaze_duration", "total_duration", "go_past_duration")
WORDS_IN_MARK = 4
MOST_MARKS = 256  # for each subject, at 8 bytes each
# Even at 30 Hz, two readers share about one mark in several thousand.
FEWEST_HITS = 4
SMALLEST_SHARE = 0.1


def marks_of(dataset: Dataset, words: pd.DataFrame, used: Sequence[str]) -> dict[str, np.ndarray]:
    """For the steadiest measure, and the steadiest of the `used` ones, which a copy must have."""
    marks = {}
    for name in {_steadiest(dataset, among) for among in (dataset.measures, used) if among}:
        found = _stretches(words, name)
        # Marks that overlap would agree by chance together.
        found = found[found["start"] % WORDS_IN_MARK == 0].sort_values("place", kind="stable")
        found = found.groupby("subject").head(MOST_MARKS)
        found["subject"] = found["subject"].factorize()[0]
        marks[name] = found["subject"].to_numpy("int64") << 48 | found["mark"].to_numpy()
    return marks


def recognised(words: pd.DataFrame, marks: Mapping[str, np.ndarray]) -> set[str]:
    """The subjects who have enough of one marked subject's marks, in the texts that both read."""
    found = set()
    for name in set(marks) & set(words):
        known = pd.DataFrame({"owner": marks[name] >> 48, "mark": marks[name] & (2**48 - 1)})
        known = known.drop_duplicates().assign(place=known["mark"] // 2**16)
        here = _stretches(words, name)
        here = here[here["place"].isin(known["place"])].drop_duplicates(["subject", "mark"])
        hits = here.merge(known, on="mark").groupby(["subject", "owner"]).size()
        hits = hits[hits >= FEWEST_HITS]
        places, theirs = here.groupby("subject")["place"], known.groupby("owner")["place"]
        for (subject, owner), count in hits.items():
            comparable = theirs.get_group(owner).isin(places.get_group(subject)).sum()
            if count >= SMALLEST_SHARE * comparable:
                found.add(subject)
    return found


def _steadiest(dataset: Dataset, measures: Sequence[str]) -> str:
    times = [name for name in TIMES if name in measures]
    return times[0] if times else dataset.words[list(measures)].nunique().idxmax()


def _stretches(words: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each run of fixated words with different values. It may cross short sentences."""
    known = words[measure].notna().to_numpy()
    subjects = words["subject"][known].reset_index(drop=True)
    values = words[measure].to_numpy(float, na_value=np.nan)[known].round(3)
    by_subject = pd.Series(values).groupby(subjects.factorize()[0])
    runs = pd.DataFrame({at: by_subject.shift(-at) for at in range(WORDS_IN_MARK)})
    # On a coarse tracker, equal times in a row are too common to tell readers apart.
    varied = (np.diff(np.sort(runs.to_numpy(), axis=1), axis=1) > 0).all(axis=1)
    places = word_keys(words)[known] & (2**32 - 1)
    hashes = pd.util.hash_pandas_object(runs, index=False).to_numpy()
    marks = places << 16 | (pd.util.hash_array(hashes) >> 48).astype("int64")
    columns = {"subject": subjects, "start": by_subject.cumcount(), "place": places, "mark": marks}
    return pd.DataFrame(columns)[varied]
