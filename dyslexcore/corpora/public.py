"""The corpora that load by name. The public ones go through the same import as any upload."""

import dataclasses
from pathlib import Path

from dyslexcore.corpora.folders import find_files
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.importer import read_dataset
from dyslexcore.messages import Note

DEMOS = ("demo", "demo-en")
CORPORA = (*DEMOS, "copco", "etdd70")
CITATIONS = {
    "copco": "CopCo, by Hollenstein, Barrett and Björnsdóttir (LREC 2022) and Björnsdóttir, "
    "Hollenstein and Barrett (NoDaLiDa 2023).",
    "etdd70": "ETDD70, by Sedmidubsky, Dostalova, Svaricek and Culemann (SISAP 2024).",
}
PRACTICE_AND_TITLES = ("1327_*", "*_-1")
NO_COORDINATES = Note(
    "There are no gaze coordinates: positions are characters' centres.", kind="no_gaze_coordinates"
)


def simulate(name: str) -> Dataset:
    # Imported late: the command line's help needs only the names.
    from dyslexcore.corpora.demo import simulate_demo
    from dyslexcore.corpora.demo_english import simulate_english_demo

    return simulate_demo() if name == "demo" else simulate_english_demo()


def read_copco(folder: Path) -> Dataset:
    dataset = read_dataset(
        find_files(folder, "FIX_report_*.txt"),
        Choices(language="da", without_trials=PRACTICE_AND_TITLES),
        words=[next(find_files(folder, "word2char_IA_mapping.csv"))],
        subjects=[next(find_files(folder, "participant_stats.csv"))],
    )
    native = dataset.subjects["native_language"].str.contains("Danish")
    return dataclasses.replace(
        dataset,
        subjects=dataset.subjects.assign(native_speaker=native.map({True: "yes", False: "no"})),
        source=CITATIONS["copco"],
        notes=(*dataset.notes, NO_COORDINATES),
    )


def read_etdd70(folder: Path) -> Dataset:
    dataset = read_dataset(
        find_files(folder, "Subject_*_Meaningful_Text_fixations.csv"),
        Choices({"subjects.label": "class_id"}, language="cs"),
        words=[next(find_files(folder, "Meaningful_Text_rois.csv"))],
        subjects=[next(find_files(folder, "dyslexia_class_label.csv"))],
        # Some public copies lack them, and every copy must give the same result.
        leaving_out={"no word was fixated": lambda rows: rows["position"].isna()},
    )
    return dataclasses.replace(dataset, source=CITATIONS["etdd70"])


READERS = {"copco": read_copco, "etdd70": read_etdd70}
