"""Upgrade a workspace of format 1, which linked datasets, runs and notes on subjects by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from dyslexcore.errors import InputError
from dyslexcore.workspace import histories
from dyslexcore.workspace.changes import changing
from dyslexcore.workspace.files import home, read_json, write_json

POINTER = ("digest", "earlier")


def upgrade() -> None:
    """Gives every dataset an id. Snapshots and results stay as they are."""
    with changing() as change:
        holders: dict[tuple[str, str], str] = {}
        for path, pointer in _records("dataset", POINTER):
            name = pointer.get("name", path.parent.name)
            if "id" not in pointer:
                pointer |= {"id": histories.new_id(), "name": name}
                write_json(change.new(path), pointer)
                change.move(path.with_name("notes"), histories.folder_of(pointer["id"]) / "notes")
            for digest in (pointer["digest"], *pointer["earlier"]):
                holders[name, digest] = pointer["id"]
        deleted: dict[str, str] = defaultdict(histories.new_id)
        for path, record in _records("run", ["settings"]):
            if isinstance(settings := record["settings"], dict) and "dataset_id" not in settings:
                for role in ("dataset", "pretrain"):
                    key = (settings.get(role, ""), settings.get(f"{role}_digest", ""))
                    if all(key) and key not in holders:
                        holders[key] = deleted[key[0]]
                    settings[f"{role}_id"] = holders.get(key)
                write_json(change.new(path), record)
        for name, dataset_id in deleted.items():
            if not ((folder := home() / "datasets" / name) / "dataset.json").exists():
                change.move(folder / "notes", histories.folder_of(dataset_id) / "notes")


def _records(kind: str, needs: Iterable[str]) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in sorted(home().glob(f"{kind}s/*/{kind}.json")):
        try:
            record = read_json(path, needs)
        except InputError:
            continue  # it will show as damaged
        yield path, record
