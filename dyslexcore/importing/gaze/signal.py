"""A recording's clock, and which of its samples show where the eye was."""

import numpy as np
import pandas as pd

INTERVALS_MS = (0.4, 52)  # 2,500 Hz down to 20 Hz: under a factor of 1,000, so one unit fits
CLOCKS = {"seconds": 1e3, "milliseconds": 1.0, "microseconds": 1e-3, "nanoseconds": 1e-6}
LONGEST_STEP = 2.5  # intervals: a clock's jitter, or one dropped row, is no gap
LOST_CODES = (0, -1)
HUGE_CODE = 9999
FROZEN_MS, BRIEF_MS, MOST_BRIEF = 50, 8, 0.005
FAR_SPANS = 5


def usual_step(times: np.ndarray) -> float:
    """The mean of the steps that are no gap, since a clock in whole ms steps 3, 3, 4 at 300 Hz."""
    steps = np.diff(times)
    if not len(steps := steps[steps > 0]):
        return np.nan
    return float(steps[steps <= 1.6 * np.median(steps)].mean())


def clock_of(step: float) -> str | None:
    """The one unit in which this step is an eye tracker's."""
    least, most = INTERVALS_MS
    return next((unit for unit, ms in CLOCKS.items() if least <= step * ms <= most), None)


def without_lost(points: np.ndarray, interval: float) -> np.ndarray:
    """[sample, x and y], empty where the tracker wrote a code or held its last value."""
    x, y = points.T
    coded = (x == y) & (np.isin(x, LOST_CODES) | (np.abs(x) >= HUGE_CODE))
    points = np.where((coded | np.isnan(x + y))[:, None], np.nan, points)
    return np.where(_frozen(points, interval)[:, None], np.nan, points)


def _frozen(points: np.ndarray, interval: float) -> np.ndarray:
    """A coarse tracker repeats values in true fixations too, and shows it by brief repeats."""
    repeats = np.r_[False, (points[1:] == points[:-1]).all(axis=1)]
    runs = np.cumsum(~repeats)
    held = (np.bincount(runs)[runs] - 1) * interval * repeats
    frozen = held >= max(FROZEN_MS, 2 * interval)
    is_coarse = ((held >= BRIEF_MS) & ~frozen).mean() > MOST_BRIEF or frozen.mean() > 0.5
    return frozen & (not is_coarse)


def without_far(points: np.ndarray) -> np.ndarray:
    """The screen's size is unknown, so off the screen is far from all the rest of the gaze."""
    if np.isnan(points).all():
        return points
    low, middle, high = np.nanquantile(points, [0.02, 0.5, 0.98], axis=0)
    far = (np.abs(points - middle) > FAR_SPANS * (high - low).max()).any(axis=1)
    return np.where(far[:, None], np.nan, points)


def between_eyes(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Where one eye is lost, the other is moved by their usual distance, so nothing jumps."""
    half = pd.DataFrame(right - left).median().fillna(0).to_numpy() / 2
    alone = np.where(np.isnan(left), right - half, left + half)
    return np.where(np.isnan(left + right), alone, (left + right) / 2)


def stretches(times: np.ndarray, points: np.ndarray, interval: float) -> np.ndarray:
    """For each sample, the number of its unbroken stretch of tracking; -1 if it is lost."""
    lost = np.isnan(points[:, 0])
    breaks = np.r_[False, (np.diff(times) > LONGEST_STEP * interval) | lost[:-1]]
    return np.where(lost, -1, np.cumsum(breaks & ~lost))
