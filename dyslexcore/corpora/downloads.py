"""Fetch the public corpora from their authors."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pooch
import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from dyslexcore.errors import InputError
from dyslexcore.importing.tables.files import opened_zip
from dyslexcore.messages import Option, listing
from dyslexcore.progress import Progress, Reporter
from dyslexcore.resources import DATA
from dyslexcore.version import __version__

ADDRESSES = {
    "copco": "https://github.com/norahollenstein/copco-processing/archive/"
    "c70649617c93ddffd24caa1dc123d890ee7e4d75.zip",
    "etdd70": "https://zenodo.org/api/records/13332134",
}
NOT_NEEDED = ("image", "stimuli", "readme")
# GitHub packs an archive as it sends it, and then gives no length. Our files alone pack to 22 MB.
COPCO_SIZE = "over 20 MB"
RETRY = Retry(
    total=5,
    connect=1,  # being offline should be said at once
    status_forcelist=[429, *range(500, 600)],
    backoff_factor=1,
    retry_after_max=300,
    raise_on_status=False,
)


def download(name: str, folder: Path, report: Reporter) -> Path:
    """Return the folder with the corpus's files. What was fetched before is not fetched again."""
    pooch.get_logger().setLevel("WARNING")
    try:
        return (_copco if name == "copco" else _etdd70)(folder, report)
    except InputError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            "{name} could not be downloaded from {address} ({cause}). Try again, or fetch it "
            "yourself and give its folder with {folder_option}.",
            kind="download_failed",
            name=name,
            address=ADDRESSES[name],
            cause=str(error)[:200],
            folder_option=Option("folder"),
        ) from error


def _copco(folder: Path, report: Reporter) -> Path:
    """Fetch CopCo. GitHub's archives vary byte for byte, so each file within is checked."""
    checksums = dict(
        line.split()[::-1] for line in (DATA / "copco.sha256").read_text().splitlines()
    )
    files = folder / "files"
    wanted = {
        name: checksum
        for name, checksum in checksums.items()
        if not _is_present(files / name, f"sha256:{checksum}")
    }
    if not wanted:
        return files
    files.mkdir(parents=True, exist_ok=True)
    path = folder / "copco.zip"
    _fetch(ADDRESSES["copco"], None, path, _Meter("CopCo", report, guess=COPCO_SIZE))
    try:
        with opened_zip("The download", path) as archive:
            for entry in archive.infolist():
                if (name := PurePosixPath(entry.filename).name) in wanted:
                    content = archive.read(entry)
                    if hashlib.sha256(content).hexdigest() == wanted[name]:
                        _write_whole(files / name, content)
                        del wanted[name]
    finally:
        path.unlink()
    if wanted:
        raise ValueError(f"missing, or with another checksum: {listing(wanted, 3)}")
    return files


def _etdd70(folder: Path, report: Reporter) -> Path:
    """Fetch ETDD70, by Zenodo's list of its files with their sizes and checksums."""
    with _response(ADDRESSES["etdd70"]) as response:
        record = json.loads(response.content)
    wanted = {}
    for entry in record["files"]:
        name = PurePosixPath(entry["key"].replace("\\", "/")).name
        needed = not any(word in name.lower() for word in NOT_NEEDED)
        if needed and not _is_present(folder / name, entry["checksum"]):
            wanted[name] = entry
    meter = _Meter("ETDD70", report, sum(entry.get("size", 0) for entry in wanted.values()))
    for name, entry in wanted.items():
        address = f"{ADDRESSES['etdd70']}/files/{name}/content"
        _fetch(address, entry["checksum"], folder / name, meter)
    return folder


@dataclass
class _Meter:
    """Reports how much of a corpus has come, and of how much."""

    title: str
    report: Reporter
    total: int = 0
    guess: str = "an unknown size"
    done: int = 0

    def passing(self, response: requests.Response) -> Iterator[bytes]:
        self.total = self.total or int(response.headers.get("Content-Length", 0))
        if not self.done:
            self._show()
        for chunk in response.iter_content(2**18):
            self.done += len(chunk)
            self._show()
            yield chunk

    def _show(self) -> None:
        size = f"{self.total / 1e6:,.1f} MB" if self.total else self.guess
        share = min(self.done / self.total, 1) if self.total else 0
        self.report(Progress(f"Downloading {self.title}: {self.done / 1e6:,.1f} of {size}", share))


@contextmanager
def _response(address: str) -> Iterator[requests.Response]:
    with requests.Session() as session:
        session.headers["User-Agent"] = f"dyslexcore/{__version__}"
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=RETRY))
        with session.get(address, stream=True, timeout=60) as response:
            response.raise_for_status()
            yield response


def _fetch(address: str, checksum: str | None, path: Path, meter: _Meter) -> None:
    """Download a file. It gets its name only once it is whole and has the checksum."""

    def downloader(address: str, partial: str, _: object) -> None:
        with _response(address) as response:
            _write_flushed(Path(partial), meter.passing(response))

    pooch.retrieve(address, checksum, path.name, path.parent, downloader=downloader)


def _is_present(path: Path, checksum: str) -> bool:
    algorithm, _, digest = checksum.partition(":")
    return path.is_file() and pooch.file_hash(str(path), algorithm) == digest


def _write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        _write_flushed(partial, [content])
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _write_flushed(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
