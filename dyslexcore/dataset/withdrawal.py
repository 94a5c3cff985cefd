"""Remove a subject who withdrew consent from a dataset, and their id from its history."""

import dataclasses
import re
from typing import Any

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.history import Account, Imported, Step, Subset, Withdrawn
from dyslexcore.dataset.revisions import revised
from dyslexcore.messages import Note

WITHDRAWN = "[withdrawn]"


def rows_of(table: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Return the subject's rows, whatever the capitals of their id."""
    return table[table["subject"].astype("str").str.casefold() == subject.casefold()]


def without_subject(dataset: Dataset, subject: str) -> Dataset | None:
    """Return the dataset with no trace of the subject, or None if nobody else is in it."""
    words = dataset.words.drop(rows_of(dataset.words, subject).index)
    if words.empty:
        return None
    note = Note("A subject withdrew consent, and their data was removed.", kind="withdrawn")
    return revised(without_mentions(dataset, subject), [note], Withdrawn(), words=words)


def without_mentions(dataset: Dataset, subject: str) -> Dataset:
    """Return the dataset with the subject's id blanked in its source, notes and history."""
    return dataclasses.replace(
        dataset,
        source=_blanked(dataset.source, subject),
        notes=tuple(_blanked_note(note, subject) for note in dataset.notes),
        history=tuple(_blanked_step(step, subject) for step in dataset.history),
    )


def mention(subject: str) -> re.Pattern[str]:
    """Return a pattern for the id as a word of its own, also within a file's name."""
    return re.compile(rf"(?i)(?<![^\W_])(?<!\d[.,]){re.escape(subject)}(?![^\W_]|[.,]\d)")


def _blanked_step(step: Step, subject: str) -> Step:
    if isinstance(step, Imported) and step.account:
        return dataclasses.replace(step, account=_blanked_account(step.account, subject))
    if isinstance(step, Subset):
        criteria = tuple(_blanked_prose(rule, subject) for rule in step.criteria)
        return dataclasses.replace(step, criteria=criteria)
    return step


def _blanked_account(account: Account, subject: str) -> Account:
    columns = (use._replace(files=_blanked(use.files, subject)) for use in account.column_uses)
    rows = (
        use._replace(
            reason=_blanked_prose(use.reason, subject), example=_blanked(use.example, subject)
        )
        for use in account.row_uses
    )
    choices = dict(account.choices)
    if patterns := choices.get("without_trials"):
        # These are wildcards, in which brackets would match other trials.
        blanked = (_blanked_prose(pattern, subject) for pattern in patterns)
        choices["without_trials"] = [text.replace(WITHDRAWN, "withdrawn") for text in blanked]
    return Account(tuple(columns), tuple(rows), choices)


def _blanked_note(note: Note, subject: str) -> Note:
    def blanked(value: Any) -> Any:
        if isinstance(value, Note):
            return _blanked_note(value, subject)
        if isinstance(value, list):
            return list(map(blanked, value))
        return _blanked(value, subject) if isinstance(value, str) else value

    # An id such as 1 may as well be a label or a count, unless the field says otherwise.
    fields = {
        name: value if subject.isdigit() and "subject" not in name else blanked(value)
        for name, value in note.fields.items()
    }
    return note.with_fields(fields)


def _blanked_prose(text: str, subject: str) -> str:
    """Blank the id, unless it is a number: in prose that is more likely a count or a value."""
    return text if subject.isdigit() else _blanked(text, subject)


def _blanked(text: str, subject: str) -> str:
    return mention(subject).sub(WITHDRAWN, text)
