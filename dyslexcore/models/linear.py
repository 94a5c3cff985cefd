"""The linear models: the SVM with recursive feature elimination, and reading speed."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import LinearSVC

from dyslexcore.models.fitted import Arrays

CALIBRATION_FOLDS = 5


def new_svm(cost: float) -> LinearSVC:
    return LinearSVC(C=cost, dual=False, max_iter=10_000)


def elimination_path(
    features: np.ndarray, labels: np.ndarray, cost: float, fewest: int = 1
) -> Iterator[tuple[np.ndarray, LinearSVC]]:
    """The kept columns and their SVM at every feature count, from all down to `fewest`."""
    kept = np.arange(features.shape[1])
    while len(kept) >= fewest:
        svm = new_svm(cost).fit(features[:, kept], labels)
        yield kept, svm
        kept = np.delete(kept, np.argmin(svm.coef_[0] ** 2))


def fit_svm(
    features: np.ndarray, labels: np.ndarray, subjects: np.ndarray, cost: float, count: int
) -> Arrays:
    *_, (kept, svm) = elimination_path(features, labels, cost, count)
    margins = _held_out_margins(features[:, kept], labels, subjects, cost)
    slope, offset = platt(margins, labels)
    coefficients = np.zeros(features.shape[1])
    coefficients[kept] = svm.coef_[0]
    return {"coefficients": slope * coefficients, "intercept": slope * svm.intercept_ + offset}


def fit_speed(features: np.ndarray, labels: np.ndarray) -> Arrays:
    slope, offset = platt(features[:, 0], labels)
    return {"coefficients": np.array([slope]), "intercept": np.array([offset])}


def _held_out_margins(
    features: np.ndarray, labels: np.ndarray, subjects: np.ndarray, cost: float
) -> np.ndarray:
    folds = min(CALIBRATION_FOLDS, *(len(np.unique(subjects[labels == k])) for k in (0, 1)))
    margins = np.empty(len(labels))
    for train, held in StratifiedGroupKFold(folds).split(features, labels, subjects):
        svm = new_svm(cost).fit(features[train], labels[train])
        margins[held] = svm.decision_function(features[held])
    return margins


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
