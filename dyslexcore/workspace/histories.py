"""What is written about a dataset: its source, notes and history, and notes on its subjects.

They are filed under the dataset's id, because a name may pass to another dataset, and two datasets
may share a snapshot (the stored tables of one version). A version is known by its hash, `digest`.
"""

import hashlib
from pathlib import Path
from typing import Any

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.history import step_to_json
from dyslexcore.workspace import migrations, snapshots
from dyslexcore.workspace.files import home, read_json, write_json
from dyslexcore.workspace.transactions import Change, changing, settle


def folder_of(dataset_id: str) -> Path:
    settle()
    return home() / "histories" / dataset_id


def path_of(dataset_id: str, digest: str) -> Path:
    return folder_of(dataset_id) / f"{digest}.json"


def changed(dataset_id: str, digest: str) -> int:
    """Return when a history was last written, for caches: its snapshot may be unchanged."""
    return path.stat().st_mtime_ns if (path := path_of(dataset_id, digest)).exists() else 0


def write(change: Change, dataset: Dataset) -> None:
    record = {
        "source": dataset.source,
        "notes": [note.to_json() for note in dataset.notes],
        "history": list(map(step_to_json, dataset.history)),
    }
    write_json(change.new(path_of(dataset.id, dataset.digest)), record)


def read(dataset_id: str, digest: str) -> dict[str, Any]:
    """Return the record of one version of a dataset. Raises if it or its snapshot is damaged."""
    return migrations.read_history_record(path_of(dataset_id, digest), snapshots.describe(digest))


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
