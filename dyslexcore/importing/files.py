"""Open what a user gives: a file, or a zip archive or workbook that holds several."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError

from dyslexcore.errors import InputError
from dyslexcore.importing import limits

WORKBOOKS = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".xls", ".parquet", *WORKBOOKS)
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"  # tells a real .xls from a tracker's text of that name


@dataclass(frozen=True)
class File:
    """A file's name and bytes, from disk, an archive or an upload."""

    name: str
    content: bytes = field(repr=False)
    encoding: str | None = None


Source = str | Path | File


def open_file(source: Source) -> File:
    if isinstance(source, File):
        limits.require_within(source.name, len(source.content), limits.FILE_BYTES, "bytes")
        return source
    try:
        limits.require_within(str(source), Path(source).stat().st_size, limits.FILE_BYTES, "bytes")
        return File(Path(source).name, Path(source).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from error


def text_files(source: Source, notes: list[str]) -> Iterator[File]:
    """Each table in `source` as delimited text, one at a time. Nothing is unpacked to disk."""
    file = open_file(source)
    suffix = PurePosixPath(file.name).suffix.lower()
    if suffix == ".zip":
        for member in _members(file, notes):
            yield from text_files(member, notes)
    elif suffix in WORKBOOKS or file.content.startswith(OLD_WORKBOOK):
        yield from _sheets(file)
    elif suffix == ".parquet":
        yield _parquet(file)
    else:
        yield file


@contextmanager
def opened_zip(name: str, source: Path | io.BytesIO) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source) as archive:
            entries = archive.infolist()
            limits.require_within(name, len(entries), limits.ARCHIVE_ENTRIES, "entries")
            # zipfile never reads past the size that an entry declares.
            size = sum(entry.file_size for entry in entries)
            limits.require_within(name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
            largest = max((entry.file_size for entry in entries), default=0)
            limits.require_within(f"A file in {name}", largest, limits.FILE_BYTES, "bytes")
            yield archive
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            f"{name} is damaged, locked or not what its name says ({error}). Save it again."
        ) from error


def _members(file: File, notes: list[str]) -> Iterator[File]:
    with opened_zip(file.name, io.BytesIO(file.content)) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            path = PurePosixPath(entry.filename)
            if entry.is_dir() or path.name.startswith((".", "~$")):
                continue
            if path.suffix.lower() in TABLE_SUFFIXES and path.stem.lower() != "readme":
                yield File(f"{file.name}/{entry.filename}", archive.read(entry))
            else:
                notes.append(f"{file.name}/{entry.filename} is no table, and was not read.")


def _sheets(file: File) -> Iterator[File]:
    if not file.content.startswith(OLD_WORKBOOK):
        with opened_zip(file.name, io.BytesIO(file.content)):
            pass  # a workbook is an archive, with the same limits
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
    for name, sheet in filled.items():
        title = f"{file.name}, sheet '{name}'" if len(filled) > 1 else file.name
        yield File(title, sheet.to_csv(header=False, index=False).encode(), "utf-8")


def _parquet(file: File) -> File:
    try:
        stored = parquet.ParquetFile(io.BytesIO(file.content))
        limits.require_within(file.name, stored.metadata.num_rows, limits.ROWS, "rows")
        groups = map(stored.metadata.row_group, range(stored.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        limits.require_within(file.name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
        rows = stored.read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name} is no Parquet file: {error}. Save it again.") from error
    return File(file.name, rows.to_csv(index=any(rows.index.names)).encode(), "utf-8")
