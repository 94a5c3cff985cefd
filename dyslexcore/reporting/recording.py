"""Where a dataset came from and how its fixations became measures, from the records of its imports.

The source and the reasons of an account name files and subjects, so neither is quoted.
"""

from collections.abc import Iterator
from itertools import takewhile

from dyslexcore.corpora.public import CITATIONS
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.history import Account
from dyslexcore.dataset.textless import PASSAGE
from dyslexcore.importing.fields import CONTENTS, RECORDED
from dyslexcore.importing.gaze.detection import OF_EYE, SETTINGS_KIND
from dyslexcore.messages import Note
from dyslexcore.notices import SIMULATED
from dyslexcore.reporting.changes import counted

CORPORA = {
    CITATIONS["copco"]: "the CopCo corpus (Hollenstein et al., 2022; Björnsdóttir et al., 2023)",
    CITATIONS["etdd70"]: "the meaningful-text task of ETDD70 (Sedmidubsky et al., 2024)",
}
ABSENT = {
    "subjects_without_fixations": "Subjects in whom no fixation was found were not imported.",
    "subjects_without_passages": "Subjects with too few fixations for a passage were not imported.",
}
APPROXIMATIONS = {
    "no_gaze_coordinates": "Positions are the centres of the fixated characters.",
    "landings_estimated": "Landing positions were estimated from the words' boxes.",
}


def source_sentences(dataset: Dataset) -> Iterator[str]:
    if dataset.simulated:
        yield SIMULATED
    if corpus := CORPORA.get(dataset.source):
        yield f"The recordings are from {corpus}."
    if kinds := dict.fromkeys(filter(None, map(_recorded, dataset.accounts))):
        yield f"The data was imported as {' and as '.join(kinds)}."
    if joined := _of_kind(dataset, "recordings_joined"):
        recordings, subjects = (_total(joined, name) for name in ("recordings", "subjects"))
        yield f"We joined {recordings:,} recordings into {counted(subjects, 'subject')}."
    if dataset.language:
        yield f"The texts' language code is {dataset.language}."


def import_losses(dataset: Dataset, first_only: bool = False) -> Iterator[str]:
    accounts = dataset.accounts[:1] if first_only else dataset.accounts
    for role in reversed(RECORDED):
        contents = CONTENTS[role]
        uses = [use for one in accounts for use in one.row_uses if use.contents == contents]
        read, used = (sum(u.rows for u in uses if u.fate == fate) for fate in ("read", "used"))
        if used < read and role == "samples":
            yield f"Of {read:,} gaze samples, {used:,} became part of a fixation."
        elif used < read:
            yield f"The import left out {read - used:,} of {read:,} rows of {contents}."
    if any(account.choices.get("without_trials") for account in accounts):
        yield "Some trials were excluded by name at import."
    notes = takewhile(lambda note: not first_only or note.kind != "subjects_added", dataset.notes)
    yield from dict.fromkeys(ABSENT[note.kind] for note in notes if note.kind in ABSENT)


def measurement_sentences(dataset: Dataset) -> Iterator[str]:
    kinds = {note.kind for note in dataset.notes}
    imported = set(map(_recorded, dataset.accounts))
    detected = _of_kind(dataset, SETTINGS_KIND)
    yield from dict.fromkeys(map(_detection, detected))
    if CONTENTS["fixations"] in imported:
        yield f"{'Other fixations' if detected else 'Fixations'} were taken as the files gave them."
    if reports := [one for one in dataset.accounts if _recorded(one) != CONTENTS["samples"]]:
        yield _eye(reports, kinds)
    if corrected := _of_kind(dataset, "lines_corrected"):
        trials, moved, total = (_total(corrected, name) for name in ("trials", "moved", "total"))
        yield (
            f"Vertical drift was corrected in {counted(trials, 'trial')} with Slice (Glandorf and "
            f"Schroeder, 2021) and a second pass over the saccades, which gave {moved:,} of "
            f"{total:,} fixations to another line than the nearest."
        )
    if doubtful := _total(_of_kind(dataset, "doubtful_lines"), "count"):
        yield f"The lines remained doubtful in {counted(doubtful, 'trial')}."
    yield from (text for kind, text in APPROXIMATIONS.items() if kind in kinds)
    yield _first_pass(dataset)


def _recorded(account: Account) -> str | None:
    """An import of samples also accounts for the fixations that were found in them."""
    present = {use.contents for use in account.row_uses}
    return next((CONTENTS[role] for role in RECORDED[::-1] if CONTENTS[role] in present), None)


def _of_kind(dataset: Dataset, kind: str) -> list[Note]:
    return [note for note in dataset.notes if note.kind == kind]


def _total(notes: list[Note], field: str) -> int:
    return sum(note.fields[field] for note in notes)


def _detection(note: Note) -> str:
    own = note.fields
    threshold = f"{own['threshold']:g} units of position"
    threshold += " a second" * (own["method"] == "velocity")
    if own["automatic"]:
        threshold = f"set by each recording's noise (median {threshold})"
    else:
        threshold = f"of {threshold}"
    return (
        f"Fixations were detected in samples{OF_EYE.get(own['eye'] or '', '')} at "
        f"{own['sampling_rate']:g} Hz by {own['algorithm']} (Salvucci and Goldberg, 2000) in "
        f"pymovements (Krakowczyk et al., 2023), with a {own['method']} threshold {threshold} and "
        f"a shortest fixation of {own['min_duration']:g} ms."
    )


def _eye(accounts: list[Account], kinds: set[str]) -> str:
    chosen = {(one.choices.get("eye") or "")[:1].lower() for one in accounts}
    sides = [side for side in ("left", "right") if side[0] in chosen]
    if not sides or ("no_eye_column" in kinds and len(accounts) == 1):
        return "No choice between the eyes was made at import."
    which = sides[0] if len(sides) == 1 else "left in some imports and the right in others"
    where = "Where a trial had both eyes" + " and one was chosen" * ("" in chosen)
    return f"{where}, we used the {which}."


def _first_pass(dataset: Dataset) -> str:
    if dataset.textless:
        return (
            "The recordings have no text, so each fixation stood for a word and each passage of "
            f"{PASSAGE} fixations for a sentence. A recording's first and last fixation, and those "
            "that filled no passage, were not scored."
        )
    if dataset.fixations is None:
        start = "The word measures were taken from the files"
        rule = "with the first pass as the exporting software defined it"
    else:
        start = "Word measures were computed from the fixations"
        rule = (
            "with the first pass as a word's first run of fixations, even if a later word had "
            "been fixated before"
        )
        if dataset.fixations["subject"].nunique() < len(dataset.subjects):
            start += " where there were any, and otherwise taken from the files"
    if dataset.strict_first_pass:
        rule = "with a strict first pass: a word had none if a later word had been fixated before"
    return f"{start}, {rule}."
