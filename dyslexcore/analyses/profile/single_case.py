"""One case against few controls, by Crawford and Garthwaite's regression-based method.

Without predictors it is Crawford and Howell's test. Both take the controls' residuals as normal.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

LEAST_FREEDOM = 2
TAIL = 0.025
NODES = 2000


class Standing(NamedTuple):
    """The percentage of comparable controls below the case, with its 95% interval."""

    expected: float = np.nan
    percentile: float = np.nan
    low: float = np.nan
    high: float = np.nan


def standing(value: float, own: np.ndarray, values: np.ndarray, others: np.ndarray) -> Standing:
    """`own` has the case's predictors and `others` a row of them for each of the `values`.

    All is NaN where the controls are too few, all alike, or say nothing about such a case.
    """
    design, case = np.c_[np.ones(len(values)), others], np.r_[1, own]
    if not np.isfinite(value) or not is_comparable(own, others):
        return Standing()
    inverse = np.linalg.pinv(design, 1e-9)
    weights, freedom = case @ inverse, len(values) - _rank(design)
    expected, leverage = weights @ values, weights @ weights
    spread = np.sqrt(np.square(values - design @ (inverse @ values)).sum() / freedom)
    if spread <= 1e-9 * np.abs(values).max():
        return Standing(expected)
    distance = (value - expected) / spread
    percentile = special.stdtr(freedom, distance / np.sqrt(1 + leverage))
    low, high = (special.ndtr(_limit(distance, leverage, freedom, p)) for p in (TAIL, 1 - TAIL))
    # Far in a tail, the estimate for very few controls is less extreme than both limits.
    return Standing(
        expected, 100 * percentile, 100 * min(low, percentile), 100 * max(high, percentile)
    )


def is_comparable(own: np.ndarray, others: np.ndarray) -> bool:
    """Whether these controls give an expected value and a spread for such a case."""
    if len(others) <= LEAST_FREEDOM:
        return False
    rank = _rank(design := np.c_[np.ones(len(others)), others])
    return len(others) - rank >= LEAST_FREEDOM and _rank(np.r_[design, [np.r_[1, own]]]) == rank


def _rank(design: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(design, rtol=1e-9))


def _limit(distance: float, leverage: float, freedom: int, share: float) -> float:
    """A confidence limit of the true distance in SDs, from the non-central t distribution.

    It is summed here, since SciPy's can be NaN as far out as some readers are.
    """
    centres, error = distance * _spread_ratios(freedom), np.sqrt(leverage)
    return optimize.brentq(
        lambda limit: special.ndtr((limit - centres) / error).mean() - share,
        centres.min() - 5 * error,
        centres.max() + 5 * error,
        xtol=1e-5,
    )


@cache
def _spread_ratios(freedom: int) -> np.ndarray:
    """Equally likely ratios of a sample's SD to the true one."""
    return np.sqrt(special.chdtri(freedom, (np.arange(NODES) + 0.5) / NODES) / freedom)
