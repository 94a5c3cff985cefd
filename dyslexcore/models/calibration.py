"""Calibrate a model's outputs: to probabilities, or to the unit of a predicted number."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

FALLBACK_SLOPE = 0.1  # the order stays, and the scores claim little


def group_weights(labels: np.ndarray) -> np.ndarray:
    """Return a weight for each subject, with a mean of 1, by which the groups count equally."""
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return sizes.mean() / sizes[groups]


def platt(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, float]:
    """Return the slope and offset of Platt's sigmoid, finite even if the groups separate."""
    weights = np.ones(len(values)) if weights is None else weights / weights.mean()
    positives, negatives = weights @ labels, weights @ (1 - labels)
    targets = np.where(labels == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    curve = LogisticRegression(C=1e6, tol=1e-8, max_iter=1000).fit(
        np.tile(values, 2)[:, None],
        np.repeat([1, 0], len(values)),
        sample_weight=np.concatenate([targets * weights, (1 - targets) * weights]),
    )
    return curve.coef_[0, 0], curve.intercept_[0]


def rising_platt(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, float]:
    """Return `platt` with a positive slope: a handful of subjects must not reverse a model."""
    level = logit(np.average(labels, weights=weights))
    return _rising(*platt(values, labels, weights), level, np.average(values, weights=weights))


def rising_line(outputs: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Return the positive slope and the offset that turn held-out outputs into the truth."""
    slope = np.cov(outputs, truth)[0, 1] / max(outputs.var(ddof=1), 1e-9)
    return _rising(slope, truth.mean() - slope * outputs.mean(), truth.mean(), outputs.mean())


def _rising(slope: float, offset: float, level: float, centre: float) -> tuple[float, float]:
    return (slope, offset) if slope > 0 else (FALLBACK_SLOPE, level - FALLBACK_SLOPE * centre)
