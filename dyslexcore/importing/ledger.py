"""The account of an import: where every column, row and millisecond went.

A role is what a file holds, such as "fixations" or "words". A batch is a group of files with the
same headers and role. Own columns are the user's columns that no format knows.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.history import ColumnUse, Findings, RowUse
from dyslexcore.dataset.schema import FIXATION_TIMES, MEASURES
from dyslexcore.errors import InputError
from dyslexcore.importing.choices import KINDS
from dyslexcore.importing.fields import CONTENTS, OWN, RECORDED, title
from dyslexcore.importing.recognition.layouts import Batch
from dyslexcore.messages import Note, listing


def milliseconds(rows: pd.DataFrame) -> pd.Series:
    """Return each row's ms: its `duration`, or else its first positive reading time, or 0."""
    time = pd.Series(np.nan, rows.index)
    for name in ("duration", *FIXATION_TIMES):
        if name in rows:
            time = time.where(time > 0, rows[name].to_numpy())
    return time.where(time > 0, 0.0)


@dataclass
class Ledger:
    """The account of one import.

    `notes` say it in words, with whatever was assumed, and `findings` are for the history.
    `kinds` has what each of the user's own columns became, and `unused` why a column was dropped,
    both by role and name in the rows.
    """

    notes: list[Note] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)
    kinds: dict[tuple[str, str], str] = field(default_factory=dict)
    unused: dict[tuple[str, str], str] = field(default_factory=dict)
    _rows_read: Counter[str] = field(default_factory=Counter)
    _ms_read: dict[str, float] = field(default_factory=dict)
    _left_out: dict[tuple[str, str], RowUse] = field(default_factory=dict)
    _note_positions: dict[tuple[str, str], int] = field(default_factory=dict)

    def note(self, template: str, **fields: Any) -> None:
        """Add a note. Text that may hold a subject's id belongs in `fields`."""
        self.notes.append(Note(template, **fields))

    def warn(self, template: str, **fields: Any) -> None:
        self.note(template, warning=True, **fields)

    def read(self, role: str, times: pd.Series) -> None:
        """Count rows as read. `times` has each one's milliseconds."""
        self._rows_read[role] += len(times)
        self._ms_read[role] = self._ms_read.get(role, 0.0) + float(times.sum())

    def leave_out(
        self, role: str, reason: str, times: pd.Series, *, noted: bool = True, warning: bool = False
    ) -> None:
        """Count rows as left out, and keep one note for each reason if `noted`.

        `times` has each row's milliseconds, indexed by file and row.
        """
        if times.empty:
            return
        file, row = times.index[0]
        first = RowUse(CONTENTS[role], "left out", reason, 0, 0.0, f"{file}, row {row}")
        use = self._left_out.get((role, reason), first)
        use = use._replace(rows=use.rows + len(times), ms=use.ms + float(times.sum()))
        self._left_out[role, reason] = use
        if noted:
            at = self._note_positions.setdefault((role, reason), len(self.notes))
            if use.rows > 1:
                start = f"{use.rows:,} rows of {use.contents} were"
            else:
                start = f"1 row of {use.contents} was"
            note = Note(start + " left out, since {reason}.", warning=warning, reason=reason)
            self.notes[at : at + 1] = [note]

    def without(
        self,
        role: str,
        rows: pd.DataFrame,
        unwanted: pd.Series,
        reason: str,
        *,
        noted: bool = True,
        warning: bool = False,
    ) -> pd.DataFrame:
        """Return `rows` without the `unwanted` ones, which are counted as left out."""
        if not unwanted.any():
            return rows
        if unwanted.all() and role in RECORDED:
            raise InputError(f"No row of {rows.index[0][0]} would be left, since {reason}.")
        times = milliseconds(rows[unwanted.to_numpy()])
        self.leave_out(role, reason, times, noted=noted, warning=warning)
        return rows[~unwanted.to_numpy()]

    def row_uses(self, role: str, rows: int, ms: float) -> tuple[RowUse, ...]:
        """Return the rows read, used and left out, and refuse an account that does not add up.

        `rows` and `ms` are what the result really holds of the files with this `role`.
        """
        uses = []
        for read_role in sorted(self._rows_read, key=list(CONTENTS).index):
            left_out = [use for (owner, _), use in self._left_out.items() if owner == read_role]
            read = RowUse(
                CONTENTS[read_role],
                "read",
                "",
                self._rows_read[read_role],
                self._ms_read[read_role],
            )
            used = read._replace(
                fate="used",
                rows=read.rows - sum(use.rows for use in left_out),
                ms=read.ms - sum(use.ms for use in left_out),
            )
            if read_role == role and (used.rows != rows or not np.isclose(used.ms, ms, 1e-9, 1e-3)):
                raise InputError(
                    f"The import does not add up: {used.rows:,} rows with {used.ms:,.0f} ms went "
                    f"in, and {rows:,} with {ms:,.0f} ms came out. Nothing was stored. This is a "
                    "fault in dyslexcore; please report it with the files' headers."
                )
            uses += [read, used, *left_out]
        return tuple(uses)

    def column_uses(self, batches: list[Batch], dataset: Dataset) -> tuple[ColumnUse, ...]:
        """Return whether each column of the files was used, kept or ignored."""
        return tuple(
            self._use(batch, header, dataset) for batch in batches for header in batch.headers
        )

    def _use(self, batch: Batch, header: str, dataset: Dataset) -> ColumnUse:
        role, fields = batch.layout.role, batch.layout.used().get(header, [])
        use = partial(ColumnUse, listing(batch.names, 2), CONTENTS[role], header)
        serving = [
            name
            for name in fields
            if (role, name) not in self.unused and (name not in MEASURES or name in dataset.units)
        ]
        kind = self.kinds.get((role, OWN + header))
        if serving:
            titles = ["to choose rows" if name.startswith("_") else title(name) for name in serving]
            detail = ", ".join(titles + ([KINDS[kind]] if kind else []))
            return use("used", detail, is_label="label" in serving)
        if kind:
            return use("kept", KINDS[kind])
        reasons = (self.unused.get((role, name)) for name in (OWN + header, *fields))
        reason = next(filter(None, reasons), None)
        return use("ignored", reason or "it is empty", is_empty=reason is None)
