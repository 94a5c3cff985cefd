"""Outputs as probabilities."""

import numpy as np
from sklearn.linear_model import LogisticRegression


def platt(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, float]:
    """Platt's sigmoid. Its softened targets keep the slope finite when the groups separate."""
    weights = np.ones(len(values)) if weights is None else weights / weights.mean()
    positives, negatives = weights @ labels, weights @ (1 - labels)
    targets = np.where(labels == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    curve = LogisticRegression(C=1e6, tol=1e-8, max_iter=1000).fit(
        np.tile(values, 2)[:, None],
        np.repeat([1, 0], len(values)),
        sample_weight=np.concatenate([targets * weights, (1 - targets) * weights]),
    )
    return curve.coef_[0, 0], curve.intercept_[0]
