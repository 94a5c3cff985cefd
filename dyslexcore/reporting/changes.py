"""What was done to a dataset after its import, from the fields of its notes.

Nothing here quotes a field that may hold a subject's id or a file's name.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import TRIAL_KEY
from dyslexcore.messages import Note

STEPS = {
    "subjects_added": "Added",
    "cleaned": "Cleaned",
    "subset": "Subset",
    "relabelled": "Relabelled",
    "withdrawn": "Consent withdrawn",
}
PLAIN_TEXT = (
    "An earlier release kept this dataset's history as plain text, so any cleaning, exclusion or "
    "relabelling of that time is not described here."
)
Tally = tuple[int, int]  # subjects and trials


@dataclass(frozen=True)
class Step:
    """One change, or several of a kind in a row."""

    kind: str
    notes: tuple[Note, ...]
    before: Tally
    after: Tally

    @property
    def title(self) -> str:
        return STEPS[self.kind]

    @property
    def text(self) -> str:
        if self.kind == "relabelled":
            return _relabelling(self.notes)
        if self.kind == "withdrawn":
            who = counted(len(self.notes), "subject")
            return f"The data of {who} who withdrew consent was removed."
        if self.kind == "subjects_added":
            return f"A later import added {self._difference(self.after, self.before)}."
        said = _cleaning(self.notes) if self.kind == "cleaned" else _subset(self.notes[0])
        amount = self._difference(self.before, self.after)
        return f"{said} This left out {amount}." if amount else said

    @staticmethod
    def _difference(larger: Tally, smaller: Tally) -> str:
        parts = []
        for more, fewer, noun in zip(larger, smaller, ("subject", "trial"), strict=True):
            parts += [counted(more - fewer, noun)] if more != fewer else []
        return " and ".join(parts)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def has_plain_history(dataset: Dataset) -> bool:
    return any(note.kind == "stored_text" for note in dataset.notes)


def tally_of(dataset: Dataset) -> Tally:
    return len(dataset.subjects), len(dataset.words[TRIAL_KEY].drop_duplicates())


def steps_of(dataset: Dataset) -> list[Step]:
    """Return the changes in their order, with the subjects and trials before and after each."""
    steps: list[Step] = []
    after = tally_of(dataset)
    for notes in reversed(_grouped(dataset)):
        before = notes[0].fields["subjects_before"], notes[0].fields["trials_before"]
        steps.insert(0, Step(notes[0].kind, tuple(notes), before, after))
        after = before
    return steps


def _grouped(dataset: Dataset) -> list[list[Note]]:
    notes = [
        note
        for note in dataset.notes
        if note.kind in STEPS
        and not (note.kind == "relabelled" and note.fields["was"] == note.fields["label"])
    ]
    groups = [notes[:1]] if notes else []
    for last, note in pairwise(notes):
        # A cleaning has a note for each rule, and only the first has the numbers.
        goes_on = note.kind in ("relabelled", "withdrawn") or (
            note.kind == "cleaned" and "trials_before" not in note.fields
        )
        if note.kind == last.kind and goes_on:
            groups[-1].append(note)
        else:
            groups.append([note])
    return groups


def _cleaning(notes: tuple[Note, ...]) -> str:
    def rule(note: Note) -> str:
        return "{what} [{removed:,} in all, {losses}]".format_map(note.fields)

    return f"Cleaning removed {'; '.join(map(rule, notes))}."


def _subset(note: Note) -> str:
    fields = note.fields
    rules = [f"keeping subjects whose {criterion}" for criterion in fields["criteria"]]
    if count := fields["named_subjects"]:
        rules.append(f"excluding {counted(count, 'subject')} by id")
    if count := fields["named_trials"]:
        rules.append(f"excluding all readings of {counted(count, 'trial')}")
    if (count := fields["unshared_sentences"]) is not None:
        rules.append(f"keeping the sentences that both groups read ({count:,} dropped)")
    return f"A subset was taken by {', and '.join(rules)}."


def _relabelling(notes: tuple[Note, ...]) -> str:
    changes = Counter((note.fields["was"], note.fields["label"]) for note in notes)
    listed = ", ".join(f"{count} from {was} to {now}" for (was, now), count in changes.items())
    return f"Labels were changed after import: {listed}."
