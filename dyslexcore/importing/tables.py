"""Delimited text as people save it, read into cells of text."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

import chardet
import pandas as pd

from dyslexcore.errors import InputError, listing
from dyslexcore.importing import limits
from dyslexcore.importing.files import File, Source, text_files

SEPARATORS = ",;\t|"
HEADER_SEARCH_LINES = 50
ROWS_AT_ONCE = 50_000
GUARDED_FORMULA = re.compile(r"'+[=+\-@]")  # as `csv_bytes` writes it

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


def find_header(headers: Collection[str], *names: str) -> str | None:
    """The header that is the first of `names`, whatever its case and spacing."""
    by_key = {header_key(header): header for header in reversed(list(headers))}
    return next((by_key[key] for key in map(header_key, names) if key and key in by_key), None)


def read_table(source: Source, known: Collection[str]) -> Table:
    """The `known` columns of a source that must hold exactly one table."""
    files = list(text_files(source, []))
    if len(files) != 1:
        found = listing(file.name for file in files) or "none"
        raise InputError(f"One table is needed here, but there are: {found}. Give one alone.")
    text = Delimited(files[0], known)
    text.require_known_header()
    return text.read(lambda header: find_header(known, header) is not None)


class Delimited:
    """A file whose header is the early line with the most `known` column names."""

    def __init__(self, file: File, known: Collection[str], encoding: str | None = None) -> None:
        self.name, self._content = file.name, file.content
        named = file.encoding or encoding
        self._codec = (
            named or chardet.detect(file.content, max_bytes=len(file.content) + 1)["encoding"]
        )
        if self._codec is None:
            raise InputError(f"{file.name} is not a text table. Save it as CSV (UTF-8).")
        limits.require_within(file.name, file.content.count(b"\n"), limits.ROWS, "rows")
        self.notes = () if named else self._guess_notes(self._codec)
        self._keys = {header_key(name) for name in known}
        self.separator, self._start = self._find_header()
        self.headers = [self._clean(cell) for cell in next(self._records())[1]]

    def require_known_header(self) -> None:
        if not self._keys.intersection(map(header_key, self.headers)):
            raise InputError(
                f"{self.name}: no header with a known column was found; the widest early line is "
                f"'{', '.join(self.headers)[:80]}'. Separate columns with commas, semicolons or "
                "tabs, and name them as in the example file or map them with --column."
            )

    def read(self, wanted: Callable[[str], bool], most_rows: int | None = None) -> Table:
        records = self._records()
        _, repeated = next(records)
        first = list(islice(records, HEADER_SEARCH_LINES))
        row_names = _has_row_names(repeated, [cells for _, cells in first])
        headers = [""] * row_names + self.headers
        kept = [at for at, header in enumerate(headers) if header_key(header) and wanted(header)]
        rows = islice(self._fitting(chain(first, records), headers, repeated, kept), most_rows)
        parts = []
        while chunk := dict(islice(rows, ROWS_AT_ONCE)):
            parts.append(self._tidy(pd.DataFrame(list(chunk.values()), list(chunk), dtype=object)))
        if not parts:
            raise InputError(f"{self.name} has a header but no rows. Export it again.")
        cells = pd.concat(parts).set_axis([headers[at] for at in kept], axis="columns")
        return Table(self.name, _without_twins(self.name, cells), self.separator)

    def _lines(self) -> Iterator[str]:
        try:
            lines = io.TextIOWrapper(io.BytesIO(self._content), self._codec)
            yield lines.readline().removeprefix("\ufeff")
            yield from lines
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"{self.name} cannot be read as {self._codec}: {error}. Name its encoding with "
                "--encoding."
            ) from error

    def _guess_notes(self, codec: str) -> tuple[str, ...]:
        if codec.lower().startswith(("utf", "ascii")):
            return ()
        unusual = islice((line for line in self._lines() if not line.isascii()), 50)
        samples = re.findall(r"\w*[^\x00-\x7f]\w*", "".join(line[:2000] for line in unusual))
        return (
            f"{self.name} is not Unicode and was read as {codec}, which gives: "
            f"{listing(list(dict.fromkeys(samples))[:5])}. If that looks wrong, name the encoding "
            "with --encoding.",
        )

    def _find_header(self) -> tuple[str, int]:
        lines = [line[:100_000] for line in islice(self._lines(), HEADER_SEARCH_LINES)]

        def rank(option: tuple[str, int]) -> tuple[int, int]:
            keys = list(map(header_key, lines[option[1]].split(option[0])))
            return len(self._keys.intersection(keys)), sum(map(bool, keys))

        options = [(separator, number) for number in range(len(lines)) for separator in SEPARATORS]
        if rank(best := max(options, key=rank)) == (0, 0):
            raise InputError(f"{self.name} is empty. Export it again.")
        return best

    def _records(self) -> Iterator[Record]:
        """The header and each row that isn't blank, with its row number."""
        separator, start = self.separator, self._start
        lines = islice(self._lines(), start, None)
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
                f"{self.name}, row {row}: {error}. Put such a cell in quotes and double "
                f'its own: """".'
            ) from error

    def _fitting(
        self, records: Iterator[Record], headers: list[str], repeated: list[str], kept: list[int]
    ) -> Iterator[Record]:
        width = max(at for at, name in enumerate(headers, 1) if name)
        for row, cells in records:
            if (
                len(cells) != len(headers)
                and cells != repeated
                and (len(cells) < width or "".join(cells[width:]).strip())
            ):
                raise InputError(
                    f"{self.name}, row {row} has {len(cells)} cells, but the header has {width}. "
                    "Complete or remove that row, and quote cells that contain the separator."
                )
            if cells != repeated:
                yield row, [cells[at] for at in kept]

    def _tidy(self, rows: pd.DataFrame) -> pd.DataFrame:
        columns = {}
        for at in rows:
            codes, distinct = rows[at].factorize()
            columns[at] = pd.array(list(map(self._clean, distinct)), "str").take(codes)
        return pd.DataFrame(columns, index=rows.index)

    def _clean(self, cell: str) -> str:
        cell = cell.strip()
        if self.separator == "\t" and len(cell) > 1 and cell[0] == cell[-1] == '"':
            cell = cell[1:-1].replace('""', '"').strip()
        return cell[1:] if GUARDED_FORMULA.match(cell) else cell


def _swallowed_a_row(cells: list[str], separator: str) -> bool:
    return any("\n" in cell and cell.count(separator) >= len(cells) - 1 for cell in cells)


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table numbers the rows and gives that column no header."""
    return (
        all(len(cells) == len(header) + 1 and cells[0].strip('"').isdigit() for cells in rows)
        and any(cells[-1].strip() for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows) > 1
    )


def _without_twins(name: str, cells: pd.DataFrame) -> pd.DataFrame:
    """Tobii writes a column twice, once with zeros and once with blanks."""

    def said(at: int) -> pd.Series:
        return cells.iloc[:, at].str.replace(r"[.,]0+$", "", regex=True).replace("0", "")

    firsts: dict[str, int] = {}
    for at, header in enumerate(cells):
        first = firsts.setdefault(header_key(header), at)
        if first != at and not said(at).equals(said(first)):
            raise InputError(
                f"{name} has two different columns called '{header}'. Rename or remove one."
            )
    return cells.iloc[:, list(firsts.values())]
