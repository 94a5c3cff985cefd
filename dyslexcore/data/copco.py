"""CopCo: Danish adults reading speeches, recorded on character interest areas."""

from pathlib import Path

import pandas as pd

from dyslexcore.data import cells
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.files import File, read_table
from dyslexcore.data.folders import find_files
from dyslexcore.data.measures import reading_measures
from dyslexcore.data.schema import MEASURES, TRIAL_KEY
from dyslexcore.data.word_table import assemble, in_text_order

SOURCE = (
    "CopCo, by Hollenstein, Barrett and Björnsdóttir (LREC 2022) and Björnsdóttir, Hollenstein "
    "and Barrett (NoDaLiDa 2023)."
)
PRACTICE_SPEECH = 1327
REPORT_COLUMNS = {
    "index": "CURRENT_FIX_INDEX",
    "duration": "CURRENT_FIX_DURATION",
    "area": "CURRENT_FIX_INTEREST_AREA_ID",
    "saccade_duration": "NEXT_SAC_DURATION",
    "saccade_distance": "NEXT_SAC_AMPLITUDE",
    "speech": "speechid",
    "paragraph": "paragraphid",
}
SUBJECT_COLUMN = "RECORDING_SESSION_LABEL"
BOX_COLUMN = "CURRENT_FIX_INTEREST_AREA_DATA"


def read_copco(folder: Path) -> Dataset:
    text = _read_text(next(find_files(folder, "word2char_IA_mapping.csv")))
    reports = pd.concat(map(_read_report, find_files(folder, "FIX_report_*.txt")))
    fixations = _with_trials(reports).merge(_characters(text), on=["trial", "area"], how="left")
    fixations = fixations.drop(columns="area").astype({"position": "Int64"})
    shown = fixations[TRIAL_KEY].drop_duplicates().merge(text.drop(columns="areas"), on="trial")
    return assemble(
        reading_measures(in_text_order(shown), fixations),
        _read_subjects(next(find_files(folder, "participant_stats.csv"))),
        units={
            name: "degree" if name.endswith("distance") else "px"
            for name, measure in MEASURES.items()
            if not measure.unit
        },
        fixations=fixations,
        language="da",
        source=SOURCE,
        notes=(
            f"{len(reports) - len(fixations):,} fixations on the practice speech and on title "
            "screens were left out.",
            "CopCo has no gaze coordinates: positions are centres of the fixated characters.",
        ),
    )


def _with_trials(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[(rows["speech"] != PRACTICE_SPEECH) & (rows["paragraph"] >= 0)]
    speech, paragraph = (rows[name].astype(int).astype("str") for name in ("speech", "paragraph"))
    return rows.assign(trial=speech + "_" + paragraph).drop(columns=["speech", "paragraph"])


def _read_text(file: File) -> pd.DataFrame:
    table = read_table(file, ["speechId", "paragraphId", "sentenceId"], encoding="utf-8")
    text = pd.DataFrame(
        {
            "speech": cells.numbers(table, table.require("speechId")),
            "paragraph": cells.numbers(table, table.require("paragraphId")),
            "sentence": cells.ids(table, table.require("sentenceId")),
            "word": cells.text(table, table.require("word")),
            "areas": table.cells[table.require("char_IA_ids")].str.findall(r"\d+"),
        }
    )
    text = _with_trials(text)
    return text.assign(position=text.groupby("sentence").cumcount() + 1)


def _characters(text: pd.DataFrame) -> pd.DataFrame:
    characters = text.drop(columns="word").explode("areas").dropna(subset="areas")
    characters["area"] = characters.pop("areas").astype("float64")
    characters["landing"] = characters.groupby(level=0).cumcount()
    return characters.drop_duplicates(["trial", "area"])


def _read_report(file: File) -> pd.DataFrame:
    wanted = [SUBJECT_COLUMN, BOX_COLUMN, *REPORT_COLUMNS.values()]
    table = read_table(file, wanted, only_known=True, encoding="utf-8")
    report = pd.DataFrame(
        {name: cells.numbers(table, table.require(h)) for name, h in REPORT_COLUMNS.items()}
    )
    codes, boxes = table.cells[table.require(BOX_COLUMN)].factorize()
    left, top, right, bottom = boxes.str.extract(r"(-?[\d.]+)\D+?" * 4).to_numpy(float)[codes].T
    return report.assign(
        subject=cells.ids(table, table.require(SUBJECT_COLUMN)),
        reading=1,
        x=(left + right) / 2,
        y=(top + bottom) / 2,
    )


def _read_subjects(file: File) -> pd.DataFrame:
    table = read_table(file, ["subj", "dyslexia"], encoding="utf-8")
    subject, label = table.require("subj"), table.require("dyslexia")
    facts = {h: cells.numbers_or_text(table, h) for h in table.cells if h not in (subject, label)}
    native = table.cells[table.require("native_language")].str.contains("Danish")
    return pd.DataFrame(
        {"subject": cells.ids(table, subject), "label": cells.labels(table, label, None)}
        | facts
        | {"native_speaker": native.map({True: "yes", False: "no"})}
    )
