"""Keeps count, during an import, of what came in and where it went."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.history import ColumnUse, RowUse
from dyslexcore.dataset.schema import FIXATION_TIMES, MEASURES
from dyslexcore.errors import InputError
from dyslexcore.importing.choices import KINDS
from dyslexcore.importing.fields import CONTENTS, OWN, RECORDED, title
from dyslexcore.importing.questions import Question, UnansweredError, blocking
from dyslexcore.importing.recognition import Layout
from dyslexcore.importing.tables.table import UNNAMED
from dyslexcore.messages import Note, listing


@dataclass(eq=False)
class Batch:
    """Files with the same headers and role. `head` has the first one's first rows."""

    layout: Layout
    head: pd.DataFrame
    names: list[str] = field(default_factory=list)

    @property
    def headers(self) -> list[str]:
        """The columns, and those names of a file or folder that are used as one."""
        return [
            header
            for header in self.head
            if header in self.layout.used()
            or not (header.startswith("@") or self._is_padding(header))
        ]

    def _is_padding(self, header: str) -> bool:
        return header.startswith(UNNAMED) and (self.head[header] == "").all()


def milliseconds(rows: pd.DataFrame) -> pd.Series:
    """Each row's time: a fixation's duration, or the first of a word's times that it has."""
    time = pd.Series(np.nan, rows.index)
    for name in ("duration", *FIXATION_TIMES):
        if name in rows:
            time = time.where(time > 0, rows[name].to_numpy())
    return time.where(time > 0, 0.0)


@dataclass
class Ledger:
    """`kinds` has what each own column became, and `unused` why a column or field was dropped,
    both under its role and its name in the rows."""

    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    kinds: dict[tuple[str, str], str] = field(default_factory=dict)
    unused: dict[tuple[str, str], str] = field(default_factory=dict)
    _rows_read: Counter[str] = field(default_factory=Counter)
    _ms_read: dict[str, float] = field(default_factory=dict)
    _left_out: dict[tuple[str, str], RowUse] = field(default_factory=dict)
    _note_of: dict[tuple[str, str], int] = field(default_factory=dict)

    def stop_if_asking(self) -> None:
        if asking := blocking(self.questions):
            raise UnansweredError(asking)

    def read(self, role: str, times: pd.Series) -> None:
        self._rows_read[role] += len(times)
        self._ms_read[role] = self._ms_read.get(role, 0.0) + float(times.sum())

    def leave_out(
        self, role: str, reason: str, times: pd.Series, *, noted: bool = True, warning: bool = False
    ) -> None:
        """`times` is indexed by file and row. What is not `noted` is only in the account."""
        if times.empty:
            return
        file, row = times.index[0]
        first = RowUse(CONTENTS[role], "left out", reason, 0, 0.0, f"{file}, row {row}")
        use = self._left_out.get((role, reason), first)
        use = use._replace(rows=use.rows + len(times), ms=use.ms + float(times.sum()))
        self._left_out[role, reason] = use
        if noted:
            at = self._note_of.setdefault((role, reason), len(self.notes))
            note = Note(
                ("{rows:,} rows of {contents} were" if use.rows > 1 else "1 row of {contents} was")
                + " left out, since {reason}.",
                kind="rows_left_out",
                warning=warning,
                rows=use.rows,
                contents=use.contents,
                reason=reason,
            )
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
        if not unwanted.any():
            return rows
        if unwanted.all() and role in RECORDED:
            raise InputError(
                "No row of {file} would be left, since {reason}.",
                kind="no_rows_left",
                file=rows.index[0][0],
                reason=reason,
            )
        times = milliseconds(rows[unwanted.to_numpy()])
        self.leave_out(role, reason, times, noted=noted, warning=warning)
        return rows[~unwanted.to_numpy()]

    def row_uses(self, role: str, rows: int, ms: float) -> tuple[RowUse, ...]:
        """`rows` and `ms` are what the finished dataset holds of the recordings."""
        uses = []
        for kind in sorted(self._rows_read, key=list(CONTENTS).index):
            left = [use for (owner, _), use in self._left_out.items() if owner == kind]
            read = RowUse(CONTENTS[kind], "read", "", self._rows_read[kind], self._ms_read[kind])
            used = read._replace(
                fate="used",
                rows=read.rows - sum(use.rows for use in left),
                ms=read.ms - sum(use.ms for use in left),
            )
            if kind == role and (used.rows != rows or not np.isclose(used.ms, ms, 1e-9, 1e-3)):
                raise InputError(
                    "The import does not add up: {rows_in:,} rows with {ms_in:,.0f} ms went in, "
                    "and {rows:,} with {ms:,.0f} ms came out. Nothing was stored. This is a fault "
                    "in dyslexcore; please report it with the files' headers.",
                    kind="import_does_not_add_up",
                    rows_in=used.rows,
                    ms_in=used.ms,
                    rows=rows,
                    ms=ms,
                )
            uses += [read, used, *left]
        return tuple(uses)

    def column_uses(self, dataset: Dataset) -> tuple[ColumnUse, ...]:
        return tuple(
            self._use(batch, header, dataset) for batch in self.batches for header in batch.headers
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
