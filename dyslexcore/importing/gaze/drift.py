"""Move fixations to the lines that were being read, before they are given to words."""

import numpy as np
import pandas as pd

from dyslexcore.dataset.schema import TRIAL_KEY
from dyslexcore.dataset.word_boxes import line_numbers
from dyslexcore.errors import InputError
from dyslexcore.importing.gaze.lines import NO_LINE, assign_lines
from dyslexcore.messages import Note, Option, listing

CORRECTION = ["line", "original_y", "doubtful_line"]


def with_lines_corrected(
    fixations: pd.DataFrame, words: pd.DataFrame, notes: list[Note]
) -> pd.DataFrame:
    """`y` becomes the middle of the line. Trials of one line stay as they are."""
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
        notes.append(
            Note("No text has several lines, so no fixation was moved.", kind="one_line_only")
        )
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
    notes += _notes(corrected, len(trials), int(found["is_moved"].sum()), len(found))
    return corrected


def cannot_correct() -> InputError:
    return InputError(
        "Lines can be corrected only for fixations with x and y, and words with their left, top, "
        "right and bottom. Give those, or do without {correct_option}.",
        kind="no_lines_to_correct",
        correct_option=Option("correct_lines"),
    )


def _middles(boxes: pd.DataFrame) -> np.ndarray:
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


def _notes(fixations: pd.DataFrame, trials: int, moved: int, total: int) -> list[Note]:
    notes = [
        Note(
            "Drift between lines was corrected in {trials:,} trials: {moved:,} of {total:,} "
            "fixations went to another line than the nearest.",
            kind="lines_corrected",
            trials=trials,
            moved=moved,
            total=total,
        )
    ]
    doubtful = fixations.loc[fixations["doubtful_line"], TRIAL_KEY].drop_duplicates()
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
