"""Which line each fixation was reading, by Slice (Glandorf and Schroeder 2021).

Runs of nearby fixations are gathered into strands, one for each line that was read, and the
strands are then laid on the text. A second pass, our own, weighs each saccade against how the
trial's error wanders. All distances are in line spacings, so no screen size matters.
"""

from typing import NamedTuple

import numpy as np

NO_LINE = -1
RUN_WIDTH, RUN_HEIGHT = 3.0, 0.5  # a longer saccade starts a new run
SAME_LINE, NEXT_LINE = 0.5, 1.4  # a run's mean distance from a strand
STRAY = 1.5  # beyond the first or last line
DOUBTED_SHARE = 0.1
LEAST_SCATTER, FREEDOM = 0.1, 4  # of Student's t: a few fixations are far off
ODD_MOVE = np.log(20)  # one saccade in twenty changes the line other than by a return sweep


class Assignment(NamedTuple):
    """`lines` count from 0. A fixation away from the text has NO_LINE."""

    lines: np.ndarray
    is_doubtful: bool


def assign_lines(x: np.ndarray, y: np.ndarray, middles: np.ndarray) -> Assignment:
    """`x` and `y` are one trial's fixations in order, and `middles` the heights of its lines."""
    spacing = np.median(np.diff(middles))
    x, y, middles = x / spacing, y / spacing, middles / spacing
    strands = _strands(x, y, len(middles))
    lines = _likeliest(x, y, middles, _laid_on_text(strands, y, middles))
    level = y - _drift(x, y, middles[lines])
    lines[(level < middles[0] - STRAY) | (level > middles[-1] + STRAY)] = NO_LINE
    # A second opinion: the nearest line, once the trial's overall drift is taken off.
    nearest = np.abs(level[:, None] - middles).argmin(axis=1)
    return Assignment(lines, bool((nearest != lines).mean() > DOUBTED_SHARE))


def _strands(x: np.ndarray, y: np.ndarray, lines: int) -> np.ndarray:
    """Each fixation's strand; those of neighbouring lines differ by 1."""
    breaks = (np.abs(np.diff(x)) >= RUN_WIDTH) | (np.abs(np.diff(y)) >= RUN_HEIGHT)
    runs = np.split(np.arange(len(x)), np.flatnonzero(breaks) + 1)
    widest = runs.pop(int(np.argmax([np.ptp(x[run]) for run in runs])))
    members, courses = {0: widest}, {0: np.c_[x[widest], y[widest]]}

    def join(strand: int, run: np.ndarray) -> None:
        members[strand] = np.r_[members.get(strand, run[:0]), run]
        courses[strand] = np.c_[x[members[strand]], y[members[strand]]]

    for _ in range(lines):
        for edge, way in ((min(courses), -1), (max(courses), 1)):
            gaps = [_gap(x[run], y[run], courses[edge]) for run in runs]
            left = []
            for run, gap in zip(runs, gaps, strict=True):
                if abs(gap) < SAME_LINE:
                    join(edge, run)
                elif SAME_LINE <= way * gap < NEXT_LINE:
                    join(edge + way, run)
                else:
                    left.append(run)
            runs = left
            # A skipped line gets an imagined course, so that the lines beyond it are reached.
            courses.setdefault(edge + way, courses[edge] + [0, way])
    strands = np.zeros(len(x), int)
    for strand, run in members.items():
        strands[run] = strand
    for run in runs:
        strands[run] = min(courses, key=lambda at: abs(_gap(x[run], y[run], courses[at])))
    return strands


def _gap(x: np.ndarray, y: np.ndarray, course: np.ndarray) -> float:
    """How far a run lies below a strand, each fixation against the one nearest across."""
    return (y - course[np.abs(x[:, None] - course[:, 0]).argmin(axis=1), 1]).mean()


def _laid_on_text(strands: np.ndarray, y: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """The placement that moves fixations least. Leaving a line off the text counts as moving
    all the others by two."""

    def cost(shift: int) -> float:
        lines = strands + shift
        on_text = lines.clip(0, len(middles) - 1)
        return (np.abs(y - middles[on_text]) + 2 * len(middles) * (lines != on_text)).sum()

    shift = min(range(-strands.max(), len(middles) - strands.min()), key=cost)
    return (strands + shift).clip(0, len(middles) - 1)


def _likeliest(x: np.ndarray, y: np.ndarray, middles: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Viterbi's path through the lines. How the error wanders is learnt from `lines`."""
    errors = (y - _drift(x, y, middles[lines]))[:, None] - middles
    first_guess = errors[np.arange(len(x)), lines]
    is_long = np.abs(np.diff(x)) >= RUN_WIDTH
    wander = {long: _wander(first_guess, is_long == long) for long in (False, True)}
    down = np.arange(len(middles)) - np.arange(len(middles))[:, None]
    moves = {False: ODD_MOVE * (down != 0), True: ODD_MOVE * ((down != 0) & (down != 1))}
    cost, origins = _surprise(errors[0], max(first_guess.std(), LEAST_SCATTER)), []
    for long, before, here in zip(is_long.tolist(), errors, errors[1:], strict=False):
        kept, scatter = wander[long]
        ways = cost[:, None] + moves[long] + _surprise(here - kept * before[:, None], scatter)
        origins.append(ways.argmin(axis=0))
        cost = ways.min(axis=0)
    path = [cost.argmin()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])


def _wander(errors: np.ndarray, saccades: np.ndarray) -> tuple[float, float]:
    """The share of an error that outlasts these saccades, and the SD of what is new."""
    before, after = errors[:-1][saccades], errors[1:][saccades]
    kept = np.clip(before @ after / (before @ before + LEAST_SCATTER**2), 0, 1)
    return kept, np.sqrt(
        (((after - kept * before) ** 2).sum() + LEAST_SCATTER**2) / (len(after) + 1)
    )


def _surprise(error: np.ndarray, scatter: float) -> np.ndarray:
    return (FREEDOM + 1) / 2 * np.log1p((error / max(scatter, LEAST_SCATTER)) ** 2 / FREEDOM)


def _drift(x: np.ndarray, y: np.ndarray, read: np.ndarray) -> np.ndarray:
    """A shift and a tilt that may both change down the page."""
    across, down = x - x.mean(), read - read.mean()
    design = np.c_[np.ones(len(x)), across, down, across * down]
    near = np.abs(y - read - np.median(y - read)) <= max(STRAY, np.abs(y - read).min())
    return design @ np.linalg.lstsq(design[near], (y - read)[near])[0]
