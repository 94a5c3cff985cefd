"""What is written about a dataset: its source, notes and accounts, and notes on its subjects.

They are filed under the dataset's id. Two datasets may share a snapshot, and a name may pass
to another dataset.
"""

import dataclasses
import hashlib
import uuid
from pathlib import Path
from typing import Any

from dyslexcore.dataset.dataset import Dataset, study_of
from dyslexcore.dataset.history import Account
from dyslexcore.messages import Note
from dyslexcore.workspace import snapshots
from dyslexcore.workspace.changes import Change, changing, settle
from dyslexcore.workspace.files import home, read_json, write_json


def new_id(copied_from: str = "") -> str:
    """A copy's id starts as its source's does, so that a withdrawal finds all of a study."""
    return f"{study_of(copied_from) or uuid.uuid4().hex[:12]}-{uuid.uuid4().hex[:12]}"


def folder_of(dataset_id: str) -> Path:
    settle()
    return home() / "histories" / dataset_id


def path_of(dataset_id: str, digest: str) -> Path:
    return folder_of(dataset_id) / f"{digest}.json"


def changed(dataset_id: str, digest: str) -> int:
    """For caches: a history can change while its snapshot does not."""
    return path.stat().st_mtime_ns if (path := path_of(dataset_id, digest)).exists() else 0


def write(change: Change, dataset: Dataset) -> None:
    history = {
        "source": dataset.source,
        "notes": [note.to_json() for note in dataset.notes],
        "accounts": list(map(vars, dataset.accounts)),
    }
    write_json(change.new(path_of(dataset.id, dataset.digest)), history)


def read(dataset_id: str, digest: str) -> dict[str, Any]:
    """Return the history of one version of a dataset. Format 1 kept it in the snapshot."""
    path, older = path_of(dataset_id, digest), snapshots.describe(digest)
    return older if "notes" in older and not path.exists() else read_json(path, ["source", "notes"])


def with_history(snapshot: Dataset, dataset_id: str) -> Dataset:
    history = read(dataset_id, snapshot.digest)
    return dataclasses.replace(
        snapshot,
        id=dataset_id,
        source=history["source"],
        notes=tuple(map(Note.from_json, history["notes"])),
        accounts=tuple(map(Account.from_json, history.get("accounts", ()))),
    )


def subject_note(dataset_id: str, subject: str) -> str:
    path = subject_note_path(dataset_id, subject)
    return read_json(path, ["text"])["text"] if path.is_file() else ""


def save_subject_note(dataset_id: str, subject: str, text: str) -> None:
    with changing() as change:
        path = change.new(subject_note_path(dataset_id, subject))
        write_json(path, {"subject": subject, "text": text})


def subject_note_path(dataset_id: str, subject: str) -> Path:
    stem = hashlib.sha256(subject.encode()).hexdigest()[:20]
    return folder_of(dataset_id) / "notes" / f"{stem}.json"
