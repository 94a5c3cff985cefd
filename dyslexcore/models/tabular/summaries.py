"""One row of features for a sentence or a subject, for the models that read no sequence."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.calibration import group_weights
from dyslexcore.models.sequences import Sequences

LEVELS = ("sentence", "subject")


class Summaries(NamedTuple):
    """Rows to fit on. `weights` make groups and subjects count equally; None counts rows."""

    features: pd.DataFrame
    labels: np.ndarray
    persons: np.ndarray
    weights: np.ndarray | None = None


def row_weights(labels: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return weights with a mean of 1, by which groups count equally, and subjects within them."""
    _, firsts, owners = np.unique(subjects, return_index=True, return_inverse=True)
    weights = (group_weights(labels[firsts]) / np.bincount(owners))[owners]
    return weights / weights.mean()


def fit_scaling(features: pd.DataFrame) -> Arrays:
    spread = features.max() - features.min()
    return {
        "mean": features.mean().fillna(0).to_numpy(),
        "low": features.min().fillna(0).to_numpy(),
        # A feature that was constant in training must not count later.
        "scale": (1 / spread.where(spread > 0)).fillna(0).to_numpy(),
    }


def scaled(weights: Arrays, features: pd.DataFrame) -> np.ndarray:
    """Min-max scaling; an undefined mean or SD takes the training mean."""
    filled = np.where(features.isna(), weights["mean"], features)
    return (filled - weights["low"]) * weights["scale"]


def word_values(
    sequences: Sequences, chosen: np.ndarray, owners: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """The words' measures, indexed by their sequence's entry in `owners`; and which are fixated."""
    rows = sequences.word_rows(chosen)
    index = np.repeat(owners, sequences.lengths[chosen])
    values = pd.DataFrame(sequences.values[rows], index, list(sequences.measures), "float64")
    return values, sequences.fixated[rows]
