"""Datasets. A name points at a snapshot that never changes, so a run keeps its data."""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import Any

import pandas as pd

from dyslexcore.data.account import Account
from dyslexcore.data.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.messages import Note, listing
from dyslexcore.store.workspace import home, named_folder, now, read_json, write_json, write_table

TABLES = ("words", "subjects", "fixations", "boxes")


def exists(name: str) -> bool:
    return (named_folder("dataset", name) / "dataset.json").is_file()


def names() -> list[str]:
    return sorted(path.parent.name for path in home().glob("datasets/*/dataset.json"))


def describe(name: str) -> dict[str, Any]:
    if not exists(name):
        stored = f"Stored are: {listing(names(), 20)}." if names() else "None is stored yet."
        raise InputError(
            "There is no dataset '{name}'. {stored} Add one with 'dyslexcore corpus' or 'import'.",
            kind="no_such_dataset",
            name=name,
            stored=stored,
        )
    return read_json(named_folder("dataset", name) / "dataset.json")


def save(name: str, dataset: Dataset) -> Dataset:
    named_folder("dataset", name)  # a bad name must store nothing
    digest = digest_of(dataset)
    folder = home() / "snapshots" / digest
    for table in TABLES:
        if (rows := getattr(dataset, table)) is not None:
            write_table(folder / f"{table}.parquet", rows)
    details: dict[str, Any] = {
        "units": dataset.units,
        "source": dataset.source,
        "notes": [note.to_json() for note in dataset.notes],
    }
    details["accounts"] = list(map(vars, dataset.accounts))
    details["strict_first_pass"] = dataset.strict_first_pass
    facts = {"language": dataset.language, "simulated": dataset.simulated}
    write_json(folder / "snapshot.json", details | facts)
    earlier = sorted(digests(name) - {digest}) if exists(name) else []
    pointer = {"digest": digest, "earlier": earlier, "stored": now()} | facts | dataset.counts()
    write_json(named_folder("dataset", name) / "dataset.json", pointer)
    return dataclasses.replace(dataset, name=name, digest=digest)


def load(name: str, digest: str | None = None) -> Dataset:
    """The dataset as it is now, or as it was when it had `digest`."""
    digest = digest or describe(name)["digest"]
    folder = home() / "snapshots" / digest
    details = read_json(folder / "snapshot.json")
    details["notes"] = tuple(map(Note.from_json, details["notes"]))
    details["accounts"] = tuple(map(Account.from_json, details.get("accounts", ())))
    paths = {table: folder / f"{table}.parquet" for table in TABLES}
    tables = {table: pd.read_parquet(path) for table, path in paths.items() if path.exists()}
    return Dataset(name=name, digest=digest, **details, **tables)


def digests(name: str) -> set[str]:
    """The snapshots that this name points at, or did."""
    pointer = describe(name)
    return {pointer["digest"], *pointer["earlier"]}


def subject_note(name: str, subject: str) -> str:
    path = _note_path(name, subject)
    return read_json(path)["text"] if path.is_file() else ""


def save_subject_note(name: str, subject: str, text: str) -> None:
    write_json(_note_path(name, subject), {"subject": subject, "text": text})


def _note_path(name: str, subject: str) -> Path:
    stem = hashlib.sha256(subject.encode()).hexdigest()[:20]
    return named_folder("dataset", name) / "notes" / f"{stem}.json"


def digest_of(dataset: Dataset) -> str:
    # Format 1 had no strict first pass, and its digests must stay.
    about = [dataset.units, dataset.language, dataset.simulated]
    digest = hashlib.sha256(json.dumps(about + ["strict"] * dataset.strict_first_pass).encode())
    for table in TABLES:
        if (rows := getattr(dataset, table)) is not None:
            digest.update(table_digest(rows).encode())
    return digest.hexdigest()[:20]


def is_part_of(stored: Dataset, new: Dataset) -> bool:
    """Whether they are the same, but for columns that an earlier release did not keep."""
    shared = {
        table: getattr(new, table).filter(list(rows))
        for table in TABLES
        if (rows := getattr(stored, table)) is not None and getattr(new, table) is not None
    }
    return digest_of(dataclasses.replace(new, **shared)) == stored.digest


def table_digest(table: pd.DataFrame) -> str:
    rows = pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes()
    return hashlib.sha256(json.dumps(list(table)).encode() + rows).hexdigest()[:20]
