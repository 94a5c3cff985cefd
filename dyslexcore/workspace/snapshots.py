"""Store and load snapshots: the tables of one version of a dataset, under their hash (digest).

A snapshot never changes, so a run keeps its data when the dataset is revised.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from dyslexcore.dataset.dataset import TABLES, Dataset, digest_of
from dyslexcore.workspace import migrations
from dyslexcore.workspace.files import (
    fault_of,
    home,
    read_table,
    require_whole_tables,
    write_json,
    write_table,
)
from dyslexcore.workspace.transactions import Change, settle

PROPERTIES = ("units", "language", "simulated", "strict_first_pass", "textless")


def folder_of(digest: str) -> Path:
    settle()
    return home() / "snapshots" / digest


def add(change: Change, dataset: Dataset) -> str:
    """Store the tables, unless a sound snapshot has them already, and return their digest."""
    digest = digest_of(dataset)
    if not change.brings(folder_of(digest)) and fault_of(load, digest):
        change.remove(folder_of(digest))
        staged = change.new(folder_of(digest))
        tables = [table for table in TABLES if getattr(dataset, table) is not None]
        for table in tables:
            write_table(staged / f"{table}.parquet", getattr(dataset, table))
        properties = {name: getattr(dataset, name) for name in PROPERTIES}
        write_json(staged / "snapshot.json", properties | {"tables": tables})
    return digest


def describe(digest: str) -> dict[str, Any]:
    """Return a snapshot's record. Raises if a table is missing or cut short."""
    folder = folder_of(digest)
    about = migrations.read_snapshot_record(folder / "snapshot.json")
    require_whole_tables(folder, about["tables"])
    return about


def load(digest: str) -> Dataset:
    about, folder = describe(digest), folder_of(digest)
    parts: dict[str, Any] = {name: about[name] for name in PROPERTIES}
    for table in about["tables"]:
        state = (path := folder / f"{table}.parquet").stat()
        parts[table] = _read_once(path, state.st_mtime_ns, state.st_size)
    return Dataset(digest=digest, **parts).copy()


@lru_cache(maxsize=2 * len(TABLES))
def _read_once(path: Path, changed: int, size: int) -> pd.DataFrame:
    """Read a table for all runs to share. `changed` and `size` only renew the cache's entry."""
    return read_table(path)
