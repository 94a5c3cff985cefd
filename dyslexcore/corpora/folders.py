"""Find a corpus's files by name, in any subfolder or zip archive."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from dyslexcore.errors import InputError
from dyslexcore.importing.eyelink.scanning import EYELINK_FILES
from dyslexcore.importing.tables.files import File, open_file, opened_zip
from dyslexcore.messages import Option


def find_files(folder: Path, pattern: str) -> Iterator[File]:
    """Each file whose name matches. Of several copies, the largest is the most complete."""
    if not folder.is_dir():
        raise InputError(
            "{folder} is not a folder. Give the corpus's folder with {folder_option}.",
            kind="not_a_folder",
            folder=str(folder),
            folder_option=Option("folder"),
        )
    copies: dict[str, list[tuple[int, Path, str]]] = {}
    for path in sorted(folder.rglob("*")):
        for member, size in _contents(path):
            name = PurePosixPath(member).name or path.name
            if fnmatch(name.lower(), pattern.lower()) and not name.startswith("."):
                copies.setdefault(name, []).append((size, path, member))
    if not copies:
        raise InputError(
            "{folder} has no file named {pattern}. Check the folder given to {folder_option}.",
            kind="corpus_file_missing",
            folder=str(folder),
            pattern=pattern,
            folder_option=Option("folder"),
        )
    for name in sorted(copies):
        _, path, member = max(copies[name])
        if member:
            with opened_zip(str(path), path, EYELINK_FILES) as archive:
                content = archive.read(member)
        # Both corpora are in UTF-8, and saying so saves the time of detecting it.
        yield File(name, content if member else open_file(path).content, "utf-8")


def _contents(path: Path) -> list[tuple[str, int]]:
    if not path.is_file():
        return []
    if path.suffix.lower() != ".zip":
        return [("", path.stat().st_size)]
    with opened_zip(str(path), path, EYELINK_FILES) as archive:
        return [(i.filename, i.file_size) for i in archive.infolist() if not i.is_dir()]
