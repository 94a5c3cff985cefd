"""ETDD70: Czech children reading one meaningful text."""

from pathlib import Path

import numpy as np
import pandas as pd

from dyslexcore.data import cells
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.files import File, read_table
from dyslexcore.data.folders import find_files
from dyslexcore.data.measures import reading_measures
from dyslexcore.data.schema import MEASURES, TRIAL_KEY
from dyslexcore.data.word_table import assemble, in_text_order, number_sentences

SOURCE = "ETDD70, by Sedmidubsky, Dostalova, Svaricek and Culemann (SISAP 2024)."
BOX = ["x", "y", "width", "height"]
FIXATION_COLUMNS = {
    "index": "id",
    "duration": "duration_ms",
    "start": "start_ms",
    "end": "end_ms",
    "x": "fix_x",
    "y": "fix_y",
}


def read_etdd70(folder: Path) -> Dataset:
    boxes = _read_boxes(next(find_files(folder, "Meaningful_Text_rois.csv")))
    recordings = find_files(folder, "Subject_*_Meaningful_Text_fixations.csv")
    fixations = pd.concat(_read_fixations(file, boxes) for file in recordings)
    text = boxes[["trial", "sentence", "position", "word"]]
    shown = fixations[TRIAL_KEY].drop_duplicates().merge(text, on="trial")
    return assemble(
        reading_measures(in_text_order(shown), fixations),
        _read_labels(next(find_files(folder, "dyslexia_class_label.csv"))),
        units={name: "px" for name, measure in MEASURES.items() if not measure.unit},
        fixations=fixations.reset_index(drop=True),
        boxes=boxes[["trial", "sentence", "position", *BOX]].reset_index(drop=True),
        language="cs",
        source=SOURCE,
        notes=(
            "Landing positions are estimated from the word boxes.",
            "Saccades to and from fixations outside the words are not recorded.",
        ),
    )


def _read_boxes(file: File) -> pd.DataFrame:
    table = read_table(file, ["stimfile", "content", "kind"], encoding="utf-8")
    boxes = pd.DataFrame(
        {name: cells.numbers(table, table.require(name)) for name in (*BOX, "line", "part")}
    ).assign(
        trial=cells.ids(table, table.require("stimfile")),
        word=cells.text(table, table.require("content")),
    )
    return number_sentences(boxes[table.cells[table.require("kind")] == "sub-line"])


def _read_fixations(file: File, boxes: pd.DataFrame) -> pd.DataFrame:
    table = read_table(file, FIXATION_COLUMNS.values(), encoding="utf-8")
    area = table.cells[table.require("aoi_subline")].str.extract(r"line_(\d+)-part_(\d+)")
    rows = pd.DataFrame(
        {name: cells.numbers(table, table.require(h)) for name, h in FIXATION_COLUMNS.items()}
    ).assign(
        subject=cells.ids(table, table.require("sid")),
        trial=cells.ids(table, table.require("stimfile")),
        reading=1,
        line=area[0].astype(float),
        part=area[1].astype(float),
    )
    # Some copies lack the fixations outside words. Dropping them from all gives one result.
    rows = rows.merge(boxes, on=["trial", "line", "part"], suffixes=("", "_box"))
    letters = rows["word"].str.len()
    landing = np.floor((rows["x"] - rows["x_box"]) / rows["width"] * letters)
    gap = rows["start"].shift(-1) - rows["end"]
    return rows[[*TRIAL_KEY, "index", "sentence", "position", "duration", "x", "y"]].assign(
        landing=landing.clip(0, letters - 1),
        saccade_duration=gap.where(rows["index"].diff(-1) == -1),
    )


def _read_labels(file: File) -> pd.DataFrame:
    table = read_table(file, ["subject_id", "class_id"], encoding="utf-8")
    return pd.DataFrame(
        {
            "subject": cells.ids(table, table.require("subject_id")),
            "label": cells.labels(table, table.require("class_id"), None),
        }
    )
