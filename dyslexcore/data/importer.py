"""From the files that a user gives to a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from dyslexcore.data import cells, consistency
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.files import Source, Table, read_table
from dyslexcore.data.formats import FIELDS, KNOWN_HEADERS, recognise
from dyslexcore.data.schema import FIXATION_COUNTS, FIXATION_TIMES, MEASURES
from dyslexcore.data.texts import complete_sentences, text_columns
from dyslexcore.data.word_table import assemble
from dyslexcore.errors import InputError, listing, require_choice

NEEDED_FIELDS = {
    "recordings": ("subject", "sentence", "position"),
    "words": ("sentence", "position", "word"),
    "subjects": ("subject",),
}


@dataclass
class _Reader:
    """Reads files into rows under our column names, indexed by file and row."""

    columns: Mapping[str, str]
    positive: str | None
    encoding: str | None
    rows: dict[str, list[pd.DataFrame]] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def read(self, source: Source, role: str | None = None) -> None:
        known = KNOWN_HEADERS | set(self.columns.values())
        table = read_table(source, known, encoding=self.encoding)
        layout, headers = recognise(table, self.columns)
        role = role or _role_of(headers)
        _require_fields(table, headers, role)
        parsed = {name: self._parse(table, name, header) for name, header in headers.items()}
        if layout.keeps_other_columns or role == "subjects":
            others = [h for h in table.cells if h not in headers.values() and h not in FIELDS]
            parsed |= {header: cells.numbers_or_text(table, header) for header in others}
        rows = pd.concat({table.name: pd.DataFrame(parsed)})
        self.rows.setdefault(role, []).append(rows)
        self.tables.append(table)
        self.notes += table.notes

    def joined(self, role: str) -> pd.DataFrame | None:
        if role not in self.rows:
            return None
        for key in ("trial", "sentence", "reading"):
            lacking = [rows.index[0][0] for rows in self.rows[role] if key not in rows]
            if 0 < len(lacking) < len(self.rows[role]):
                raise InputError(
                    f"{listing(lacking)}: no column '{key}', which the other files have. Add it."
                )
        return pd.concat(self.rows[role])

    def _parse(self, table: Table, name: str, header: str) -> pd.Series:
        if name in MEASURES:
            return _measure(table, name, header)
        if name == "label":
            return cells.labels(table, header, self.positive)
        if name == "simulated":
            return table.cells[header].str.lower().isin(["true", "yes", "1"])
        if name in ("position", "reading"):
            return cells.whole_numbers(table, header)
        return (cells.text if name in ("word", "gloss") else cells.ids)(table, header)


def read_dataset(
    files: Sequence[Source],
    *,
    subjects: Source | None = None,
    words: Source | None = None,
    columns: Mapping[str, str] | None = None,
    positive: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    reader = _Reader(columns or {}, positive, encoding)
    for name in reader.columns:
        require_choice("field", name, FIELDS)
    for source in files:
        reader.read(source)
    for role, extra in (("subjects", subjects), ("words", words)):
        if extra is not None:
            reader.read(extra, role)
    names = listing(table.name for table in reader.tables)
    for name, header in reader.columns.items():
        if not any(table.find(header) for table in reader.tables):
            raise InputError(f"--column {name}={header}: there is no such column in {names}.")
    rows = reader.joined("recordings")
    if rows is None:
        raise InputError(
            f"No recordings among the files ({names or 'none given'}). One file needs the columns "
            "subject, sentence, position and a measure. Rename them, or map them with --column."
        )

    notes = reader.notes
    simulated = bool(rows.pop("simulated").any()) if "simulated" in rows else False
    consistency.one_spelling(rows, "subject")
    rows, people = consistency.split_subject_facts(rows, reader.joined("subjects"), notes)
    rows = rows.dropna(axis="columns", how="all")
    about_text = text_columns(rows)
    if about_text:
        notes.append(f"Kept as properties of the text, not as measures: {listing(about_text, 30)}.")
    own = [name for name in rows.select_dtypes("float") if name not in (*FIELDS, *about_text)]
    if not own and not any(name in rows for name in MEASURES):
        raise InputError(
            f"{names}: no reading measure has values. Add a column such as gaze_duration, or map "
            "one with --column gaze_duration=COLUMN."
        )
    if own:
        notes.append(f"Kept as your own measures: {listing(own, 30)}.")
    rows = complete_sentences(_empty_skipped_words(rows), reader.joined("words"), about_text, notes)
    return assemble(
        rows,
        people,
        units=dict.fromkeys(own, ""),
        language=language.strip().lower() if language else None,
        simulated=simulated,
        source=f"Imported from {names}.",
        notes=tuple(notes),
    )


def _role_of(headers: Mapping[str, str]) -> str:
    if any(name in headers for name in MEASURES):
        return "recordings"
    if "subject" not in headers:
        return "words" if "word" in headers else "recordings"
    about_text = any(name in headers for name in ("trial", "sentence", "position", "word"))
    return "recordings" if about_text else "subjects"


def _require_fields(table: Table, headers: Mapping[str, str], role: str) -> None:
    present = {*headers, "sentence"} if "trial" in headers else set(headers)
    for name in NEEDED_FIELDS[role]:
        if name not in present:
            raise InputError(
                f"{table.name} has no column '{name}'. Its columns are {listing(table.cells, 30)}. "
                f"Rename one, or map it with --column {name}=COLUMN."
            )


def _measure(table: Table, name: str, header: str) -> pd.Series:
    values = cells.numbers(table, header)
    if MEASURES[name].unit in ("ms", "count"):
        table.refuse(header, values < 0, "is negative. Leave a missing value empty.")
    if name in FIXATION_TIMES and values[values > 0].median() < 10:
        table.refuse(header, values > 0, "looks like seconds. Give durations in milliseconds.")
    return values


def _empty_skipped_words(rows: pd.DataFrame) -> pd.DataFrame:
    """Many tools write zeros for a word that was never fixated."""
    evidence = rows[[name for name in (*FIXATION_TIMES, *FIXATION_COUNTS) if name in rows]]
    skipped = (evidence == 0).any(axis=1) & ~(evidence > 0).any(axis=1)
    rows = rows.copy()
    rows[evidence.columns] = evidence.mask(evidence == 0)
    for name in rows.columns.intersection(list(MEASURES)):
        rows[name] = rows[name].mask(skipped.to_numpy())
    return rows
