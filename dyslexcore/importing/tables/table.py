"""Delimited text as people save it, read into cells of text."""

import csv
import dataclasses
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.tables import limits
from dyslexcore.importing.tables.decoding import Text
from dyslexcore.importing.tables.files import EDF, File, Source, text_files
from dyslexcore.importing.tables.headers import bare_key, find_header, header_key
from dyslexcore.messages import Note, Option, listing

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 50
ROWS_AT_ONCE = 50_000
GUARDED_FORMULA = re.compile(r"'+[=+\-@]")  # as `csv_bytes` writes it

UNNAMED = "unnamed column"
NUMBER_CELL = re.compile(r'[ "]*-?\d[\d.,]*[ "]*')

Record = tuple[int, list[str]]


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as stripped text, under the file's own headers, indexed by row in the file."""

    name: str
    cells: pd.DataFrame
    separator: str

    def find(self, *names: str) -> str | None:
        return find_header(self.cells, *names)

    def require(self, *names: str) -> str:
        header = self.find(*names)
        if header is None:
            raise InputError(
                "{file} has no column '{column}'. Its columns are {columns}. Add or rename that "
                "column.",
                kind="lacking_column",
                file=self.name,
                column=names[0],
                columns=listing(self.cells, 30),
            )
        return header

    def where(self, rows: pd.Series) -> "Table":
        return dataclasses.replace(self, cells=self.cells[rows])

    def refuse(
        self, header: str, bad: pd.Series, problem: str, *, kind: str = "bad_cell", **fields: Any
    ) -> None:
        """Raise an error that points at the first cell for which `bad` holds, if any.

        `problem` ends the sentence, and is a template for `fields`.
        """
        if not bad.any():
            return
        row, count = bad.idxmax(), bad.sum()
        cell = self.cells.at[row, header][:60]
        raise InputError(
            "{file}, column '{column}', row {row}: "
            + ("'{cell}' {problem}" if cell else "the empty cell {problem}")
            + (" ({count} rows are like this.)" if count > 1 else ""),
            kind=kind,
            file=self.name,
            column=header,
            row=row,
            cell=cell,
            count=count,
            problem=Note(problem, kind=kind, **fields),
        )


def read_table(source: Source, known: Collection[str]) -> Table:
    """The `known` columns of a source that must hold exactly one table."""
    files = [file for file in text_files(source, []) if file.suffix != EDF]
    if len(files) != 1:
        found = listing(file.name for file in files) or "none"
        raise InputError(
            "One table is needed here, but there are: {found}. Give one alone.",
            kind="several_tables",
            found=found,
        )
    text = Delimited(files[0], known)
    if not text.has_known_header():
        raise InputError(
            "{problem} Its columns must include {columns}.",
            kind="lacking_header",
            problem=text.no_known_header(),
            columns=listing(known),
        )
    table = text.read(lambda header: find_header(known, text.twins.get(header, header)) is not None)
    text.refuse_twins(table, table.cells)
    return table


class Delimited:
    """A file whose header is the early line with the most `known` column names.

    `headers` are all different: `twins` has the first column of the same name for each later one.
    """

    def __init__(self, file: File, known: Collection[str], encoding: str | None = None) -> None:
        self.name, self.origins = file.name, file.origins()
        self._text = Text(file, encoding)
        limits.require_within(file.name, file.content.count(b"\n"), limits.ROWS, "rows")
        self.notes = self._text.notes()
        self._keys = {header_key(name) for name in known}
        self.separator, self._start = self._find_header()
        (_, self._header), *first = islice(self._records(), HEADER_SEARCH_LINES + 1)
        self._quoted = self.separator == "\t" and _is_wrapped(self._header[0].strip())
        names = [_unguarded(self._unquoted(cell.strip())) for cell in self._header]
        row_names = _has_row_names(self._header, [cells for _, cells in first])
        self._width = row_names + max(at for at, name in enumerate(names, 1) if name)
        self.headers, self.twins = _distinct([""] * row_names + names)
        self.titles = [
            at for at, line in enumerate(islice(self._text, self._start), 1) if _says(line)
        ]
        self.repeated_headers: list[int] = []

    def has_known_header(self) -> bool:
        return any(map(self._is_known, self.headers))

    def no_known_header(self) -> Note:
        line = ", ".join(filter(None, self._header))[:80]
        return Note(
            "{file}: no header with a known column was found; the widest early line is '{line}'. "
            "Commas, semicolons or tabs must separate the columns.",
            kind="no_known_header",
            file=self.name,
            line=line,
        )

    def read(self, wanted: Callable[[str], bool], most_rows: int | None = None) -> Table:
        kept = [at for at, header in enumerate(self.headers) if wanted(header)]
        rows = islice(self._fitting(islice(self._records(), 1, None), kept), most_rows)
        parts = []
        while chunk := dict(islice(rows, ROWS_AT_ONCE)):
            cells = pd.DataFrame(list(chunk.values()), list(chunk), dtype=object)
            parts.append(_by_column(cells, lambda distinct: list(map(str.strip, distinct))))
        if not parts:
            raise InputError(
                "{file} has a header but no rows. Export it again.", kind="no_rows", file=self.name
            )
        cells = _by_column(pd.concat(parts), self._cleaned)
        cells.columns = pd.Index([self.headers[at] for at in kept])
        origins = {header: name for header, name in self.origins.items() if wanted(header)}
        return Table(self.name, cells.assign(**origins), self.separator)

    def refuse_twins(self, table: Table, doubtful: Collection[str]) -> None:
        """Tobii writes a column twice, once with zeros and once with blanks: that is no doubt."""

        def said(header: str) -> pd.Series:
            return table.cells[header].str.replace(r"[.,]0+$", "", regex=True).replace("0", "")

        for later, first in self.twins.items():
            if {later, first} <= set(doubtful) and not said(later).equals(said(first)):
                raise InputError(
                    "{file} has two different columns called '{first}'. Rename or remove one, or "
                    "name '{first}' or '{later}' with {columns_option}.",
                    kind="twin_columns",
                    file=self.name,
                    first=first,
                    later=later,
                    columns_option=Option("columns"),
                )

    def _is_known(self, header: str) -> bool:
        return header_key(header) in self._keys or bare_key(header) in self._keys

    def _find_header(self) -> tuple[str, int]:
        lines = [line[:100_000].rstrip("\n") for line in islice(self._text, HEADER_SEARCH_LINES)]

        def rank(option: tuple[str, int]) -> tuple[int, int]:
            cells = list(filter(header_key, lines[option[1]].split(option[0])))
            known = len({header_key(cell) for cell in cells if self._is_known(cell.strip(' "'))})
            # In a row of data, a word of the text may happen to be a column's name.
            by_chance = known == 1 and any(map(NUMBER_CELL.fullmatch, cells))
            return known - by_chance, len(cells)

        options = [(separator, number) for number in range(len(lines)) for separator in SEPARATORS]
        if rank(best := max(options, key=rank)) == (0, 0):
            raise InputError("{file} is empty. Export it again.", kind="empty_file", file=self.name)
        return best

    def _records(self) -> Iterator[Record]:
        """The header and each row that isn't blank, with its row number."""
        separator, start = self.separator, self._start
        lines = islice(self._text, start, None)
        # Trackers write tab-separated text without escaping quotation marks.
        quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
        reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True)  # type: ignore[arg-type]
        row = start + 1
        try:
            for cells in reader:
                if start + reader.line_num > row and _swallowed_a_row(cells, separator):
                    raise csv.Error("a quotation mark opens a cell and runs into the next row")
                if "".join(cells).strip(' "\xa0'):
                    yield row, cells
                row = start + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                '{file}, row {row}: {cause}. Put such a cell in quotes and double its own: """".',
                kind="bad_quoting",
                file=self.name,
                row=row,
                cause=str(error),
            ) from error

    def _fitting(self, records: Iterator[Record], kept: list[int]) -> Iterator[Record]:
        width, self.repeated_headers = self._width, []
        for row, cells in records:
            if cells == self._header:
                self.repeated_headers.append(row)
                continue
            if len(cells) != len(self.headers):
                if len(cells) < width or "".join(cells[width:]).strip():
                    raise InputError(
                        "{file}, row {row} has {cells} cells, but the header has {width}. "
                        "Complete or remove that row, and quote cells that contain the separator.",
                        kind="uneven_row",
                        file=self.name,
                        row=row,
                        cells=len(cells),
                        width=width,
                    )
                cells += [""] * (len(self.headers) - len(cells))
            yield row, [cells[at] for at in kept]

    def _cleaned(self, distinct: list[str]) -> list[str]:
        if self._quoted or _are_quoted(distinct):
            distinct = list(map(self._unquoted, distinct))
        return list(map(_unguarded, distinct))

    def _unquoted(self, cell: str) -> str:
        """Between other separators than tabs, the CSV reader has done this."""
        if self.separator == "\t" and _is_wrapped(cell):
            return cell[1:-1].replace('""', '"').strip()
        return cell


def _by_column(rows: pd.DataFrame, convert: Callable[[list[str]], list[str]]) -> pd.DataFrame:
    """Converts each column's distinct cells, which are far fewer than its rows."""
    columns = {}
    for at in rows:
        codes, distinct = rows[at].factorize()
        columns[at] = pd.array(convert(distinct.tolist()), "str").take(codes)
    return pd.DataFrame(columns, index=rows.index)


def _is_wrapped(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


def _are_quoted(cells: list[str]) -> bool:
    """Marks are the writer's if all cells have them, or just those that need them, as in Excel.
    Otherwise they are the text's own."""
    marked = [cell for cell in cells if '"' in cell]
    if not all(map(_is_wrapped, marked)):
        return False
    bare = [cell for cell in cells if '"' not in cell and cell not in ("", ".", "NA")]
    return not bare or all(re.search('""|[,;]', cell[1:-1]) for cell in marked)


def _unguarded(cell: str) -> str:
    return cell[1:] if GUARDED_FORMULA.match(cell) else cell


def _says(line: str) -> bool:
    return bool(line.strip(f'{SEPARATORS} "\n\xa0'))


def _distinct(names: list[str]) -> tuple[list[str], dict[str, str]]:
    headers: list[str] = []
    firsts, twins = dict[str, str](), dict[str, str]()
    for at, name in enumerate(names, 1):
        header, count = name or f"{UNNAMED} {at}", 1
        while header in headers:
            count += 1
            header = f"{name} ({count})"
        if (key := header_key(name)) and (first := firsts.setdefault(key, header)) != header:
            twins[header] = first
        headers.append(header)
    return headers, twins


def _swallowed_a_row(cells: list[str], separator: str) -> bool:
    return any("\n" in cell and cell.count(separator) >= len(cells) - 1 for cell in cells)


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table numbers the rows and gives that column no header."""
    return (
        all(len(cells) == len(header) + 1 and cells[0].strip('"').isdigit() for cells in rows)
        and any(cells[-1].strip() for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows) > 1
    )
