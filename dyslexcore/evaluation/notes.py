"""The notes on a run: who was tested, on which texts, and how much of them its lists knew."""

from collections.abc import Sequence

import pandas as pd

from dyslexcore.dataset.facts import fact_notes, fact_table
from dyslexcore.dataset.revisions import in_unit
from dyslexcore.dataset.shared_texts import groups_read_different_texts
from dyslexcore.evaluation.folds import parted_duplicates
from dyslexcore.evaluation.hold_out import hold_out_notes
from dyslexcore.evaluation.planning import Plan
from dyslexcore.evaluation.results import Run
from dyslexcore.messages import Note, Option
from dyslexcore.quality.same_child import duplicates_among, spelled_out
from dyslexcore.stimulus.frequency import has_wordfreq, share_listed
from dyslexcore.stimulus.sources import base_language
from dyslexcore.stimulus.text import text_table

COVERAGE_TABLE = "words_found"
MADE_ELSEWHERE = Note(
    "these scores were made elsewhere. Whether their model never saw its test subjects cannot be "
    "checked here.",
    kind="scores_made_elsewhere",
    warning=True,
)


def notes_on(plan: Plan, given: Sequence[Note]) -> list[Note]:
    """Return all the notes that a new run stores, with the `given` ones among them."""
    dataset = plan.dataset
    facts = fact_table(dataset, plan.settings.adjust).loc[plan.assignment["subject"].unique()]
    labels = dataset.subjects.set_index("subject")["label"]
    notes = [*given, *fact_notes(facts, labels), *design_notes(plan)]
    return notes if plan.method.info.learns else [MADE_ELSEWHERE, *notes]


def design_notes(plan: Plan) -> list[Note]:
    """Warn of duplicate recordings, untested subjects, and groups that read different texts."""
    settings, dataset = plan.settings, plan.dataset
    notes = _duplicates(plan)
    if settings.hold_out:
        notes += hold_out_notes(plan.sequences, dataset, settings.hold_out, plan.assignment)
    if groups_read_different_texts(dataset, plan.assignment["subject"]):
        notes.append(_different_texts(settings.stimulus != "none"))
    return notes


def _duplicates(plan: Plan) -> list[Note]:
    if not (duplicates := duplicates_among(plan.sequences.twins, plan.assignment["subject"])):
        return []
    # A stored run's folds, which its rivals take over, may never have been checked.
    parted = bool(parted_duplicates(plan.assignment, duplicates))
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
        subjects=spelled_out(duplicates),
        count=sum(map(len, duplicates)),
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


def coverage_tables(plan: Plan) -> dict[str, pd.DataFrame]:
    """Return, by its name, a table of the share of the text that each frequency list knew.

    A run stores it, since a list may be gone or changed when the run is read.
    """
    dataset = in_unit(plan.dataset, plan.settings.unit)
    lists = {
        feature: source
        for feature, source in plan.settings.sources.items()
        if source.startswith(("wordfreq:", "subtlex:"))
    }
    if "traits" in plan.method.info.reads and has_wordfreq(language := base_language(dataset)):
        lists["word_frequency"] = f"wordfreq:{language}"
    if not lists or "word" not in dataset.words:
        return {}
    words = text_table(dataset)["word"]
    rows = [(name, source, share_listed(name, source, words)) for name, source in lists.items()]
    return {COVERAGE_TABLE: pd.DataFrame(rows, columns=["feature", "source", "share"]).dropna()}


def coverage_notes(run: Run) -> list[str]:
    """Say how much of the text each frequency list knew. A low share suggests a wrong language."""
    if not run.storage.has_table(COVERAGE_TABLE):
        return []
    return [
        f"{feature.replace('_', ' ').capitalize()} was found in {_title(source)} for {share:.1%} "
        "of the text's words" + ("." if share == 1 else "; what it lacks counted as its rarest.")
        for feature, source, share in run.storage.table(COVERAGE_TABLE).itertuples(index=False)
    ]


def _title(source: str) -> str:
    kind, _, language = source.partition(":")
    return "SUBTLEX-CH" if kind == "subtlex" else f"wordfreq's list ({language})"
