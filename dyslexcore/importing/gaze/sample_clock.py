"""The times of gaze samples: in order, and in milliseconds."""

import re

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.alignment import trials
from dyslexcore.importing.consistency import place
from dyslexcore.importing.gaze.signal import CLOCKS, clock_of, usual_step
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.questions import Part, Question, UnansweredError, blocking
from dyslexcore.messages import Note, Option

USUAL_RATES = (30, 50, 60, 90, 120, 150, 250, 300, 500, 600, 1000, 1200, 2000)
MOST_REPEATS = 0.6  # 2,000 Hz on a clock in whole ms has half
NAMES_A_UNIT = re.compile(r"(?<![a-z])([mµμu]?s|m?sec)\W*$", re.IGNORECASE)


def in_order(rows: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """Sorting would shuffle two recordings into one, so a clock that goes back is refused."""
    rows = ledger.without("samples", rows, rows["time"].isna(), "no time is given")
    showing = trials.showing_numbers(rows)
    steps = rows["time"].groupby(showing).diff()
    if (back := (steps < 0).to_numpy()).any():
        raise InputError(
            "{place}: the time goes back within one recording of '{subject}'. If another "
            "recording starts here, name what tells them apart with {subject_column}, "
            "{trial_column} or {order_column}. Otherwise sort the rows by time.",
            kind="time_goes_back",
            place=place(rows[back]),
            subject=rows["subject"][back].iloc[0],
            subject_column=Option("columns", "subject=COLUMN"),
            trial_column=Option("columns", "trial=COLUMN"),
            order_column=Option("columns", "order=COLUMN"),
        )
    if (repeats := steps == 0).mean() > MOST_REPEATS:
        raise InputError(
            "{place}: most samples have the time of the one before. Export the time with all its "
            "digits.",
            kind="coarse_clock",
            place=place(rows[repeats.to_numpy()]),
        )
    alone = pd.Series(~repeats.to_numpy()).groupby(showing).transform("sum") < 2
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

    `recordings` has the places of each one's rows. A given `rate`, in Hz, sets the unit.
    """
    all_times, found, units = rows["time"].to_numpy(), [], set()
    is_named = all(map(NAMES_A_UNIT.search, time_headers))
    for at in recordings:
        times = all_times[at] - all_times[at[0]]
        step = usual_step(times)
        # Steps of 1 may as well count samples.
        unit = None if step == 1 and not is_named else clock_of(step)
        if not unit and not rate:
            questions.append(_which_rate(rows.index[at[0]][0], step))
            raise UnansweredError(blocking(questions))
        factor = CLOCKS[unit] if unit else np.nan
        if rate and not np.isclose(step * factor, 1000 / rate, rtol=0.05):
            if unit and "overruled" not in units:
                notes.append(_overruled(rate, 1000 / step / factor))
            factor, unit = 1000 / rate / step, unit and "overruled"
        units.add(unit)
        found.append(((times * factor).round(6), round(step * factor, 6)))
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
        Note("Say so with {rate}.", kind="remedy", rate=Option("sampling_rate")),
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
