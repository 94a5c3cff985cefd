"""What a run's reader must know of who was tested, and on which texts."""

from dyslexcore.dataset.shared_texts import groups_read_different_texts
from dyslexcore.evaluation.hold_out import hold_out_notes
from dyslexcore.evaluation.planning import Plan
from dyslexcore.evaluation.splits import parted_twins
from dyslexcore.messages import Note, Option
from dyslexcore.quality.duplicates import among, spelled_out


def design_notes(plan: Plan) -> list[Note]:
    settings, dataset = plan.settings, plan.dataset
    notes = _duplicates(plan)
    if settings.hold_out:
        notes += hold_out_notes(plan.sequences, dataset, settings.hold_out, plan.assignment)
    if groups_read_different_texts(dataset, plan.assignment["subject"]):
        notes.append(_different_texts(settings.stimulus != "none"))
    return notes


def _duplicates(plan: Plan) -> list[Note]:
    if not (twins := among(plan.sequences.twins, plan.assignment["subject"])):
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
