"""Encode and scale a network's inputs: the paper's gaze measures, and the text's features."""

import numpy as np

from dyslexcore.errors import InputError
from dyslexcore.execution.arrays import Arrays
from dyslexcore.messages import Option
from dyslexcore.models.sequences import Sequences
from dyslexcore.stimulus import encoders
from dyslexcore.stimulus.features import Stimulus
from dyslexcore.stimulus.sources import CATEGORICAL

LOGGED = ("gaze_duration", "total_duration", "go_past_duration")


def gaze_inputs(sequences: Sequences) -> np.ndarray:
    """Return the measures. A skipped word is zeros; what a fixated word lacks stays NaN."""
    values = np.array(sequences.values, order="C")
    for column, name in enumerate(sequences.measures):
        if name in LOGGED:
            values[:, column] = np.log(np.maximum(values[:, column], 1))
    values[np.isnan(values) & ~sequences.fixated[:, None]] = 0
    return values


def text_inputs(values: np.ndarray, fitted: Arrays) -> np.ndarray:
    """Return the text's features, passed through the fitted encoder if there is one."""
    if "encoder_weight" not in fitted:
        return values
    return values @ fitted["encoder_weight"] + fitted["encoder_bias"]


def fit_inputs(sequences: Sequences, train: np.ndarray, seed: int = 0) -> Arrays:
    """Fit the encoder, the scaling and the attributions' baseline, on `train` alone."""
    rows = sequences.word_rows(train)
    gaze = gaze_inputs(sequences)[rows]
    labels = np.repeat(sequences.labels[train], sequences.lengths[train])
    mean, scale = _standardising(gaze, np.ones(len(gaze)))
    controls = np.nan_to_num((gaze[labels == 0] - mean) * scale)
    fitted = {"mean": mean, "scale": scale, "baseline": controls.sum(0) / max(len(controls), 1)}
    if text := fit_text_inputs(sequences, train, seed):
        text["baseline"] = np.zeros_like(text["mean"])
        fitted = text | {name: np.append(fitted[name], text[name]) for name in fitted}
    return {name: array.astype("float32") for name, array in fitted.items()}


def fit_text_inputs(sequences: Sequences, train: np.ndarray, seed: int) -> Arrays:
    """Fit the stimulus's encoder, if it needs one, and the `mean` and `scale` of its output."""
    if not (stimulus := sequences.stimulus):
        return {}
    rows = sequences.word_rows(train)
    labels = np.repeat(sequences.labels[train], sequences.lengths[train])
    encoder = _fit_encoder(
        stimulus, stimulus.rows[rows], gaze_inputs(sequences)[rows], labels, seed
    )
    # Only the training words are encoded: other rows would change the product's rounding.
    read, counts = np.unique(stimulus.rows[rows], return_counts=True)
    mean, scale = _standardising(text_inputs(stimulus.values[read], encoder), counts)
    # Dividing by the SD would turn a rare category into a huge number.
    scale[np.isin(stimulus.features[: len(scale)], CATEGORICAL) & (scale > 0)] = 1
    return encoder | {"mean": mean.astype("float32"), "scale": scale.astype("float32")}


def _standardising(values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and 1 / SD where known, with rows weighted by `counts`."""
    known = np.maximum(counts @ ~np.isnan(values), 1)
    mean = counts @ np.nan_to_num(values).astype(float) / known
    deviation = np.sqrt(counts @ np.nan_to_num(values - mean) ** 2 / known)
    # An input that was constant in training must not count later.
    return mean, np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 1e-8)


def _fit_encoder(
    stimulus: Stimulus, words: np.ndarray, gaze: np.ndarray, labels: np.ndarray, seed: int
) -> Arrays:
    if stimulus.kind == "bert-pca":
        weight, bias = encoders.fit_pca(stimulus.values[np.unique(words)])
    elif stimulus.kind == "bert-meandiff":
        targets = encoders.mean_differences(gaze, words, labels)
        if targets.empty:
            raise InputError(
                "bert-meandiff needs words that two controls and one subject with dyslexia read "
                "in each training set. Use {stimulus} instead.",
                stimulus=Option("stimulus", "bert-pca"),
            )
        vectors = stimulus.values[targets.index]
        weight, bias = encoders.fit_mean_difference(vectors, targets.to_numpy(), seed)
    else:
        return {}
    return {"encoder_weight": weight.astype("float32"), "encoder_bias": bias.astype("float32")}
