"""A dataset's tables as they are exported, in a shape that imports again."""

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.export import mark_simulated
from dyslexcore.dataset.schema import TEXT_KEY, WORD_KEY
from dyslexcore.dataset.word_boxes import line_numbers
from dyslexcore.errors import InputError, require_choice

TABLES = ("words", "subjects", "fixations")
FIXATION_COLUMNS = [
    *("subject", "trial", "onset", "duration", "x", "y", "line"),
    *("reading", "index", "sentence", "position", "word"),
]


def exported_table(dataset: Dataset, table: str) -> pd.DataFrame:
    require_choice("table", table, TABLES)
    if table == "fixations":
        rows = _fixations(dataset)
    elif table == "subjects" and dataset.language:
        rows = dataset.subjects.assign(text_language=dataset.language)
    else:
        rows = getattr(dataset, table)
    if dataset.textless and table != "subjects":
        rows = rows.assign(textless=True)
    return mark_simulated(rows, dataset.simulated)


def _fixations(dataset: Dataset) -> pd.DataFrame:
    if (rows := dataset.fixations) is None:
        raise InputError(
            "'{dataset}' was imported from measures of words: it has no fixations.",
            kind="no_fixations",
            dataset=dataset.name,
        )
    rows = rows.merge(dataset.words.filter([*WORD_KEY, "word"]), "left", on=WORD_KEY)
    if dataset.boxes is not None:
        lines = _lines(dataset.boxes)
        key = list(lines.columns.drop("line"))
        of_boxes = rows[key].merge(lines, "left", on=key)["line"]
        rows["line"] = rows.get("line", of_boxes).fillna(of_boxes)  # a corrected one comes first
    return rows.reindex(columns=[*FIXATION_COLUMNS, *rows.columns.drop(FIXATION_COLUMNS, "ignore")])


def _lines(boxes: pd.DataFrame) -> pd.DataFrame:
    """Each word's line on the screen, from 1."""
    screen = [name for name in ("subject", "trial") if name in boxes]
    boxes = boxes.drop_duplicates([*screen, *TEXT_KEY])
    tops, heights = boxes[["y", "height"]].to_numpy(float).T
    lines = np.zeros(len(boxes), int)
    for rows in boxes.groupby(screen, dropna=False).indices.values():
        lines[rows] = line_numbers(tops[rows], heights[rows]) + 1
    return boxes[[*screen, *TEXT_KEY]].assign(line=pd.array(lines, "Int64"))
