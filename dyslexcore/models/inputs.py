"""What a network sees of each word, and how that is scaled."""

import numpy as np

from dyslexcore.models.records import Arrays
from dyslexcore.models.sequences import Sequences

LOGGED = ("gaze_duration", "total_duration", "go_past_duration")


def gaze_inputs(sequences: Sequences) -> np.ndarray:
    """A skipped word is zeros. What a fixated word lacks stays NaN, and scales to the mean."""
    values = np.array(sequences.values, order="C")
    for column, name in enumerate(sequences.measures):
        if name in LOGGED:
            values[:, column] = np.log(np.maximum(values[:, column], 1))
    values[np.isnan(values) & ~sequences.fixated[:, None]] = 0
    return values


def fit_inputs(sequences: Sequences, train: np.ndarray) -> Arrays:
    """The scaling, and the baseline for attributions, from the training sequences alone."""
    values = np.ma.masked_invalid(gaze_inputs(sequences)[sequences.word_rows(train)].astype(float))
    mean, deviation = values.mean(axis=0).filled(0), values.std(axis=0).filled(0)
    # An input that was constant in training must not count later.
    scale = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 1e-8)
    controls = np.repeat(sequences.labels[train] == 0, sequences.lengths[train])
    baseline = ((values[controls] - mean) * scale).filled(0).mean(axis=0)
    fitted = {"mean": mean, "scale": scale, "baseline": baseline}
    return {name: array.astype("float32") for name, array in fitted.items()}
