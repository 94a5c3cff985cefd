"""Correct vertical drift: move fixations to the lines that were being read.

Lines are found by Slice (Glandorf and Schroeder 2021). Runs of nearby fixations are gathered into
strands, one for each line that was read, and the strands are then laid on the text. A second pass,
our own, weighs each saccade against how the trial's error wanders. All distances are in line
spacings, so no screen size matters.
"""

import numpy as np
import pandas as pd

from dyslexcore.dataset.history import Findings
from dyslexcore.dataset.schema import TRIAL_KEY
from dyslexcore.dataset.word_table import line_numbers
from dyslexcore.errors import InputError
from dyslexcore.messages import Note, Option, listing

CORRECTION = ["line", "original_y", "doubtful_line"]
NO_LINE = -1
RUN_WIDTH, RUN_HEIGHT = 3.0, 0.5  # a longer saccade starts a new run
SAME_LINE, NEXT_LINE = 0.5, 1.4  # a run's mean distance from a strand
STRAY = 1.5  # beyond the first or last line
DOUBTED_SHARE = 0.1
LEAST_SCATTER, FREEDOM = 0.1, 4  # of Student's t: a few fixations are far off
ODD_MOVE = np.log(20)  # one saccade in twenty changes the line other than by a return sweep


def with_lines_corrected(
    fixations: pd.DataFrame, words: pd.DataFrame, notes: list[Note], findings: Findings
) -> pd.DataFrame:
    """Return the fixations with `y` at the middle of their line. Trials of one line stay."""
    if "left" not in words or not {"x", "y"} <= set(fixations):
        raise cannot_correct()
    boxes = words.dropna(subset=["top", "bottom"]).groupby("showing")[["top", "bottom"]]
    middles = {showing: _middles(rows) for showing, rows in boxes}
    placed = fixations.dropna(subset=["x", "y"]).sort_values("index")
    trials = [
        _corrected(rows, middles[showing])
        for (*_, showing), rows in placed.groupby([*TRIAL_KEY, "showing"])
        if len(middles.get(showing, ())) > 1
    ]
    if not trials:
        notes.append(Note("No text has several lines, so no fixation was moved."))
        return fixations
    found = pd.concat(trials)
    # The tracker's own areas are those of the uncorrected positions.
    corrected = fixations.drop(columns=["position", "word", "landing"], errors="ignore").assign(
        y=found["y"].combine_first(fixations["y"]),
        line=found["line"],
        original_y=fixations["y"],
        doubtful_line=False,
    )
    corrected.loc[found.index, "doubtful_line"] = found["doubtful_line"]
    doubtful = corrected.loc[corrected["doubtful_line"], TRIAL_KEY].drop_duplicates()
    findings.drift_trials, findings.doubtful_trials = len(trials), len(doubtful)
    findings.drift_fixations, findings.drift_moved = len(found), int(found["is_moved"].sum())
    notes += _notes(findings, doubtful)
    return corrected


def cannot_correct() -> InputError:
    return InputError(
        "Lines can be corrected only for fixations with x and y, and words with their left, top, "
        "right and bottom. Give those, or do without {correct_option}.",
        correct_option=Option("correct_lines"),
    )


def _middles(boxes: pd.DataFrame) -> np.ndarray:
    """Return the height of each line's middle, from the top and bottom of its words."""
    top, bottom = boxes.to_numpy().T
    return (
        pd.Series((top + bottom) / 2).groupby(line_numbers(top, bottom - top)).median().to_numpy()
    )


def _corrected(rows: pd.DataFrame, middles: np.ndarray) -> pd.DataFrame:
    x, y = rows[["x", "y"]].to_numpy(float).T
    lines, is_doubtful = assign_lines(x, y, middles)
    on_text, nearest = lines != NO_LINE, np.abs(y[:, None] - middles).argmin(axis=1)
    columns = {
        "y": np.where(on_text, middles[lines], y),
        "line": pd.array(np.where(on_text, lines + 1, np.nan), "Int64"),
        "is_moved": on_text & (lines != nearest),
        "doubtful_line": is_doubtful,
    }
    return pd.DataFrame(columns, rows.index)


def _notes(findings: Findings, doubtful: pd.DataFrame) -> list[Note]:
    notes = [
        Note(
            "Drift between lines was corrected in {trials:,} trials: {moved:,} of {total:,} "
            "fixations went to another line than the nearest.",
            kind="lines_corrected",
            trials=findings.drift_trials,
            moved=findings.drift_moved,
            total=findings.drift_fixations,
        )
    ]
    if len(doubtful):
        notes.append(
            Note(
                "The lines are doubtful in {count:,} trials: {examples}. Look at their readings.",
                kind="doubtful_lines",
                warning=True,
                count=len(doubtful),
                examples=listing(doubtful["subject"] + " on " + doubtful["trial"]),
            )
        )
    return notes


def assign_lines(x: np.ndarray, y: np.ndarray, middles: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return each fixation's line, from 0 or else NO_LINE, and whether the result is doubtful.

    `x` and `y` are one trial's fixations in order, and `middles` the heights of its lines.
    """
    spacing = np.median(np.diff(middles))
    x, y, middles = x / spacing, y / spacing, middles / spacing
    strands = _strands(x, y, len(middles))
    lines = _likeliest(x, y, middles, _laid_on_text(strands, y, middles))
    level = y - _drift(x, y, middles[lines])
    lines[(level < middles[0] - STRAY) | (level > middles[-1] + STRAY)] = NO_LINE
    # A second opinion: the nearest line, once the trial's overall drift is taken off.
    nearest = np.abs(level[:, None] - middles).argmin(axis=1)
    return lines, bool((nearest != lines).mean() > DOUBTED_SHARE)


def _strands(x: np.ndarray, y: np.ndarray, lines: int) -> np.ndarray:
    """Return each fixation's strand. Those of neighbouring lines differ by 1."""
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
    """Return how far a run lies below a strand, each fixation against the one nearest across."""
    return (y - course[np.abs(x[:, None] - course[:, 0]).argmin(axis=1), 1]).mean()


def _laid_on_text(strands: np.ndarray, y: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """Return each fixation's line, under the placement of strands that moves fixations least.

    Leaving a line off the text counts as moving all the others by two.
    """

    def cost(shift: int) -> float:
        lines = strands + shift
        on_text = lines.clip(0, len(middles) - 1)
        penalty = np.where(lines != on_text, 2 * len(middles), 0)
        return (np.abs(y - middles[on_text]) + penalty).sum()

    shift = min(range(-strands.max(), len(middles) - strands.min()), key=cost)
    return (strands + shift).clip(0, len(middles) - 1)


def _likeliest(x: np.ndarray, y: np.ndarray, middles: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Return Viterbi's path through the lines. How the error wanders is learnt from `lines`."""
    errors = (y - _drift(x, y, middles[lines]))[:, None] - middles
    first_guess = errors[np.arange(len(x)), lines]
    is_long = np.abs(np.diff(x)) >= RUN_WIDTH
    wander = {long: _wander(first_guess, is_long == long) for long in (False, True)}
    down = np.arange(len(middles)) - np.arange(len(middles))[:, None]
    moves = {
        False: np.where(down == 0, 0, ODD_MOVE),
        True: np.where(np.isin(down, (0, 1)), 0, ODD_MOVE),
    }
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
    """Return the share of an error that outlasts these saccades, and the SD of what is new."""
    before, after = errors[:-1][saccades], errors[1:][saccades]
    kept = np.clip(before @ after / (before @ before + LEAST_SCATTER**2), 0, 1)
    return kept, np.sqrt(
        (((after - kept * before) ** 2).sum() + LEAST_SCATTER**2) / (len(after) + 1)
    )


def _surprise(error: np.ndarray, scatter: float) -> np.ndarray:
    """Return the negative log density of Student's t, without its constant."""
    return (FREEDOM + 1) / 2 * np.log1p((error / max(scatter, LEAST_SCATTER)) ** 2 / FREEDOM)


def _drift(x: np.ndarray, y: np.ndarray, read: np.ndarray) -> np.ndarray:
    """Return the vertical error, fitted as a shift and a tilt that both change down the page."""
    across, down = x - x.mean(), read - read.mean()
    design = np.c_[np.ones(len(x)), across, down, across * down]
    near = np.abs(y - read - np.median(y - read)) <= max(STRAY, np.abs(y - read).min())
    return design @ np.linalg.lstsq(design[near], (y - read)[near])[0]
