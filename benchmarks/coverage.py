"""How often the AUC's 95% interval holds the truth, in simulated studies that are refitted.

python -m benchmarks.coverage [STUDIES]

The model is a logistic regression on ten features, in ten folds. The truth is the AUC, on an
endless new sample, of the model fitted to all of a study's subjects.
"""

import sys

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from dyslexcore.evaluation.intervals import metric_intervals

FEATURES, FOLDS = 10, 10
EFFECTS = {"none": 0.0, "moderate": 1.4}  # the distance between the groups, in SDs


def study(rng: np.random.Generator, size: int, effect: float) -> dict[str, float]:
    labels, shift = np.arange(size) % 2, np.full(FEATURES, effect / FEATURES**0.5)
    features = rng.normal(size=(size, FEATURES)) + labels[:, None] * shift
    scores = pd.DataFrame({"subject": range(size), "label": labels, "score": 0.0, "fold": 0})
    model = LogisticRegression(solver="newton-cholesky")
    for fold, (train, test) in enumerate(StratifiedKFold(FOLDS).split(features, labels)):
        model.fit(features[train], labels[train])
        scores.loc[test, "score"] = model.predict_proba(features[test])[:, 1]
        scores.loc[test, "fold"] = fold
    weights = model.fit(features, labels).coef_[0]
    truth = stats.norm.cdf(weights @ shift / np.linalg.norm(weights) / 2**0.5)
    ours, fixed = (metric_intervals(own).iloc[0] for own in (scores, scores.drop(columns="fold")))
    return {
        "truth": truth,
        "covered": ours["low"] <= truth <= ours["high"],
        "covered with fixed scores": fixed["low"] <= truth <= fixed["high"],
        "width ratio": (ours["high"] - ours["low"]) / (fixed["high"] - fixed["low"]),
    }


def coverage(size: int, effect: float, studies: int) -> pd.Series:
    rng = np.random.default_rng(size)
    return pd.DataFrame(study(rng, size, effect) for _ in range(studies)).mean()


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 500
    rows = {(n, name): coverage(n, d, count) for n in (30, 60) for name, d in EFFECTS.items()}
    print(pd.DataFrame(rows).T.round(3).to_string())
