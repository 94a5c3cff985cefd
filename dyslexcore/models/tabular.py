"""Fit and apply the models that work on summaries, once for each level."""

import numpy as np
import pandas as pd

from dyslexcore.models.fitted import Arrays, FoldModel, Settings, under_prefix, with_prefix
from dyslexcore.models.forest import fit_forest, forest_scores
from dyslexcore.models.linear import fit_speed, fit_svm
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.summaries import LEVELS, summarise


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


def fit_tabular(
    kind: str, settings: Settings, sequences: Sequences, train: np.ndarray, seed: int
) -> FoldModel:
    """`settings` has an entry for each level."""
    weights: Arrays = {}
    for level in LEVELS:
        table, labels, subjects = summarise(kind, sequences, train, level)
        scaling = fit_scaling(table)
        features = scaled(scaling, table)
        if kind == "svm":
            count = settings[level].get("features", features.shape[1])
            fitted = fit_svm(features, labels, subjects, settings[level]["C"], count)
        elif kind == "forest":
            fitted = fit_forest(features, labels, seed)
        elif sequences.targets is not None:
            slope, offset = np.polyfit(features[:, 0], labels, 1)
            fitted = {"coefficients": np.array([slope]), "intercept": np.array([offset])}
        else:
            fitted = fit_speed(features, labels)
        weights |= with_prefix(level, scaling | fitted)
    return FoldModel(kind, settings, weights, sequences.targets is not None)


def scores_of(model: FoldModel, summaries: pd.DataFrame, level: str) -> np.ndarray:
    weights = under_prefix(level, model.weights)
    features = scaled(weights, summaries)
    if model.kind == "forest":
        return forest_scores(weights, features)
    return model.score_of(features @ weights["coefficients"] + weights["intercept"])
