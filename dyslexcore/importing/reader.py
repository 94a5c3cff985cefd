"""Read an import's files into rows under our field names, indexed by file and row."""

import dataclasses
from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd

from dyslexcore.dataset.fact_names import spelled_as
from dyslexcore.errors import InputError
from dyslexcore.importing import column_questions, parsing
from dyslexcore.importing.alignment import trials
from dyslexcore.importing.alignment.positions import text_key
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.eyelink.gathering import Gathered
from dyslexcore.importing.eyelink.scanning import tables_and_recordings
from dyslexcore.importing.eyelink.study import EXTRAS, Study, TextNames
from dyslexcore.importing.fields import FIELDS, OWN, RECORDED
from dyslexcore.importing.formats import KNOWN_HEADERS, ias
from dyslexcore.importing.ledger import Batch, Ledger, milliseconds
from dyslexcore.importing.recognition import Layout, recognise
from dyslexcore.importing.tables import cells, limits
from dyslexcore.importing.tables.files import File, Source
from dyslexcore.importing.tables.headers import find_header
from dyslexcore.importing.tables.table import UNNAMED, Table, TableFile
from dyslexcore.importing.tables.text_files import Text
from dyslexcore.messages import Note, listing

HEAD_ROWS = 200
JUDGED_ROWS = 5000
MUST_AGREE = ("trial", "sentence", "reading", "order", "position", "index", "start")


@dataclass
class Reader:
    """`settled` has the kinds of the own columns of the dataset that the files are added to."""

    choices: Choices
    ledger: Ledger
    settled: dict[str, str] = field(default_factory=dict)
    rows: dict[str, list[pd.DataFrame]] = field(default_factory=dict)
    labels: dict[str, set[str]] = field(default_factory=dict)
    _batches: dict[tuple, Batch] = field(default_factory=dict)
    _names: set[str] = field(default_factory=set)
    _varying: set[str] = field(default_factory=set)
    _row_count: int = 0

    def __post_init__(self) -> None:
        self._eyelink = Gathered(self.choices.encoding, self.ledger.notes)

    def read(self, source: Source, role: str | None = None) -> None:
        for file in map(
            self._named_apart, tables_and_recordings(source, self.ledger.notes, self._sheets)
        ):
            if not self._eyelink.takes(file, role):
                self._read(file, role)

    def finish(self) -> list[Batch]:
        """Read the files that had to wait for the others. Returns those of no given role."""
        eyelink, unnamed = self._eyelink, []
        eyelink.check(any(map(self.batches, RECORDED)))
        if not eyelink.name_boxes():
            for file, role in eyelink.area_files:
                known = len(self.ledger.batches)
                self._read(ias.as_table(file, Text(file, self.choices.encoding)), role)
                unnamed += [] if role else self.ledger.batches[known:]
        if not eyelink.recordings:
            return unnamed
        study = Study(eyelink.recordings, self.choices, self.ledger, self._texts())
        for table, layout in study.tables():
            key = (layout.format.name,)
            if key not in self._batches:
                self._batches[key] = Batch(layout, table.cells.head(HEAD_ROWS))
                self.ledger.batches.append(self._batches[key])
            self._batches[key].names.append(table.name)
            headers = [header for header in table.cells if not header.startswith("@")]
            self._add(table, [name for name in headers if self._is_own(name, {}, layout)], layout)
        return unnamed + self.batches("fixations")

    def _texts(self) -> TextNames | None:
        """A table of boxes is used if there is one, and else those that the recordings name."""
        listed = self.rows.get("words", [])
        if self._eyelink.name_boxes():
            if not any("left" in rows for rows in listed):
                for rows in self.rows.pop("words", []):
                    reason = "the recordings have their own word boxes"
                    self.ledger.leave_out("words", reason, milliseconds(rows), warning=True)
                self._eyelink.fill_boxes()
                return None
            self.ledger.notes.append(
                Note(
                    "The word boxes are those of {files}, not those that the recordings name.",
                    kind="table_replaces_boxes",
                    files=listing(self.batches("words")[0].names, 2),
                )
            )
        names = [name for rows in listed for key in text_key(rows)[:1] for name in rows[key]]
        return TextNames(names) if listed else None

    def batches(self, role: str) -> list[Batch]:
        return [batch for batch in self.ledger.batches if batch.layout.role == role]

    def take(self, role: str) -> pd.DataFrame | None:
        """All rows of one role."""
        if not (parts := self.rows.pop(role, None)):
            return None
        for key in MUST_AGREE:
            lacking = [rows.index[0][0] for rows in parts if key not in rows]
            if 0 < len(lacking) < len(parts):
                raise InputError(
                    "{files}: no column '{key}', which the other files have. Add it.",
                    kind="column_in_some_files",
                    files=listing(lacking),
                    key=key,
                )
        rows = pd.concat(parts).drop(
            columns=list(self._varying) if role == "fixations" else [], errors="ignore"
        )
        mixed = [name for name in rows if name.startswith(OWN) and rows[name].dtype == object]
        return rows.assign(**{name: cells.as_text(rows[name]) for name in mixed})

    def kind_of(self, header: str) -> str | None:
        """What the user, or else the stored dataset, says a column is; empty if just to keep."""
        said = find_header(self.choices.keep, header)
        facts = [name for name, kind in self.settled.items() if kind == "fact"]
        settled = self.settled.get(header) or self.settled.get(spelled_as(header, facts))
        if said is None:
            return "extra" if header in EXTRAS and self.batches("fixations") else settled
        return self.choices.keep[said] or (settled if settled and settled != "ignored" else "")

    def _sheets(self, names: list[str]) -> list[str]:
        """Those that were named; all of a file that has none of them."""
        if len(names) > 1:
            self.ledger.sheets += names
        return [name for name in names if find_header(self.choices.sheets, name)] or names

    def _named_apart(self, file: File) -> File:
        name, count = file.name, 1
        if name in self._names and file.path:
            name = f"{file.path.parent.name}/{name}"
        while name in self._names:
            name = f"{count + 1}/{file.name}"
            count += 1
        self._names.add(name)
        return dataclasses.replace(file, name=name)

    def _read(self, file: File, role: str | None) -> None:
        named = {
            part for name in self.choices.columns.values() for part in (name, *name.split("+"))
        }
        text = TableFile(file, KNOWN_HEADERS | named - {""}, self.choices.encoding)
        self.ledger.notes += text.notes
        batch = self._batch_of(text, role)
        layout = batch.layout
        if layout.lacking():
            self._note_labels(text.read(layout.used().__contains__), layout)
            return
        own = [header for header in text.headers if self._is_own(header, text.twins, layout)]
        twins = [
            name for pair in text.twins.items() if set(pair) & set(layout.used()) for name in pair
        ]
        table = text.read({*layout.used(), *own, *twins}.__contains__)
        text.refuse_twins(table, self._doubtful(twins, layout))
        self._account_for_headers(text, layout.role)
        self._add(table, own, layout)

    def _add(self, table: Table, own: list[str], layout: Layout) -> None:
        all_rows = len(table.cells)
        table, times = parsing.wanted_rows(table, layout, self.ledger)
        self._note_labels(table, layout)
        rows = parsing.parsed(table, times, layout)
        rows = rows.join(self._own_columns(table, own, rows, layout))
        rows = layout.format.converts(pd.concat({table.name: rows}))
        if "event" in layout.headers and len(rows) < all_rows:
            rows = trials.renumbered(rows)
        self.rows.setdefault(layout.role, []).append(rows.filter(regex="^[^_]"))
        self._row_count += len(rows)
        limits.require_within("This import", self._row_count, limits.ROWS, "rows")

    def _batch_of(self, text: TableFile, role: str | None) -> Batch:
        """Files with the same headers are read in the same way."""
        key = (role, *text.headers, *filter(self._is_named, text.origins))
        if batch := self._batches.get(key):
            batch.names.append(text.name)
            return batch
        rows = text.read(lambda header: True, JUDGED_ROWS).cells
        layout = recognise(head := rows.head(HEAD_ROWS), self.choices, role)
        batch = self._batches[key] = Batch(layout, head, [text.name])
        self.ledger.batches.append(batch)
        if layout.lacking():
            unknown = None if text.has_known_header() else text.no_known_header()
            self.ledger.questions.append(
                column_questions.lacking_columns(batch, rows, role, unknown)
            )
        else:
            self.ledger.questions += column_questions.doubts(batch, rows, self.choices)
        return batch

    def _is_named(self, origin: str) -> bool:
        return any(origin in column for column in self.choices.columns.values())

    def _note_labels(self, table: Table, layout: Layout) -> None:
        for header in layout.headers.get("label", ()):
            self.labels.setdefault(layout.role, set()).update(table.cells[header].unique())

    def _account_for_headers(self, text: TableFile, role: str) -> None:
        for reason, rows in (
            ("the header comes later", text.titles),
            ("the header is repeated", text.repeated_headers),
        ):
            if rows:
                self.ledger.read(role, times := pd.concat({text.name: pd.Series(0.0, rows)}))
                self.ledger.leave_out(role, reason, times, noted=False)

    def _doubtful(self, twins: list[str], layout: Layout) -> list[str]:
        """A tracker's own spelling, or the user's word, tells two columns apart."""
        said = set(self.choices.columns.values())
        exact = {name for names in layout.format.headers.values() for name in names.split()}
        alike = any(name.endswith(" (2)") for name in twins)
        sure = said | (exact if layout.format.tracker and not alike else set())
        return [name for name in twins if name not in sure or name not in layout.used()]

    def _is_own(self, header: str, twins: dict[str, str], layout: Layout) -> bool:
        kind, fields = self.kind_of(header), layout.used().get(header)
        if fields and fields != ["eye"]:
            return find_header(self.choices.keep, header) is not None
        if kind is not None:
            why = "as was chosen" if kind == "ignored" else ""
        elif header.startswith(UNNAMED):
            why = "it has no name"
        elif twins.get(header) in layout.used():
            why = f"it has the same name as {twins[header]}"
        elif self.choices.columns_for(layout.role).get(header) == "" or (
            header in (("subject", "label") if layout.role == "subjects" else FIELDS)
        ):
            why = "it was not taken for the field of that name"
        elif layout.role != "subjects" and layout.format.is_trackers(header):
            why = "it is not needed from this format"
        else:
            why = ""
        if why:
            self.ledger.unused[layout.role, OWN + header] = why
        return not why

    def _own_columns(
        self, table: Table, headers: list[str], rows: pd.DataFrame, layout: Layout
    ) -> pd.DataFrame:
        own = {}
        for header in headers:
            if (
                layout.role == "fixations"
                and self.kind_of(header) is None
                and table.cells[header].groupby(rows["subject"]).nunique().max() > 1
            ):
                self.ledger.unused["fixations", OWN + header] = "it varies within a subject"
                self._varying.add(OWN + header)
            elif layout.role == "subjects" or layout.format.own_measures == "all":
                own[OWN + header] = cells.numbers_or_text(table, header)
            else:
                own[OWN + header] = cells.text(table, header)
                with suppress(InputError):  # a tracker's variable that is not all numbers is text
                    own[OWN + header] = cells.numbers_or_text(table, header)
        return pd.DataFrame(own, rows.index)
