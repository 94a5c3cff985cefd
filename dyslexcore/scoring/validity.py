"""How a fixed model's scores hold in another cohort: calibration, and shifts of the measures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import optimize, stats
from scipy.special import expit, logit

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.evaluation.intervals import Estimate, t_interval

UNKNOWN = (np.nan, np.nan, np.nan)
CERTAIN = 1e-3


def logits(scores: np.ndarray) -> np.ndarray:
    """A score of exactly 0 or 1, as trees give, counts as the most extreme of the others."""
    inside = scores[(scores > 0) & (scores < 1)]
    return logit(scores.clip(inside.min(initial=CERTAIN), inside.max(initial=1 - CERTAIN)))


def calibration(scores: np.ndarray, labels: np.ndarray) -> tuple[Estimate, Estimate]:
    """The intercept with the slope held at 1, and the slope. Ideally they are 0 and 1."""
    if len(set(labels)) < 2:
        return UNKNOWN, UNKNOWN
    values, ones = logits(scores), np.ones((len(scores), 1))
    centred = values - values.mean()
    level, low, high = np.subtract(_last_coefficient(ones, centred, labels), values.mean())
    if (spread := centred.std()) < 1e-9:
        return (level, low, high), UNKNOWN
    slope = np.divide(_last_coefficient(np.c_[ones, centred / spread], 0 * values, labels), spread)
    return (level, low, high), (slope[0], slope[1], slope[2])


def linear_calibration(scores: np.ndarray, targets: np.ndarray) -> tuple[Estimate, Estimate]:
    """The mean by which the truth is above the prediction, and the truth's slope on it."""
    if (count := len(scores)) < 3 or np.ptp(scores) == 0:
        return UNKNOWN, UNKNOWN
    errors, line = targets - scores, stats.linregress(scores, targets)
    return (
        t_interval(errors.mean(), stats.sem(errors), count - 1),
        t_interval(line.slope, line.stderr, count - 2),
    )


def levels(dataset: Dataset, subjects: pd.Series, measures: Sequence[str]) -> dict[str, dict]:
    """The mean, SD and number of these subjects' means: for `everyone`, and for the `controls`."""
    means = dataset.words.groupby("subject")[list(measures)].mean().reindex(subjects.unique())
    controls = dataset.subjects.loc[dataset.subjects["label"].isin([0]), "subject"]
    groups = {"everyone": means, "controls": means[means.index.isin(controls)]}
    return {
        group: {
            name: [float(own.mean()), float(own.std()), int(own.count())]
            for name, own in rows.items()
            if own.count() > 2  # fewer would give their values away
        }
        for group, rows in groups.items()
    }


def shift(here: dict[str, dict], then: dict[str, dict], measure: str) -> Estimate:
    """From `then` to `here`, which are `levels`, in SDs of `then`.

    Controls are compared where both have them, so that more dyslexia is not taken for a shift.
    """
    for group in ("controls", "everyone"):
        if measure in here[group] and measure in then.get(group, {}):
            (new, new_sd, new_count), (old, sd, count) = here[group][measure], then[group][measure]
            if not sd:
                break
            value = (new - old) / sd
            variance = (new_sd / sd) ** 2 / new_count + 1 / count + value**2 / (2 * (count - 1))
            return t_interval(value, variance**0.5, min(count, new_count) - 1)
    return UNKNOWN


def _last_coefficient(design: np.ndarray, offset: np.ndarray, labels: np.ndarray) -> Estimate:
    """Of a logistic regression. Firth's penalty keeps it finite when the groups separate."""

    def information(line: np.ndarray) -> np.ndarray:
        outputs = design @ line + offset
        weights = expit(outputs) * expit(-outputs) + 1e-12
        return design.T @ (design * weights[:, None])

    def loss(line: np.ndarray) -> float:
        outputs = design @ line + offset
        misfit = (np.logaddexp(0, outputs) - labels * outputs).sum()
        return misfit - np.linalg.slogdet(information(line))[1] / 2

    line = optimize.minimize(loss, np.zeros(design.shape[1])).x
    return t_interval(line[-1], np.linalg.pinv(information(line))[-1, -1] ** 0.5, np.inf)
