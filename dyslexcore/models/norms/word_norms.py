"""What controls do on a word of a given length and frequency, and the scales of the measures.

The additive network reads these simple norms. `departures.py` builds on their parts.
"""

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.sequences import Sequences
from dyslexcore.stimulus.frequency import frequencies, has_wordfreq
from dyslexcore.stimulus.sources import base_language
from dyslexcore.stimulus.text import word_length

TRAITS = 2
MOST_SDS = 4


def word_traits(dataset: Dataset) -> np.ndarray:
    """Return each row's log length and frequency; NaN if the word or its language is unknown."""
    if "word" not in dataset.words:
        return np.full((len(dataset.words), TRAITS), np.nan, "float32")
    codes, distinct = dataset.words["word"].factorize()
    words, language = pd.Series(distinct), base_language(dataset)
    traits = np.full((len(words) + 1, TRAITS), np.nan, "float32")  # the last serves unknown words
    traits[:-1, 0] = np.log([word_length(word) for word in words])
    if has_wordfreq(language):
        traits[:-1, 1] = frequencies("word_frequency", f"wordfreq:{language}", words)
    return traits[codes]


def channel_names(sequences: Sequences) -> tuple[str, ...]:
    """Return the channels that describe the reading. The word's traits follow them."""
    return (*sequences.measures, "skipped")


def fit_scales(sequences: Sequences, rows: np.ndarray) -> Arrays:
    """Fit each measure's typical size, and the traits' means and scales."""
    assert sequences.traits is not None
    sizes = pd.DataFrame(np.abs(sequences.values[rows]))
    traits = pd.DataFrame(sequences.traits[rows])
    return {
        "typical": sizes.where(sizes > 0).median().fillna(1).to_numpy("float32"),
        "trait_mean": traits.mean().fillna(0).to_numpy("float32"),
        "trait_scale": scale_factors(traits.std().to_numpy("float32")),
    }


def fit_norms(sequences: Sequences, train: np.ndarray) -> Arrays:
    """Regress each channel on the words' traits, among the training controls."""
    fitted = fit_scales(sequences, rows := sequences.word_rows(train))
    controls = train[sequences.labels[train] == 0]
    norm_rows = sequences.word_rows(controls) if len(controls) else rows
    predictors, lines = design(sequences, fitted, norm_rows), []
    for column in readings(sequences, fitted, norm_rows).T:
        known = ~np.isnan(column)
        lines.append(np.linalg.lstsq(predictors[known].astype(float), column[known], rcond=1e-6)[0])
    fitted["norms"] = np.array(lines, "float32").T
    departures = (
        readings(sequences, fitted, rows) - design(sequences, fitted, rows) @ fitted["norms"]
    )
    fitted["scale"] = scale_factors(pd.DataFrame(departures).std().to_numpy("float32"))
    return fitted | {"everyone": word_inputs(sequences, fitted, rows).mean(axis=0)}


def word_inputs(sequences: Sequences, fitted: Arrays, rows: np.ndarray) -> np.ndarray:
    """Return departures and traits as [word, channel]. Zero is typical, or unknown."""
    traits = design(sequences, fitted, rows)
    departures = (readings(sequences, fitted, rows) - traits @ fitted["norms"]) * fitted["scale"]
    return np.nan_to_num(np.c_[departures, traits[:, 1:]]).clip(-MOST_SDS, MOST_SDS)


def readings(sequences: Sequences, fitted: Arrays, rows: np.ndarray) -> np.ndarray:
    """Return [word, channel]. arcsinh is a logarithm that also takes zeros and negatives."""
    channels = np.empty((len(rows), len(sequences.measures) + 1), "float32")
    channels[:, :-1] = np.arcsinh(2 * sequences.values[rows] / fitted["typical"])
    channels[:, -1] = ~sequences.fixated[rows]
    return channels


def design(sequences: Sequences, fitted: Arrays, rows: np.ndarray) -> np.ndarray:
    """Return the norms' predictors: a constant, and the standardised traits."""
    assert sequences.traits is not None
    traits = np.nan_to_num((sequences.traits[rows] - fitted["trait_mean"]) * fitted["trait_scale"])
    return np.c_[np.ones(len(rows), "float32"), traits]


def scale_factors(deviations: np.ndarray) -> np.ndarray:
    """Return 1 / SD, or 0 so that what was constant or absent in training never counts."""
    return np.divide(1, deviations, out=np.zeros_like(deviations), where=deviations > 1e-5)
