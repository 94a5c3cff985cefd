"""How far each word's reading is from what is normal for that word and that reader, in SDs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from dyslexcore.dataset.word_table import places_in
from dyslexcore.execution.arrays import Arrays, under_prefix, with_prefix
from dyslexcore.models.fact_effects import effects_of, facts_of, fit_effects, training_subjects
from dyslexcore.models.norms import word_norms
from dyslexcore.models.sequences import Sequences

if TYPE_CHECKING:
    from torch import Tensor

Numbers = TypeVar("Numbers", np.ndarray, "Tensor")
# The first of these that a model reads is its measure of reading speed.
READING_TIMES = ("total_duration", "gaze_duration", "first_fixation_duration")
HINGE = 0.7  # in SDs: where the `basis` bends
ENOUGH_WORDS = 40_000  # for a handful of slopes
PRIOR_READERS = 8  # who showed no offset, so that a rarely read word's shrinks towards zero
FEWEST_READERS = 3  # or the stored offset would give away someone's recording


def fit_departures(inputs: Sequences, train: np.ndarray) -> tuple[Arrays, np.ndarray]:
    """Fit the norms, and return them with the training words' departures from them.

    A training word is judged by its other readers' offset, as a new reader's word will be.
    """
    assert inputs.texts is not None
    rows, (firsts, owners, is_control) = inputs.word_rows(train), training_subjects(inputs, train)
    readers = np.repeat(owners, inputs.lengths[train])
    sample = slice(None, None, -(-len(rows) // ENOUGH_WORDS))
    fitted = word_norms.fit_scales(inputs, rows[sample])
    residuals, design = word_norms.readings(inputs, fitted, rows), _design(inputs, fitted, train)
    known = ~np.isnan(residuals)
    residuals[~known] = 0
    shares = (is_control / np.bincount(readers))[readers[sample], None]
    fitted["norms"] = _regression(design[sample], residuals[sample], known[sample] * shares)
    residuals -= design @ fitted["norms"]
    residuals *= known

    counts = group_sums(known, readers)
    levels = group_sums(residuals, readers) / np.maximum(counts, 1)
    effects = fit_effects(facts_of(inputs, firsts), np.where(counts, levels, np.nan), is_control)
    stored, offsets = _offsets(residuals - levels[readers], known, inputs.texts[rows], readers)
    residuals -= offsets
    residuals -= effects_of(effects, facts_of(inputs, firsts)).astype("float32")[readers]
    residuals *= known

    spread = np.sqrt(group_sums(residuals**2, readers).sum(0) / np.maximum(counts.sum(0), 1))
    fitted["scale"] = word_norms.scale_factors(spread)
    scaled = (residuals * fitted["scale"]).clip(-word_norms.MOST_SDS, word_norms.MOST_SDS)
    fitted |= stored | with_prefix("facts", effects)
    return fitted | {"everyone": group_sums(scaled, readers).sum(0) / len(rows)}, scaled


def departures(inputs: Sequences, fitted: Arrays, chosen: np.ndarray) -> np.ndarray:
    """Return departures as [word, channel]. Zero is a normal reading, or an unknown one."""
    assert inputs.texts is not None
    rows = inputs.word_rows(chosen)
    effects = effects_of(under_prefix("facts", fitted), facts_of(inputs, chosen))
    normal = _design(inputs, fitted, chosen) @ fitted["norms"]
    normal += effects.repeat(inputs.lengths[chosen], axis=0)
    places = places_in(fitted["words"], inputs.texts[rows])
    normal[places >= 0] += fitted["offsets"][places[places >= 0]]
    scaled = (word_norms.readings(inputs, fitted, rows) - normal) * fitted["scale"]
    return np.nan_to_num(scaled).clip(-word_norms.MOST_SDS, word_norms.MOST_SDS)


def traits(inputs: Sequences, fitted: Arrays, chosen: np.ndarray) -> np.ndarray:
    """Return each word's length and frequency in SDs, as [word, trait]."""
    scaled = word_norms.design(inputs, fitted, inputs.word_rows(chosen))[:, 1:]
    return scaled.clip(-word_norms.MOST_SDS, word_norms.MOST_SDS)


def _design(inputs: Sequences, fitted: Arrays, chosen: np.ndarray) -> np.ndarray:
    """Return the norms' predictors: those of `design`, and whether a word is first or last."""
    ends = np.cumsum(lengths := inputs.lengths[chosen])
    edges = np.zeros((lengths.sum(), 2), "float32")
    edges[ends - lengths, 0] = edges[ends - 1, 1] = 1
    return np.c_[word_norms.design(inputs, fitted, inputs.word_rows(chosen)), edges]


def _regression(design: np.ndarray, readings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return coefficients as [predictor, channel], by weighted least squares."""
    used, size = weights.any(axis=1), design.shape[1]
    design, weights = design[used].astype(float), weights[used].astype(float)
    products = weights.T @ (design[:, :, None] * design[:, None]).reshape(len(design), -1)
    inverses = np.linalg.pinv(products.reshape(-1, size, size), 1e-9)
    return np.einsum("cpq,cq->pc", inverses, (weights * readings[used]).T @ design).astype(
        "float32"
    )


def _offsets(
    residuals: np.ndarray, known: np.ndarray, keys: np.ndarray, readers: np.ndarray
) -> tuple[Arrays, np.ndarray]:
    """Return each word's offset from all its readers, and each row's from the other readers."""
    words, distinct = pd.factorize(keys)
    pairs = pd.factorize(words * (readers.max() + 1) + readers)[0]
    # A reader counts once, however often they read the word.
    shares = known / np.bincount(pairs)[pairs, None].astype("float32")
    residuals *= shares
    totals, counts = group_sums(residuals, words), group_sums(shares, words) + PRIOR_READERS
    kept = np.bincount(words, 1 / np.bincount(pairs)[pairs]).round() >= FEWEST_READERS
    stored = {"words": distinct[kept], "offsets": (totals / counts)[kept].astype("float16")}
    others = totals[words] - group_sums(residuals, pairs)[pairs]
    others /= counts[words] - group_sums(shares, pairs)[pairs]
    others[~kept[words]] = 0
    return stored, others


def group_sums(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Sum the rows by group, several times as fast as pandas or `reduceat` do."""
    count = len(groups)
    members = sparse.csc_array((np.ones(count, "float32"), groups, np.arange(count + 1)))
    return members @ values


def time_channel(inputs: Sequences) -> int | None:
    """Return the channel of the departures that holds reading time, if there is one."""
    times = [name for name in READING_TIMES if name in inputs.measures]
    return inputs.measures.index(times[0]) if times else None


def basis(words: Numbers, word_traits: Numbers) -> Iterator[Numbers]:
    """Yield the linear model's functions of the departures. Each is 0 for a normal reading."""
    yield words
    yield (words - HINGE).clip(min=0)
    yield (words + HINGE).clip(max=0)
    yield words * word_traits[:, :1]
    yield words * word_traits[:, 1:]
