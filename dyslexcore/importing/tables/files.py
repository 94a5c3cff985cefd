"""Open what a user gives: a file, or a folder, archive or workbook that holds several."""

import dataclasses
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError

from dyslexcore.errors import InputError
from dyslexcore.importing.eyelink import scanning
from dyslexcore.importing.tables import limits
from dyslexcore.importing.tables.statistics_files import r_tables, spss_table
from dyslexcore.messages import Note

WORKBOOKS = (".xlsx", ".xlsm")
R_FILES = (".rds", ".rdata", ".rda")
SPSS_FILES = (".sav", ".zsav")
TEXT_FILES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".xls", ".ias")
TABLE_SUFFIXES = (*TEXT_FILES, ".parquet", *WORKBOOKS, *R_FILES, *SPSS_FILES)
ASC, EDF = ".asc", ".edf"
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"  # tells a real .xls from a tracker's text of that name


@dataclass(frozen=True)
class File:
    """A file's name and bytes, from disk, an archive or an upload."""

    name: str
    content: bytes = field(repr=False)
    encoding: str | None = None
    path: PurePosixPath | None = None
    sheet: str = ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def origins(self) -> dict[str, str]:
        """The names of the file, its parts, folders and sheet, which can stand for columns."""
        path = self.path or PurePosixPath(self.name)
        parts = re.split(r"[_\-. ]+", path.stem)
        numbered = {f"@file:{at}": part for at, part in enumerate(parts, 1) if len(parts) > 1}
        # Experiment Builder keeps a subject's word boxes in `001/aoi/`.
        folders = {"@folder": path.parent.name, "@parent": path.parent.parent.name}
        names = {"@file": path.stem, **numbered, **folders, "@sheet": self.sheet}
        return {key: name for key, name in names.items() if name}


class Events(File):
    """An EyeLink recording without its samples. Each line begins with its number in the file."""


Source = str | Path | File


def open_file(source: Source) -> File:
    if isinstance(source, File):
        limits.require_within(source.name, len(source.content), limits.FILE_BYTES, "bytes")
        return source
    with _readable(source):
        limits.require_within(str(source), Path(source).stat().st_size, limits.FILE_BYTES, "bytes")
        path = Path(source).absolute()
        return File(path.name, path.read_bytes(), path=PurePosixPath(path.as_posix()))


@contextmanager
def _readable(source: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            "Cannot read {source}: {cause}. Check the path.",
            kind="unreadable_file",
            source=str(source),
            cause=error.strerror,
        ) from error


def text_files(
    source: Source, notes: list[Note], choose: Callable[[list[str]], list[str]] = list
) -> Iterator[File]:
    """Each table in `source` as delimited text, one at a time. Nothing is unpacked to disk.

    `choose` picks among the names of a file's sheets. An EyeLink recording comes as its `Events`,
    and an EDF file as its name alone.
    """
    if not isinstance(source, File) and Path(source).is_dir():
        for member in _contents(Path(source).absolute(), notes):
            yield from text_files(member, notes, choose)
    elif recording := _recording(source):
        yield recording
    elif (file := open_file(source)).suffix == ".zip":
        for member in _members(file, notes):
            yield from text_files(member, notes, choose)
    elif (tables := _tables(file)) is None:
        yield file
    else:
        chosen = choose(list(tables))
        for sheet, content in tables.items():
            name = f"{file.name}, sheet '{sheet}'" if len(tables) > 1 else file.name
            if sheet in chosen:
                yield File(name, content, "utf-8", file.path or PurePosixPath(file.name), sheet)
            else:
                notes.append(
                    Note(
                        "{name} was not chosen, and was not read.",
                        kind="sheet_not_chosen",
                        name=name,
                    )
                )


@contextmanager
def opened_zip(name: str, source: Path | io.BytesIO) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source) as archive:
            entries = archive.infolist()
            limits.require_within(name, len(entries), limits.ARCHIVE_ENTRIES, "entries")
            # zipfile never reads past the size that an entry declares.
            size = sum(entry.file_size for entry in entries)
            limits.require_within(name, size, limits.STREAMED_BYTES, "bytes when unpacked")
            entries = [entry for entry in entries if not _is_eyelinks(entry.filename)]
            size = sum(entry.file_size for entry in entries)
            limits.require_within(name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
            largest = max((entry.file_size for entry in entries), default=0)
            limits.require_within(f"A file in {name}", largest, limits.FILE_BYTES, "bytes")
            yield archive
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            "{name} is damaged, locked or not what its name says ({cause}). Save it again.",
            kind="damaged_archive",
            name=name,
            cause=str(error),
        ) from error


def _members(file: File, notes: list[Note]) -> Iterator[File]:
    with opened_zip(file.name, io.BytesIO(file.content)) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            name = f"{file.name}/{entry.filename}"
            path = PurePosixPath(PurePosixPath(file.name).stem, entry.filename)
            if entry.is_dir():
                continue
            if _is_eyelinks(name):
                with archive.open(entry) as stream:
                    recording = _streamed(File(name, b"", path=path), stream)
                if recording:
                    yield recording
                    continue
            if _is_table(name, notes):
                yield File(name, archive.read(entry), path=path)


def _contents(folder: Path, notes: list[Note]) -> Iterator[File]:
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name = path.relative_to(folder.parent).as_posix()
        if _is_eyelinks(name) and (recording := _recording(path, name)):
            yield recording
        elif path.suffix.lower() == ".zip" or _is_table(name, notes):
            yield dataclasses.replace(open_file(path), name=name)


def _is_eyelinks(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() in (ASC, EDF) and not path.name.startswith(".")


def _recording(source: Source, name: str = "") -> File | None:
    if isinstance(source, Events):
        return source
    if isinstance(source, File):
        return _streamed(source, io.BytesIO(source.content)) if _is_eyelinks(source.name) else None
    if not _is_eyelinks((path := Path(source).absolute()).name):
        return None
    with _readable(source), path.open("rb") as stream:
        return _streamed(File(name or path.name, b"", path=PurePosixPath(path.as_posix())), stream)


def _streamed(file: File, stream: IO[bytes]) -> File | None:
    """None for a table that only has the suffix of a recording."""
    if file.suffix == EDF:
        return File(file.name, b"", path=file.path)
    if not scanning.is_recording(head := stream.read(scanning.HEAD_BYTES)):
        return None
    stream.seek(0)
    return Events(file.name, *scanning.event_lines(file.name, stream, head), file.path)


def _is_table(name: str, notes: list[Note]) -> bool:
    path = PurePosixPath(name)
    if path.name.startswith((".", "~$")):
        return False
    if path.suffix.lower() in TABLE_SUFFIXES and path.stem.lower() != "readme":
        return True
    notes.append(Note("{name} is no table, and was not read.", kind="not_a_table", name=name))
    return False


def _tables(file: File) -> dict[str, bytes] | None:
    """The tables of a file that is no text, by sheet."""
    if file.suffix in WORKBOOKS or file.content.startswith(OLD_WORKBOOK):
        return _sheets(file)
    if file.suffix in R_FILES:
        return {name: _as_text(rows) for name, rows in r_tables(file.name, file.content).items()}
    if file.suffix in SPSS_FILES:
        return {"": _as_text(spss_table(file.name, file.content))}
    return {"": _as_text(_parquet(file))} if file.suffix == ".parquet" else None


def _as_text(rows: pd.DataFrame) -> bytes:
    return rows.to_csv(index=any(rows.index.names)).encode()


def _sheets(file: File) -> dict[str, bytes]:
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
        raise InputError(
            "{file} is no Excel workbook: {cause}. Save it as CSV.",
            kind="bad_workbook",
            file=file.name,
            cause=str(error),
        ) from error
    return {
        name: sheet.to_csv(header=False, index=False).encode()
        for name, sheet in sheets.items()
        if len(sheet)
    }


def _parquet(file: File) -> pd.DataFrame:
    try:
        stored = parquet.ParquetFile(io.BytesIO(file.content))
        limits.require_within(file.name, stored.metadata.num_rows, limits.ROWS, "rows")
        groups = map(stored.metadata.row_group, range(stored.num_row_groups))
        size = sum(group.total_byte_size for group in groups)
        limits.require_within(file.name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
        return stored.read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            "{file} is no Parquet file: {cause}. Save it again.",
            kind="bad_parquet",
            file=file.name,
            cause=str(error),
        ) from error
