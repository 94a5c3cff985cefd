"""What a pilot suggests about a study of another size, with the same mix of groups."""

import math

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from dyslexcore.evaluation.intervals import metric_intervals, widening

TIMES_THE_PILOT = (0.5, 0.75, 1, 1.5, 2, 3, 4, 6)
POWER, FEWEST_SUBJECTS = 0.8, 20
NEAR_ONE = 0.999


def auc_by_subjects(subjects: pd.DataFrame, refits: pd.DataFrame | None = None) -> pd.DataFrame:
    """The pilot's AUC and interval at other sizes. Without `refits`, the AUC is held as it is."""
    value, low, high = metric_intervals(subjects).set_index("metric").loc["auc"]
    labels = subjects.drop_duplicates("subject")["label"]
    counts = np.round(np.array(TIMES_THE_PILOT) * len(labels)).astype(int)
    times, smaller = counts / len(labels), labels.value_counts().min()
    aucs = np.full(len(times), value)
    if refits is not None and value < 1:
        aucs = stats.norm.cdf(_probit(value) + _gain(refits) * (1 - 1 / times))
    if 0 < value < 1:
        t_now, t_then = (stats.t.ppf(0.975, np.maximum(2 * smaller * k - 2, 2)) for k in (1, times))
        margins = (logit(high) - logit(value)) * t_then / t_now / np.sqrt(times)
        lows, highs = expit(logit(aucs) - margins), expit(logit(aucs) + margins)
    else:  # the exact bound for no error among more subjects
        lows, highs = low ** (1 / times), 1 - (1 - high) ** (1 / times)
    columns = {"subjects": counts, "auc": aucs, "low": lows, "high": highs}
    return pd.DataFrame(columns).assign(extrapolated=times > 1)


def subjects_for_lead(paired: pd.Series, count: int, lead: float) -> int:
    """For an interval above 0 in four studies of five, if the true lead in AUC is `lead`.

    `paired` is the row of `paired_differences` for a pilot of `count` subjects.
    """
    error = (paired["difference_high"] - paired["difference"]) / stats.t.ppf(0.975, count - 2)
    needed = count * (error * stats.norm.ppf([0.975, POWER]).sum() / lead) ** 2
    return max(math.ceil(needed) + 2, FEWEST_SUBJECTS)  # two more, since the test is by t


def auc_interval(scores: np.ndarray, true: np.ndarray, folds: pd.DataFrame) -> tuple[float, float]:
    """DeLong's, on the logit scale, for a typical column of `scores`: a row is a subject."""
    ranks, variance = stats.rankdata(scores, axis=0), 0.0
    for group in (true, ~true):
        places = (ranks[group] - stats.rankdata(scores[group], axis=0)) / (~group).sum()
        variance += places.var(axis=0, ddof=min(1, group.sum() - 1)).mean() / group.sum()
    auc, smaller = 1 - places.mean(), min(true.sum(), (~true).sum())
    if not 0 < auc < 1:
        bound = 0.025 ** (widening(folds) / smaller)
        return (bound, 1.0) if auc else (0.0, 1 - bound)
    error = widening(folds) * variance**0.5 / (auc * (1 - auc))
    margin = stats.t.ppf(0.975, max(2 * smaller - 2, 2)) * error
    return expit(logit(auc) - margin), expit(logit(auc) + margin)


def _gain(refits: pd.DataFrame) -> float:
    """Error falls with one over the number of training subjects (Fukunaga and Hayes 1989)."""
    if refits["share"].nunique() < 2:
        return 0.0
    return max(-np.polyfit(1 / refits["share"], _probit(refits["auc"]), 1)[0], 0)


def _probit(auc: float | pd.Series) -> np.ndarray:
    return stats.norm.ppf(np.clip(auc, 1 - NEAR_ONE, NEAR_ONE))
