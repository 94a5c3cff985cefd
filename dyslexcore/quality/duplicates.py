"""Subjects whose recordings are the same, whatever their ids, labels and trials are called."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from dyslexcore.dataset.dataset import Dataset, gaze_measures, is_fixated
from dyslexcore.dataset.schema import SENTENCE_KEY

Twins = tuple[tuple[str, ...], ...]

LEAST_EVIDENCE = np.log(1e7)  # the odds against chance, for one pair of subjects
TRUST = 0.5  # words are not independent: two slow readers share rare values more often than others
MOST_COPIES = 10
FEWEST_VALUES = 3


def find_twins(dataset: Dataset) -> Twins:
    """Each set of ids that share more identical readings of sentences than chance allows."""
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


def among(twins: Twins, subjects: pd.Index | pd.Series) -> Twins:
    """The sets that still have two of these subjects."""
    present = set(subjects)
    kept = (tuple(subject for subject in group if subject in present) for group in twins)
    return tuple(group for group in kept if len(group) > 1)


def spelled_out(twins: Twins) -> list[str]:
    return [" = ".join(group) for group in twins]


def _readings(dataset: Dataset) -> pd.DataFrame:
    """Each reading of a sentence as one number, and how unlikely it is to recur by chance."""
    words, measures = dataset.words, gaze_measures(dataset.measures)
    values = pd.util.hash_pandas_object(words[measures].astype(float).round(3), index=False)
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


def _joined(pairs: pd.DataFrame, ids: pd.Index) -> Twins:
    """A copy of a copy belongs to the same set."""
    ends = ids.get_indexer(pairs["subject"]), ids.get_indexer(pairs["other"])
    links = coo_array((np.ones(len(pairs)), ends), shape=(len(ids), len(ids)))
    sets = pd.Series(ids).groupby(connected_components(links, directed=False)[1])
    return tuple(sorted(tuple(group) for _, group in sets if len(group) > 1))
