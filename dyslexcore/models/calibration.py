"""Outputs as probabilities."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

FLATTEST = 0.1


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


def subject_line(outputs: np.ndarray, truth: np.ndarray, regression: bool) -> tuple[float, float]:
    """From held-out subjects' outputs to logits or targets. It never reverses their order."""
    if regression:
        slope = np.cov(outputs, truth)[0, 1] / max(outputs.var(ddof=1), 1e-9)
        offset, level = truth.mean() - slope * outputs.mean(), truth.mean()
    else:
        (slope, offset), level = platt(outputs, truth), logit(truth.mean())
    return (slope, offset) if slope > FLATTEST else (FLATTEST, level - FLATTEST * outputs.mean())
