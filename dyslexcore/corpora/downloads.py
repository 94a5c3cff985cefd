"""Fetch the public corpora from their authors."""

import hashlib
import json
from pathlib import Path, PurePosixPath

import pooch

from dyslexcore.errors import InputError
from dyslexcore.importing.files import opened_zip
from dyslexcore.messages import Option, listing
from dyslexcore.progress import Progress, Reporter
from dyslexcore.resources import DATA

ADDRESSES = {
    "copco": "https://github.com/norahollenstein/copco-processing/archive/"
    "c70649617c93ddffd24caa1dc123d890ee7e4d75.zip",
    "etdd70": "https://zenodo.org/api/records/13332134",
}
NOT_NEEDED = ("image", "stimuli", "readme")


def download(name: str, folder: Path, report: Reporter) -> Path:
    """Returns the folder with the corpus's files. What was fetched before is not fetched again."""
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
    """GitHub's archives are not stable byte for byte, so each file within is checked instead."""
    checksums = dict(
        line.split()[::-1] for line in (DATA / "copco.sha256").read_text().splitlines()
    )
    files = folder / "files"
    wanted = {
        name: checksum
        for name, checksum in checksums.items()
        if not (files / name).is_file() or pooch.file_hash(str(files / name)) != checksum
    }
    if not wanted:
        return files
    files.mkdir(parents=True, exist_ok=True)
    path = _fetch(ADDRESSES["copco"], None, folder / "copco.zip", report)
    try:
        with opened_zip("The download", path) as archive:
            for entry in archive.infolist():
                if (name := PurePosixPath(entry.filename).name) in wanted:
                    content = archive.read(entry)
                    if hashlib.sha256(content).hexdigest() == wanted[name]:
                        (files / name).write_bytes(content)
                        del wanted[name]
    finally:
        path.unlink()
    if wanted:
        raise ValueError(f"missing, or with another checksum: {listing(wanted, 3)}")
    return files


def _etdd70(folder: Path, report: Reporter) -> Path:
    """Zenodo's record lists each file with its checksum."""
    path = _fetch(ADDRESSES["etdd70"], None, folder / "record.json", report)
    try:
        record = json.loads(path.read_bytes())
    finally:
        path.unlink()
    for entry in record["files"]:
        name = PurePosixPath(entry["key"].replace("\\", "/")).name
        if not any(word in name.lower() for word in NOT_NEEDED):
            _fetch(
                f"{ADDRESSES['etdd70']}/files/{name}/content",
                entry["checksum"],
                folder / name,
                report,
            )
    return folder


def _fetch(address: str, checksum: str | None, path: Path, report: Reporter) -> Path:
    downloader = pooch.HTTPDownloader(progressbar=_Bar(path.name, report), chunk_size=2**18)
    return Path(pooch.retrieve(address, checksum, path.name, path.parent, downloader=downloader))


class _Bar:
    """The progress bar that pooch expects, passing on to a reporter."""

    def __init__(self, name: str, report: Reporter) -> None:
        self.name, self.report, self.total, self.done = name, report, 0, 0

    def update(self, count: int) -> None:
        self.done += count
        share = min(self.done / self.total, 1) if self.total else 0
        self.report(Progress(f"Downloading {self.name}: {self.done / 1e6:.0f} MB", share))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """Nothing is held open."""
