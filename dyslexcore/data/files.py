"""Delimited text as people save it, read into cells of text."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import chardet
import pandas as pd
from python_calamine import CalamineError

from dyslexcore.errors import InputError, listing

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 50
GUARDED_FORMULA = re.compile(r"'+[=+\-@]")  # as `csv_bytes` writes it


@dataclass(frozen=True)
class File:
    """A file's name and bytes, from disk, an archive or an upload."""

    name: str
    content: bytes


Source = str | Path | File


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as stripped text, under the file's own headers, indexed by row in the file."""

    name: str
    cells: pd.DataFrame
    separator: str
    notes: tuple[str, ...] = ()

    def find(self, *names: str) -> str | None:
        """The header that is the first of `names`, whatever its case and spacing."""
        headers = {header_key(header): header for header in self.cells}
        return next((headers[key] for key in map(header_key, names) if key in headers), None)

    def require(self, *names: str) -> str:
        header = self.find(*names)
        if header is None:
            raise InputError(
                f"{self.name} has no column '{names[0]}'. Its columns are "
                f"{listing(self.cells, 30)}. Add or rename that column."
            )
        return header

    def refuse(self, header: str, bad: pd.Series, problem: str) -> None:
        """Raise an error that points at the first cell for which `bad` holds, if any."""
        if bad.any():
            row = bad.idxmax()
            value = self.cells.at[row, header]
            cell = f"'{value[:60]}'" if value else "the empty cell"
            others = f" ({bad.sum()} rows are like this.)" if bad.sum() > 1 else ""
            raise InputError(f"{self.name}, column '{header}', row {row}: {cell} {problem}{others}")


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold())


def open_file(source: Source) -> File:
    if isinstance(source, File):
        return source
    try:
        return File(Path(source).name, Path(source).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from error


def read_table(
    source: Source,
    known: Collection[str],
    *,
    only_known: bool = False,
    encoding: str | None = None,
) -> Table:
    """Read a table whose header is the early line with the most `known` column names."""
    file = open_file(source)
    is_workbook = file.name.lower().endswith(".xlsx")
    text, notes = (_sheet_as_text(file), ()) if is_workbook else _decode(file, encoding)
    keys = {header_key(name) for name in known}
    separator, start = _find_header(file.name, text, keys)
    records = _records(file.name, text, separator, start)
    _, header = next(records)
    rows = _fit_to_header(file.name, header, records, keys if only_known else None)
    cells = _tidy(file.name, rows, separator)
    if cells.empty:
        raise InputError(f"{file.name} has a header but no rows. Export it again.")
    return Table(file.name, cells, separator, notes)


def _sheet_as_text(file: File) -> str:
    try:
        sheets = pd.read_excel(
            io.BytesIO(file.content),
            sheet_name=None,
            header=None,
            dtype=str,
            na_filter=False,
            engine="calamine",
        )
    except CalamineError as error:
        raise InputError(f"{file.name} is no Excel workbook: {error}. Save it as CSV.") from error
    filled = {name: sheet for name, sheet in sheets.items() if len(sheet)}
    if len(filled) > 1:
        raise InputError(
            f"{file.name} has several sheets ({listing(filled)}). Save each as a file."
        )
    return "".join(sheet.to_csv(header=False, index=False) for sheet in filled.values())


def _decode(file: File, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    content = file.content
    codec = encoding or chardet.detect(content, max_bytes=len(content) + 1)["encoding"]
    if codec is None:
        raise InputError(f"{file.name} is not a text table. Save it as CSV (UTF-8).")
    try:
        text = content.decode(codec).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{file.name} cannot be read as {codec}: {error}. Name its encoding with --encoding."
        ) from error
    if encoding or codec.lower().startswith(("utf", "ascii")):
        return text, ()
    samples = islice(re.finditer(r"\w*[^\x00-\x7f]\w*", text), 50)
    words = listing(list(dict.fromkeys(match[0] for match in samples))[:5])
    return text, (
        f"{file.name} is not Unicode and was read as {codec}, which gives: {words}. "
        "If that looks wrong, name the encoding with --encoding.",
    )


def _find_header(name: str, text: str, keys: set[str]) -> tuple[str, int]:
    lines = list(islice(io.StringIO(text[:1_000_000], newline=None), HEADER_SEARCH_LINES))
    if not any(line.strip() for line in lines):
        raise InputError(f"{name} is empty. Export it again.")

    def rank(option: tuple[str, int]) -> tuple[int, int]:
        cells = lines[option[1]].split(option[0])
        return len(keys.intersection(map(header_key, cells))), sum(map(bool, map(str.strip, cells)))

    options = [(separator, number) for number in range(len(lines)) for separator in SEPARATORS]
    best = max(options, key=rank)
    if rank(best)[0] == 0:
        raise InputError(
            f"{name}: no header with a known column was found; the file starts "
            f"'{text.strip().splitlines()[0][:80]}'. Separate columns with commas, semicolons or "
            "tabs, and name them as in the example file or map them with --column."
        )
    return best


def _records(name: str, text: str, separator: str, start: int) -> Iterator[tuple[int, list[str]]]:
    """The header and each row that isn't blank, with its row number."""
    lines = islice(io.StringIO(text, newline=None), start, None)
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
            f'{name}, row {row}: {error}. Put such a cell in quotes and double its own: """".'
        ) from error


def _swallowed_a_row(cells: list[str], separator: str) -> bool:
    return any("\n" in cell and cell.count(separator) >= len(cells) - 1 for cell in cells)


def _fit_to_header(
    name: str, header: list[str], records: Iterator[tuple[int, list[str]]], wanted: set[str] | None
) -> pd.DataFrame:
    repeated = list(header)
    first = list(islice(records, HEADER_SEARCH_LINES))
    if _has_row_names(header, [cells for _, cells in first]):
        header = ["", *header]
    width = max(at for at, name in enumerate(header, 1) if name.strip())
    kept = [at for at in range(width) if wanted is None or header_key(header[at]) in wanted]
    rows = {}
    for row, cells in chain(first, records):
        if cells == repeated:
            continue
        if len(cells) != len(header) and (len(cells) < width or "".join(cells[width:]).strip()):
            raise InputError(
                f"{name}, row {row} has {len(cells)} cells, but the header has {width}. "
                "Complete or remove that row, and quote cells that contain the separator."
            )
        rows[row] = tuple([cells[at] for at in kept])
    columns = [header[at] for at in kept]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns, dtype=object)


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table numbers the rows and gives that column no header."""
    return (
        all(len(cells) == len(header) + 1 and cells[0].strip('"').isdigit() for cells in rows)
        and any(cells[-1].strip() for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows) > 1
    )


def _tidy(name: str, rows: pd.DataFrame, separator: str) -> pd.DataFrame:
    def clean(cell: str) -> str:
        cell = cell.strip()
        if separator == "\t" and len(cell) > 1 and cell[0] == cell[-1] == '"':
            cell = cell[1:-1].replace('""', '"').strip()
        return cell[1:] if GUARDED_FORMULA.match(cell) else cell

    columns: dict[str, pd.Series] = {}
    seen: dict[str, str] = {}
    for index, header in enumerate(map(clean, rows.columns)):
        if not (key := header_key(header)):
            continue
        codes, distinct = rows.iloc[:, index].factorize()
        cells = pd.Series(pd.array(list(map(clean, distinct)), "str").take(codes), rows.index)
        if key in seen and not cells.equals(columns[seen[key]]):
            raise InputError(
                f"{name} has two different columns called '{header}'. Rename or remove one."
            )
        columns[seen.setdefault(key, header)] = cells
    return pd.DataFrame(columns, index=rows.index)
