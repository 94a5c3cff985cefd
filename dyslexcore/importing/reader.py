"""Read an import's files into rows under our field names, indexed by file and row."""

import dataclasses
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd

from dyslexcore.data.schema import FIXATION_TIMES, MEASURES, value_key
from dyslexcore.errors import InputError, listing
from dyslexcore.importing import cells, limits
from dyslexcore.importing.files import File, Source, text_files
from dyslexcore.importing.formats import (
    FIELDS,
    KNOWN_HEADERS,
    ROLE_FIELDS,
    WORD_UNITS,
    Format,
)
from dyslexcore.importing.mapping import Choices, Layout, find_columns, recognise
from dyslexcore.importing.tables import Delimited, Table

# One field of each group is needed.
NEEDED: dict[str, list[tuple[str, ...]]] = {
    "recordings": [("subject",), ("sentence", "trial", "order"), ("position",)],
    "fixations": [("subject",), ("trial", "sentence", "order"), ("position", "x")],
    "words": [("word", "left")],
    "subjects": [("subject",)],
}
IDS = ("subject", "session", "trial", "sentence")
MUST_AGREE = ("trial", "sentence", "reading", "order", "position", "index", "start")


def open_table(file: File, choices: Choices, role: str | None) -> tuple[Delimited, Layout]:
    named = {part for name in choices.columns.values() for part in (name, *name.split("+"))}
    text = Delimited(file, KNOWN_HEADERS | named - {""}, choices.encoding)
    return text, recognise(text.headers, choices.columns, role)


@dataclass
class Reader:
    choices: Choices
    rows: dict[str, list[pd.DataFrame]] = field(default_factory=dict)
    formats: dict[str, list[Format]] = field(default_factory=dict)
    headers: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    label_values: set[str] = field(default_factory=set)
    not_words: Counter[str] = field(default_factory=Counter)

    def read(self, source: Source, role: str | None = None) -> None:
        for file in text_files(source, self.notes):
            text, layout = open_table(file, self.choices, role)
            text.require_known_header()
            _require_fields(text, layout)
            self.headers[text.name] = text.headers
            self.notes += text.notes
            rows = pd.concat({text.name: self._parsed(text, layout)})
            self.rows.setdefault(layout.role, []).append(rows)
            self.formats.setdefault(layout.role, []).append(layout.format)
            total = sum(len(rows) for parts in self.rows.values() for rows in parts)
            limits.require_within("This import", total, limits.ROWS, "rows")

    def finish(self) -> None:
        """Check that every choice was used, and note how the files were read."""
        names = listing(self.headers)
        for name, column in self.choices.columns.items():
            if column and not any(find_columns(own, column) for own in self.headers.values()):
                raise InputError(f"--column {name}={column}: there is no such column in {names}.")
        for value in self.choices.leave_out:
            if self.label_values and value_key(value) not in self.label_values:
                self.notes.append(f"No subject has the label '{value}' that was to be left out.")
        positive = self.choices.positive
        if positive and self.label_values and value_key(positive) not in self.label_values:
            self.notes.append(f"Warning: no subject has the label '{positive}' given as dyslexia.")
        if self.not_words:
            counts = ", ".join(f"{count:,} of '{unit}'" for unit, count in self.not_words.items())
            self.notes.append(f"Rows that are no words were left out: {counts}.")

    def take(self, role: str) -> pd.DataFrame | None:
        """All rows of one role. Another column is kept only if every fixation file kept it."""
        if not (parts := self.rows.pop(role, None)):
            return None
        for key in MUST_AGREE:
            lacking = [rows.index[0][0] for rows in parts if key not in rows]
            if 0 < len(lacking) < len(parts):
                raise InputError(
                    f"{listing(lacking)}: no column '{key}', which the other files have. Add it."
                )
        rows = pd.concat(parts)
        if role != "fixations":
            return rows
        return rows[[n for n in rows if n in ROLE_FIELDS[role] or all(n in part for part in parts)]]

    def _parsed(self, text: Delimited, layout: Layout) -> pd.DataFrame:
        used = {header for headers in layout.headers.values() for header in headers}

        def is_other(header: str) -> bool:
            reserved = (*FIELDS, *ROLE_FIELDS[layout.role])
            kept = layout.role == "subjects" or layout.format.keeps(header)
            return kept and header not in used and header not in reserved

        table = text.read(lambda header: header in used or is_other(header))
        if "unit" in layout.headers:
            table = self._words_only(table, layout.headers["unit"][0])
        parsed = {
            name: self._field(table, name, headers, layout.role)
            for name, headers in layout.headers.items()
            if name != "unit" and (name != "area_box" or "x" not in layout.headers)
        }
        if "area_box" in parsed:
            parsed |= _centres(parsed.pop("area_box"))
        for header in list(filter(is_other, table.cells)):
            if (
                layout.role == "fixations"
                and table.cells[header].groupby(parsed["subject"]).nunique().max() > 1
            ):
                continue
            if layout.role == "subjects" or layout.format.kept == "measures":
                parsed[header] = cells.numbers_or_text(table, header)
            else:
                parsed[header] = cells.text(table, header)
                with suppress(InputError):  # a tracker's variable that is not all numbers is text
                    parsed[header] = cells.numbers_or_text(table, header)
        return pd.DataFrame(parsed)

    def _words_only(self, table: Table, header: str) -> Table:
        units = table.cells[header]
        is_word = units.str.lower().isin(WORD_UNITS)
        if not is_word.any():
            table.refuse(header, ~is_word, "is not 'word'. Export words, or use --column unit=.")
        self.not_words.update(units[~is_word].value_counts().to_dict())
        return dataclasses.replace(table, cells=table.cells[is_word])

    def _field(self, table: Table, name: str, headers: tuple[str, ...], role: str) -> pd.Series:
        header, choices = headers[0], self.choices
        if name in IDS:
            first, *others = (cells.ids(table, header) for header in headers)
            return first.str.cat(others, sep="_") if others else first
        if len(headers) > 1:
            raise InputError(f"Only {listing(IDS)} can join columns with +, and {name} cannot.")
        if name == "label":
            self.label_values |= set(map(value_key, table.cells[header].unique()))
            return cells.labels(table, header, choices.positive, choices.control, choices.leave_out)
        if name == "simulated":
            return table.cells[header].str.lower().isin(["true", "yes", "1"])
        if name == "position" and role != "recordings":
            return _area(table, header)
        if name in ("position", "reading", "order", "index"):
            return cells.whole_numbers(table, header)
        if name in ("word", "gloss", "areas", "area_box"):
            return cells.text(table, header)
        return _quantity(table, name, header)


def _require_fields(text: Delimited, layout: Layout) -> None:
    for group in NEEDED[layout.role]:
        if not any(name in layout.headers for name in group):
            raise InputError(
                f"{text.name} has no column '{group[0]}'. Its columns are "
                f"{listing(filter(None, text.headers), 30)}. Rename one, or map it with "
                f"--column {group[0]}=COLUMN."
            )


def _quantity(table: Table, name: str, header: str) -> pd.Series:
    values = cells.numbers(table, header)
    if name.endswith("duration") or (name in MEASURES and MEASURES[name].unit == "count"):
        table.refuse(header, values < 0, "is negative. Leave a missing value empty.")
    if name in (*FIXATION_TIMES, "duration") and (typical := values[values > 0].median()) > 0:
        unit = "seconds" if typical < 10 else "microseconds"
        odd = (values > 0) & (not 10 <= typical < 50_000)
        table.refuse(header, odd, f"looks like {unit}. Give durations in milliseconds.")
    return values


def _area(table: Table, header: str) -> pd.Series:
    """A number, or a name such as `line 1 part 2` in one spelling. Empty off the words."""
    text = table.cells[header].mask(cells.is_missing(table.cells[header]))
    if not text.str.contains("[A-Za-z]", na=False).mean() > 0.5 * text.notna().mean():
        numbers = cells.numbers(table, header)
        table.refuse(header, numbers % 1 > 0, "is not a whole number. Correct it.")
        return numbers.mask(numbers < 0)
    spaced = text.str.casefold().str.replace(r"[\W_]*0*(\d+)[\W_]*", r" \1 ", regex=True)
    return spaced.str.strip()


def _centres(boxes: pd.Series) -> dict[str, pd.Series]:
    """Without gaze coordinates, the centre of the fixated area stands for them."""
    codes, distinct = boxes.fillna("").factorize()
    left, top, right, bottom = distinct.str.extract(r"(-?[\d.]+)\D+?" * 4).to_numpy(float)[codes].T
    return {
        "x": pd.Series((left + right) / 2, boxes.index),
        "y": pd.Series((top + bottom) / 2, boxes.index),
    }
