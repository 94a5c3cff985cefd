"""Whether two recordings are the same child's, whatever their ids and labels.

The evidence is always the same values on the same words, more often than chance allows. How it
is weighed depends on what is at hand:

- Within a dataset, `find_duplicates` compares whole sentences. One sentence can be enough, and
  neither its id nor its words need be known.
- A model file holds no recordings, so `recognised` compares with their `Signature`. That survives
  cleaning, but needs several sentences. `shared_subjects` compares two datasets in this way.
- Where two subjects already have the same id, `is_same_child` asks for far less: a few words can
  be enough. Among all pairs of subjects, that would match strangers.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from dyslexcore.dataset.dataset import Dataset, gaze_measures, is_fixated
from dyslexcore.dataset.schema import FIXATION_TIMES, SENTENCE_KEY, TEXT_KEY
from dyslexcore.dataset.word_table import word_keys

Duplicates = tuple[tuple[str, ...], ...]  # each set of ids that are one child

DECIMALS = 3  # values that agree this far are the same

LEAST_EVIDENCE = np.log(1e7)  # the odds against chance, for one pair of subjects
TRUST = 0.5  # words are not independent: two slow readers share rare values more often than others
MOST_COPIES = 10
FEWEST_VALUES = 3

# Cleaning changes a word's first fixation least often.
STEADIEST_FIRST = ("first_fixation_duration", "gaze_duration", "total_duration", "go_past_duration")
WORDS_IN_MARK = 4
MOST_MARKS = 256  # for each subject, at 8 bytes each
# Even at 30 Hz, two readers share about one mark in several thousand.
FEWEST_HITS = 4
SMALLEST_SHARE = 0.1

# Two readers' times agree on a tenth of the words at most, even on a coarse tracker.
AGREEMENT = 0.5


class Signature(NamedTuple):
    """Hashes by which subjects' recordings are known again. Model files store them.

    Attributes:
        marks: By measure, an integer for each run of four fixated words: 16 bits for the subject,
            32 for the place in the text, and 16 for the values, too few to give them back.
        fingerprints: One hash of each subject's whole recordings. It finds unchanged copies that
            marks miss: those of very short recordings, or of texts that were renamed.
        measures: Those that went into the fingerprints.
    """

    marks: Mapping[str, np.ndarray]
    fingerprints: Sequence[int]
    measures: Sequence[str]


def find_duplicates(dataset: Dataset) -> Duplicates:
    """Return each set of ids that share more identical readings of sentences than chance allows."""
    readings = _readings(dataset)
    totals = readings["subject"].value_counts()
    readings = readings[readings["evidence"] > 0].drop_duplicates(["subject", "content"])
    # What many subjects have in common is a property of the tracker or of made-up data.
    most = np.clip(len(totals) // 4, 2, MOST_COPIES)
    copied = readings[readings.groupby("content")["subject"].transform("size").between(2, most)]
    pairs = copied.merge(copied[["content", "subject"]].rename(columns={"subject": "other"}))
    pairs = pairs[pairs["subject"] < pairs["other"]].sort_values("evidence", ascending=False)
    by_pair = pairs.groupby(["subject", "other"])["evidence"]
    # Among many sentences a few match by luck, so k matches pay for the ways to choose k of n.
    k = by_pair.cumcount().to_numpy() + 1
    n = np.minimum(totals[pairs["subject"]].to_numpy(), totals[pairs["other"]].to_numpy())
    choices = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    return _joined(pairs[by_pair.cumsum() - choices > LEAST_EVIDENCE], totals.index.sort_values())


def duplicates_among(duplicates: Duplicates, subjects: pd.Index | pd.Series) -> Duplicates:
    """Return the sets that still have two of these subjects."""
    present = set(subjects)
    kept = (tuple(subject for subject in group if subject in present) for group in duplicates)
    return tuple(group for group in kept if len(group) > 1)


def spelled_out(duplicates: Duplicates) -> list[str]:
    return [" = ".join(group) for group in duplicates]


def signature_of(dataset: Dataset, words: pd.DataFrame, used: Sequence[str]) -> Signature:
    """Return the signature of these `words` of a dataset, for a model that `used` some measures.

    It marks the steadiest measure, and the steadiest used one, which a scored copy must have.
    """
    marked = {_steadiest(dataset.words, names) for names in (dataset.measures, used) if names}
    marks = {name: _marks(words, name) for name in marked}
    return Signature(marks, sorted(map(int, _fingerprints(words, used))), used)


def recognised(words: pd.DataFrame, signature: Signature) -> set[str]:
    """Return the subjects whose recordings, or parts of them, went into the signature."""
    found = set()
    for name in set(signature.marks) & set(words):
        found |= _with_marks(words, name, signature.marks[name])
    if set(signature.measures) <= set(words):
        fingerprints = _fingerprints(words, signature.measures).map(int)
        found |= set(fingerprints.index[fingerprints.isin(signature.fingerprints)])
    return found


def shared_subjects(dataset: Dataset, other: Dataset, measures: Sequence[str]) -> list[str]:
    """Return the subjects of `dataset` who are in `other` too, by their id or their recordings."""
    copied = recognised(dataset.words, signature_of(other, other.words, measures))
    other_ids = {subject.casefold() for subject in other.words["subject"].unique()}
    subjects = sorted(dataset.words["subject"].unique())
    return [subject for subject in subjects if subject in copied or subject.casefold() in other_ids]


def is_same_child(words: pd.DataFrame, other: pd.DataFrame, measures: Sequence[str]) -> bool:
    """Say whether two subjects with one id read alike, allowing for cleaning and missing trials."""
    shared = [name for name in measures if name in words and name in other]
    for name in [name for name in shared if name in FIXATION_TIMES] or shared:
        here, there = (rows[[*TEXT_KEY, name]].dropna().round(DECIMALS) for rows in (words, other))
        comparable = here.merge(there[TEXT_KEY].drop_duplicates())
        if len(here.merge(there.drop_duplicates())) > AGREEMENT * len(comparable):
            return True
    return False


def _readings(dataset: Dataset) -> pd.DataFrame:
    """Return a hash of each reading of a sentence, and how unlikely it is to recur by chance."""
    words, measures = dataset.words, gaze_measures(dataset.measures)
    values = pd.util.hash_pandas_object(words[measures].astype(float).round(DECIMALS), index=False)
    fixated = is_fixated(words, measures)
    varies = values[fixated].groupby(words["subject"][fixated]).nunique() >= FEWEST_VALUES
    counted = fixated & words["subject"].isin(varies.index[varies])
    shares = values.groupby(values).transform("size") / max(fixated.sum(), 1)
    surprise = np.where(counted, -np.log(shares), 0)
    places = words[[name for name in ("position", "word") if name in words]]
    shown = pd.util.hash_pandas_object(places, index=False).to_numpy()
    starts = np.flatnonzero(~words.duplicated(SENTENCE_KEY))
    readings = pd.DataFrame(
        {
            "subject": words["subject"].iloc[starts].to_numpy(),
            "text": np.add.reduceat(shown, starts),
            "content": np.add.reduceat(pd.util.hash_array(shown ^ values.to_numpy()), starts),
        }
    )
    # Where the words are unknown, a reading can match any sentence of its length.
    chances = readings.groupby(["subject", "text"])["content"].transform("size")
    return readings.assign(evidence=TRUST * np.add.reduceat(surprise, starts) - np.log(chances))


def _joined(pairs: pd.DataFrame, ids: pd.Index) -> Duplicates:
    """Join pairs into sets, so that a copy of a copy is with its original."""
    ends = ids.get_indexer(pairs["subject"]), ids.get_indexer(pairs["other"])
    links = coo_array((np.ones(len(pairs)), ends), shape=(len(ids), len(ids)))
    sets = pd.Series(ids).groupby(connected_components(links, directed=False)[1])
    return tuple(sorted(tuple(group) for _, group in sets if len(group) > 1))


def _fingerprints(words: pd.DataFrame, measures: Sequence[str]) -> pd.Series:
    recordings = words[list(measures) or list(words.select_dtypes("float"))]
    rows = pd.util.hash_pandas_object(recordings.round(DECIMALS), index=False)
    return rows.groupby(words["subject"]).sum()


def _steadiest(words: pd.DataFrame, measures: Sequence[str]) -> str:
    times = [name for name in STEADIEST_FIRST if name in measures]
    return times[0] if times else words[list(measures)].nunique().idxmax()


def _marks(words: pd.DataFrame, measure: str) -> np.ndarray:
    runs = _runs_of_words(words, measure)
    # Marks that overlap would agree by chance together.
    runs = runs[runs["start"] % WORDS_IN_MARK == 0].sort_values("place", kind="stable")
    runs = runs.groupby("subject").head(MOST_MARKS)
    return runs["subject"].factorize()[0].astype("int64") << 48 | runs["mark"].to_numpy()


def _with_marks(words: pd.DataFrame, measure: str, marks: np.ndarray) -> set[str]:
    """Return the subjects who have enough of one subject's marks, in the texts that both read."""
    known = pd.DataFrame({"owner": marks >> 48, "mark": marks & (2**48 - 1)})
    known = known.drop_duplicates().assign(place=known["mark"] // 2**16)
    runs = _runs_of_words(words, measure)
    runs = runs[runs["place"].isin(known["place"])].drop_duplicates(["subject", "mark"])
    hits = runs.merge(known, on="mark").groupby(["subject", "owner"]).size()
    read, marked = runs.groupby("subject")["place"], known.groupby("owner")["place"]
    return {
        subject
        for (subject, owner), count in hits[hits >= FEWEST_HITS].items()
        if count >= SMALLEST_SHARE * marked.get_group(owner).isin(read.get_group(subject)).sum()
    }


def _runs_of_words(words: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return a row for each run of fixated words with different values, across sentences too."""
    known = words[measure].notna().to_numpy()
    subjects = words["subject"][known].reset_index(drop=True)
    values = words[measure].to_numpy(float, na_value=np.nan)[known].round(DECIMALS)
    by_subject = pd.Series(values).groupby(subjects.factorize()[0])
    runs = pd.DataFrame({at: by_subject.shift(-at) for at in range(WORDS_IN_MARK)})
    # On a coarse tracker, equal times in a row are too common to tell readers apart.
    varied = (np.diff(np.sort(runs.to_numpy(), axis=1), axis=1) > 0).all(axis=1)
    places = word_keys(words)[known] & (2**32 - 1)
    hashes = pd.util.hash_pandas_object(runs, index=False).to_numpy()
    marks = places << 16 | (pd.util.hash_array(hashes) >> 48).astype("int64")
    columns = {"subject": subjects, "start": by_subject.cumcount(), "place": places, "mark": marks}
    return pd.DataFrame(columns)[varied]
