"""What a run's reader must know of who was tested, and on which texts."""

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.shared_texts import groups_read_different_texts
from dyslexcore.evaluation.folds import parted_twins
from dyslexcore.evaluation.hold_out import hold_out_notes
from dyslexcore.evaluation.planning import Plan
from dyslexcore.evaluation.results import Run
from dyslexcore.messages import Note, Option
from dyslexcore.models.method import Info
from dyslexcore.models.settings import RunSettings
from dyslexcore.quality.same_child import duplicates_among, spelled_out
from dyslexcore.stimulus.frequency import has_wordfreq, share_listed
from dyslexcore.stimulus.sources import base_language
from dyslexcore.stimulus.text import text_table


def design_notes(plan: Plan) -> list[Note]:
    settings, dataset = plan.settings, plan.dataset
    notes = _duplicates(plan)
    if settings.hold_out:
        notes += hold_out_notes(plan.sequences, dataset, settings.hold_out, plan.assignment)
    if groups_read_different_texts(dataset, plan.assignment["subject"]):
        notes.append(_different_texts(settings.stimulus != "none"))
    return notes


def _duplicates(plan: Plan) -> list[Note]:
    if not (twins := duplicates_among(plan.sequences.twins, plan.assignment["subject"])):
        return []
    # A stored run's folds, which its rivals take over, may never have been checked.
    parted = bool(parted_twins(plan.assignment, twins))
    effect = (
        "These folds part them, so the result is too good"
        if parted
        else "They were kept in one fold, but each id still counts as a subject"
    )
    note = Note(
        "some ids have the same recordings: {subjects}. " + effect + "; make a subset with one "
        "id of each.",
        kind="duplicate_recordings",
        warning=True,
        subjects=spelled_out(twins),
        count=sum(map(len, twins)),
        parted=parted,
    )
    return [note]


def _different_texts(sees_text: bool) -> Note:
    effect = (
        "and this model sees the text, so it can score perfectly without any gaze"
        if sees_text
        else "so the result may reflect the texts and not the readers"
    )
    return Note(
        "the groups read different texts, " + effect + ": train on a subset made with "
        "{shared_texts}.",
        kind="different_texts",
        warning=True,
        sees_text=sees_text,
        shared_texts=Option("shared_texts"),
    )


TABLE = "words_found"


def coverage_tables(settings: RunSettings, info: Info, dataset: Dataset) -> dict[str, pd.DataFrame]:
    """What to store with the run, since a list may be gone or changed when the run is read."""
    lists = {
        feature: source
        for feature, source in settings.sources.items()
        if source.startswith(("wordfreq:", "subtlex:"))
    }
    if "traits" in info.reads and has_wordfreq(language := base_language(dataset)):
        lists["word_frequency"] = f"wordfreq:{language}"
    if not lists or "word" not in dataset.words:
        return {}
    words = text_table(dataset)["word"]
    rows = [(name, source, share_listed(name, source, words)) for name, source in lists.items()]
    return {TABLE: pd.DataFrame(rows, columns=["feature", "source", "share"]).dropna()}


def run_notes(run: Run) -> list[str]:
    folder = run.storage
    if not folder.has_table(TABLE):
        return []
    return [
        f"{feature.replace('_', ' ').capitalize()} was found in {_title(source)} for {share:.1%} "
        "of the text's words" + ("." if share == 1 else "; what it lacks counted as its rarest.")
        for feature, source, share in folder.table(TABLE).itertuples(index=False)
    ]


def _title(source: str) -> str:
    kind, _, language = source.partition(":")
    return "SUBTLEX-CH" if kind == "subtlex" else f"wordfreq's list ({language})"
