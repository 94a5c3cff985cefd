"""A dataset without one subject, and whether another dataset holds the same person."""

import dataclasses
import re
from typing import Any

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.revisions import revised
from dyslexcore.dataset.schema import FIXATION_TIMES, TEXT_KEY
from dyslexcore.messages import Note

WITHDRAWN = "[withdrawn]"
# Two readers' times agree on a tenth of the words at most, even on a coarse tracker.
AGREEMENT = 0.5


def rows_of(table: pd.DataFrame, subject: str) -> pd.DataFrame:
    return table[table["subject"].astype("str").str.casefold() == subject.casefold()]


def are_same_recordings(ours: pd.DataFrame, theirs: pd.DataFrame, measures: list[str]) -> bool:
    """Whether two subjects' words were read alike, allowing for cleaning and for missing trials."""
    shared = [name for name in measures if name in ours and name in theirs]
    for name in [name for name in shared if name in FIXATION_TIMES] or shared:
        here, there = (words[[*TEXT_KEY, name]].dropna().round(3) for words in (ours, theirs))
        comparable = here.merge(there[TEXT_KEY].drop_duplicates())
        if len(here.merge(there.drop_duplicates())) > AGREEMENT * len(comparable):
            return True
    return False


def without(dataset: Dataset, subject: str) -> Dataset | None:
    """None if nobody is left."""
    words = dataset.words.drop(rows_of(dataset.words, subject).index)
    if words.empty:
        return None
    note = Note("A subject withdrew consent, and their data was removed.", kind="withdrawn")
    return revised(unnaming(dataset, subject), [note], words=words)


def unnaming(dataset: Dataset, subject: str) -> Dataset:
    """Its history no longer names the subject."""
    accounts = tuple(
        dataclasses.replace(
            account,
            column_uses=tuple(
                use._replace(files=_blanked(use.files, subject)) for use in account.column_uses
            ),
            row_uses=tuple(
                use._replace(example=_blanked(use.example, subject)) for use in account.row_uses
            ),
        )
        for account in dataset.accounts
    )
    notes = (_unnamed(note, subject) for note in dataset.notes)
    return dataclasses.replace(
        dataset, source=_blanked(dataset.source, subject), notes=tuple(notes), accounts=accounts
    )


def mention(subject: str) -> re.Pattern[str]:
    """The id as a word of its own, also within a file's name."""
    return re.compile(rf"(?i)(?<![^\W_])(?<!\d[.,]){re.escape(subject)}(?![^\W_]|[.,]\d)")


def _unnamed(note: Note, subject: str) -> Note:
    def blanked(value: Any) -> Any:
        if isinstance(value, Note):
            return _unnamed(value, subject)
        if isinstance(value, list):
            return list(map(blanked, value))
        return _blanked(value, subject) if isinstance(value, str) else value

    # An id such as 1 may as well be a label or a count, unless the field says otherwise.
    fields = {
        name: value if subject.isdigit() and "subject" not in name else blanked(value)
        for name, value in note.fields.items()
    }
    return note.with_fields(fields)


def _blanked(text: str, subject: str) -> str:
    return mention(subject).sub(WITHDRAWN, text)
