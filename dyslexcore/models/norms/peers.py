"""Each word as the training controls read it: a table of plain arrays, found by the word's key."""

import dataclasses

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import FIXATION_TIMES
from dyslexcore.dataset.word_table import comparable_words, places_in
from dyslexcore.execution.arrays import Arrays, under_prefix, with_prefix
from dyslexcore.models.adjustment import adjusted, fit_adjustment
from dyslexcore.models.fact_effects import coded, facts_of, training_subjects
from dyslexcore.models.sequences import PeerReadings, Sequences

FEWEST_PEERS = 3
WORD_TIMES = FIXATION_TIMES[:2]  # the first that a dataset has is shown as the time on a word


def for_peers(inputs: Sequences, dataset: Dataset) -> Sequences:
    """Return the sequences with the time on each word, even if the model does not read it."""
    times = [name for name in WORD_TIMES if name in dataset.measures]
    measures = tuple(dict.fromkeys([*inputs.measures, *times]))
    values, texts = dataset.words[list(measures)].to_numpy("float32"), comparable_words(dataset)
    return dataclasses.replace(inputs, measures=measures, values=values, texts=texts, table=None)


def fit_peers(inputs: Sequences, train: np.ndarray) -> Arrays:
    """Fit each word's medians at average facts. A word that most controls skip is skipped."""
    assert inputs.texts is not None
    train = train[~inputs.lost[train]]
    adjustment = fit_adjustment(inputs, train)
    _, owners, is_control = training_subjects(inputs, train)
    controls = train[is_control[owners]]
    rows = inputs.word_rows(controls)
    read = pd.DataFrame(np.c_[adjusted(inputs, adjustment).values[rows], inputs.fixated[rows]])
    # A reader counts once, however often they read the word.
    readers = inputs.subjects[controls].repeat(inputs.lengths[controls])
    by_word = read.groupby([inputs.texts[rows], readers], sort=False).mean().groupby(level=0)
    medians = by_word.median()[by_word.size() >= FEWEST_PEERS]
    values, fixated = medians.to_numpy("float32")[:, :-1], medians.to_numpy()[:, -1] >= 0.5
    columns = {"medians": np.where(fixated[:, None], values, np.nan)}
    columns["effects"] = adjustment.pop("effects")
    peers = {"words": medians.index.to_numpy("int64"), "fixated": fixated}
    for kind, table in columns.items():
        peers |= with_prefix(kind, dict(zip(inputs.measures, table.T, strict=True)))
    return peers | with_prefix("coding", adjustment)


def peer_readings(peers: Arrays, inputs: Sequences, chosen: np.ndarray) -> PeerReadings:
    """Return how peers read the chosen words, at each reader's facts. `peers` may be empty."""
    assert inputs.texts is not None
    known, fixated = np.zeros((2, len(inputs.values)), bool)
    values = np.full_like(inputs.values, np.nan)
    if peers:
        rows = inputs.word_rows(chosen)
        places = places_in(peers["words"], inputs.texts[rows])
        found = places >= 0
        owners = np.arange(len(chosen)).repeat(inputs.lengths[chosen])[found]
        rows, places = rows[found], places[found]
        known[rows], fixated[rows] = True, peers["fixated"][places]
        facts = coded(under_prefix("coding", peers), facts_of(inputs, chosen))
        for at, name in enumerate(inputs.measures):
            if (medians := peers.get(f"medians/{name}")) is not None:
                factors = np.exp(facts @ peers[f"effects/{name}"])
                values[rows, at] = medians[places] * factors[owners]
    return PeerReadings(known, values, fixated)


def with_peers(inputs: Sequences, peers: Arrays, chosen: np.ndarray) -> Sequences:
    if not peers:
        return inputs
    return dataclasses.replace(inputs, peers=peer_readings(peers, inputs, chosen))


def with_texts(inputs: Sequences, dataset: Dataset) -> Sequences:
    if inputs.texts is not None:
        return inputs
    return dataclasses.replace(inputs, texts=comparable_words(dataset))
