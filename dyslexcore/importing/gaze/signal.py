"""Prepare gaze samples: their times in order and in ms, and no position where the eye was lost."""

import re

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.alignment import trials
from dyslexcore.importing.checks import place
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.questions import Part, Question, UnansweredError, blocking
from dyslexcore.messages import Note, Option

USUAL_RATES = (30, 50, 60, 90, 120, 150, 250, 300, 500, 600, 1000, 1200, 2000)
MOST_REPEATS = 0.6  # share of repeated times; at 2,000 Hz, a clock in whole ms repeats half
NAMES_A_UNIT = re.compile(r"(?<![a-z])([mµμu]?s|m?sec)\W*$", re.IGNORECASE)
INTERVALS_MS = (0.4, 52)  # 2,500 Hz down to 20 Hz: under a factor of 1,000, so one unit fits
CLOCKS = {"seconds": 1e3, "milliseconds": 1.0, "microseconds": 1e-3, "nanoseconds": 1e-6}
# Trackers mark a lost eye by writing one of these, or a huge number, as both x and y.
LOST_CODES = (0, -1)
HUGE_CODE = 9999
FROZEN_MS, BRIEF_MS, MOST_BRIEF = 50, 8, 0.005
FAR_SPANS = 5  # distance from the median, in multiples of the range that most samples cover


def in_order(rows: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """Drop samples whose time is missing or repeated. Refuse a clock that goes back.

    Sorting instead would shuffle two recordings into one.
    """
    rows = ledger.without("samples", rows, rows["time"].isna(), "no time is given")
    recording = trials.showing_numbers(rows)
    steps = rows["time"].groupby(recording).diff()
    if (back := (steps < 0).to_numpy()).any():
        raise InputError(
            "{place}: the time goes back within one recording of '{subject}'. If another "
            "recording starts here, name what tells them apart with {subject_column}, "
            "{trial_column} or {order_column}. Otherwise sort the rows by time.",
            place=place(rows[back]),
            subject=rows["subject"][back].iloc[0],
            subject_column=Option("columns", "subject=COLUMN"),
            trial_column=Option("columns", "trial=COLUMN"),
            order_column=Option("columns", "order=COLUMN"),
        )
    if (repeats := steps == 0).mean() > MOST_REPEATS:
        raise InputError(
            f"{place(rows[repeats.to_numpy()])}: most samples have the time of the one before. "
            "Export the time with all its digits."
        )
    alone = pd.Series(~repeats.to_numpy()).groupby(recording).transform("sum") < 2
    rows = ledger.without("samples", rows, alone, "the recording has only one time")
    repeats = repeats[~alone.to_numpy()]
    return ledger.without("samples", rows, repeats, "the time repeats the row before", warning=True)


def clocks(
    rows: pd.DataFrame,
    recordings: list[np.ndarray],
    rate: float | None,
    time_headers: list[str],
    notes: list[Note],
    questions: list[Question],
) -> list[tuple[np.ndarray, float]]:
    """Return each recording's times from its start, and their interval, in ms.

    `recordings` has each one's row positions in `rows`. A given `rate`, in Hz, sets the unit.
    """
    all_times, found, units, is_overruled = rows["time"].to_numpy(), [], set(), False
    headers_name_unit = all(map(NAMES_A_UNIT.search, time_headers))
    for at in recordings:
        times = all_times[at] - all_times[at[0]]
        step = usual_step(times)
        # Steps of 1 may as well count samples.
        unit = None if step == 1 and not headers_name_unit else clock_of(step)
        if not unit and not rate:
            questions.append(_which_rate(rows.index[at[0]][0], step))
            raise UnansweredError(blocking(questions))
        ms_per_unit = CLOCKS[unit] if unit else np.nan
        if rate and not np.isclose(step * ms_per_unit, 1000 / rate, rtol=0.05):
            if unit and not is_overruled:
                is_overruled = True
                notes.append(_overruled(rate, 1000 / step / ms_per_unit))
            ms_per_unit, unit = 1000 / rate / step, None
        units.add(unit)
        found.append(((times * ms_per_unit).round(6), round(step * ms_per_unit, 6)))
    for name in sorted(set(CLOCKS) & units - {"milliseconds"}):
        text = "The samples' times were taken to be in {unit}."
        notes.append(Note(text, kind="sample_times_converted", unit=name))
    return found


def _which_rate(file: str, step: float) -> Question:
    options = {float(rate): f"{rate} Hz" for rate in USUAL_RATES}
    return Question(
        Note(
            "The time in {file} goes up in steps of {step:g}, which does not tell its unit. How "
            "many samples a second did the tracker record?",
            kind="unknown_sampling_rate",
            file=file,
            step=step,
        ),
        Note("Say so with {rate}.", rate=Option("sampling_rate")),
        (Part("sampling rate", "sampling_rate", "", options),),
    )


def _overruled(rate: float, measured: float) -> Note:
    return Note(
        "the samples' times suggest {measured:.0f} Hz, but {rate:g} Hz was given with {option}. "
        "All durations follow that.",
        kind="sampling_rate_overruled",
        warning=True,
        measured=measured,
        rate=rate,
        option=Option("sampling_rate"),
    )


def usual_step(times: np.ndarray) -> float:
    """Return the mean time between samples, leaving out gaps.

    The median would not do: on a clock in whole ms, 300 Hz gives steps of 3, 3 and 4.
    """
    steps = np.diff(times)
    if not len(steps := steps[steps > 0]):
        return np.nan
    return float(steps[steps <= 1.6 * np.median(steps)].mean())


def clock_of(step: float) -> str | None:
    """Return the one unit of time in which an eye tracker could have this step, if any."""
    least, most = INTERVALS_MS
    return next((unit for unit, ms in CLOCKS.items() if least <= step * ms <= most), None)


def without_lost(points: np.ndarray, interval: float) -> np.ndarray:
    """Return [sample, x and y] with NaN where the tracker wrote a code or held its last value."""
    x, y = points.T
    coded = (x == y) & (np.isin(x, LOST_CODES) | (np.abs(x) >= HUGE_CODE))
    points = np.where((coded | np.isnan(x + y))[:, None], np.nan, points)
    return np.where(_frozen(points, interval)[:, None], np.nan, points)


def _frozen(points: np.ndarray, interval: float) -> np.ndarray:
    """Return which samples repeat one position for so long that the eye must have been lost.

    A tracker of low resolution repeats positions in true fixations too. If brief repeats are
    common, or most samples seem frozen, the tracker is taken to be one, and no sample is marked.
    """
    repeats = np.r_[False, (points[1:] == points[:-1]).all(axis=1)]
    runs = np.cumsum(~repeats)
    held_ms = np.where(repeats, (np.bincount(runs)[runs] - 1) * interval, 0)
    frozen = held_ms >= max(FROZEN_MS, 2 * interval)
    is_coarse = ((held_ms >= BRIEF_MS) & ~frozen).mean() > MOST_BRIEF or frozen.mean() > 0.5
    return np.zeros_like(frozen) if is_coarse else frozen


def without_far(points: np.ndarray) -> np.ndarray:
    """Return the points with NaN for those far from all the rest, and so off the screen."""
    if np.isnan(points).all():
        return points
    low, middle, high = np.nanquantile(points, [0.02, 0.5, 0.98], axis=0)
    far = (np.abs(points - middle) > FAR_SPANS * (high - low).max()).any(axis=1)
    return np.where(far[:, None], np.nan, points)


def between_eyes(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the eyes' mean. Where one is lost, move the other by half their usual distance."""
    half = pd.DataFrame(right - left).median().fillna(0).to_numpy() / 2
    alone = np.where(np.isnan(left), right - half, left + half)
    return np.where(np.isnan(left + right), alone, (left + right) / 2)
