"""Runs: their settings, folds, finished units, results and models."""

import dataclasses
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout
from safetensors.numpy import load

from dyslexcore.errors import InputError
from dyslexcore.evaluation.pairing import folds_digest
from dyslexcore.evaluation.results import FoldModels, Outcome, Run
from dyslexcore.execution.arrays import Arrays, under_prefix, with_prefix
from dyslexcore.messages import Note, listing
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.options import RunSettings
from dyslexcore.store import datasets, workspace
from dyslexcore.store.workspace import read_json, write_arrays, write_json, write_table
from dyslexcore.version import __version__

OUTCOME_TABLES = [field.name for field in dataclasses.fields(Outcome)]
LIBRARIES = ("numpy", "pandas", "scikit-learn", "torch")


def names() -> list[str]:
    return sorted(path.parent.name for path in workspace.home().glob("runs/*/run.json"))


class RunFolder:
    """One run on disk. It also serves as the checkpoints of that run's work."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.path = workspace.named_folder("run", name)
        self._lock = workspace.home() / "locks" / f"{name}.lock"

    def exists(self) -> bool:
        return (self.path / "run.json").is_file()

    def record(self) -> dict[str, Any]:
        if not self.exists():
            stored = f"Stored are: {listing(names(), 20)}." if names() else "None is stored yet."
            raise InputError(
                "There is no run '{name}'. {stored}",
                kind="no_such_run",
                name=self.name,
                stored=stored,
            )
        return read_json(self.path / "run.json")

    def settings(self) -> RunSettings:
        settings = RunSettings.from_json((record := self.record())["settings"])
        if settings.folds_digest:
            return settings
        about = (settings.dataset_digest, settings.target, record["started"])
        return dataclasses.replace(settings, folds_digest=_old_folds_digest(self.path, *about))

    def code_changes(self, revision: int) -> list[str]:
        """How the code that began this run differs from today's."""
        record = self.record()
        then = {"model revision": record.get("revision", 1), **record["versions"]}
        now = {"model revision": revision} | {name: version(name) for name in LIBRARIES}
        return [f"{name} {then[name]}, now {own}" for name, own in now.items() if then[name] != own]

    def status(self) -> str:
        """The system frees the lock of a dead process, so no run stays `running` by mistake."""
        if self.record()["finished"]:
            return "complete"
        with suppress(Timeout), FileLock(self._lock, timeout=0.1):
            return "interrupted"
        return "running"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        try:
            held = FileLock(self._lock).acquire(timeout=3)
        except Timeout as error:
            raise InputError(
                "Run '{name}' is being worked on by another process. Wait for it to end, "
                "or use another name.",
                kind="run_busy",
                name=self.name,
            ) from error
        with held:
            yield

    def begin(
        self,
        settings: RunSettings,
        revision: int,
        tables: dict[str, pd.DataFrame],
        notes: list[Note],
    ) -> None:
        (self.path / "run.json").unlink(missing_ok=True)
        if self.path.exists():
            shutil.rmtree(self.path)
        for name, table in tables.items():
            self.add_table(name, table)
        record = {
            "settings": dataclasses.asdict(settings),
            "started": workspace.now(),
            "finished": None,
            "notes": [note.to_json() for note in notes],
            "revision": revision,
            "versions": {"dyslexcore": __version__} | {name: version(name) for name in LIBRARIES},
        }
        write_json(self.path / "run.json", record)

    def finish(self, outcome: Outcome, models: FoldModels, summary: dict[str, Any]) -> None:
        for table in OUTCOME_TABLES:
            write_table(self.path / f"{table}.parquet", getattr(outcome, table))
        weights: Arrays = {}
        for fold, model in models.items():
            weights |= with_prefix(fold, model.weights)
        write_arrays(self.path / "models.safetensors", weights)
        settings = {fold: model.settings for fold, model in models.items()}
        done = {"finished": workspace.now(), "fold_settings": settings}
        write_json(self.path / "run.json", self.record() | done | summary)
        self._forget_units()

    def open(self) -> Run:
        if (status := self.status()) != "complete":
            advice = "Wait for it." if status == "running" else "Start it again to resume it."
            raise InputError(
                "Run '{name}' is {status}. " + advice,
                kind="run_unfinished",
                name=self.name,
                status=status,
            )
        tables = {name: self.table(name) for name in (*OUTCOME_TABLES, "folds")}
        notes = tuple(map(Note.from_json, self.record().get("notes", ())))
        return Run(name=self.name, settings=self.settings(), notes=notes, **tables)

    def models(self) -> FoldModels:
        run, weights = self.settings(), load((self.path / "models.safetensors").read_bytes())
        return {
            int(fold): FoldModel(settings, under_prefix(fold, weights), bool(run.target))
            for fold, settings in self.record()["fold_settings"].items()
        }

    def has_table(self, name: str) -> bool:
        return (self.path / f"{name}.parquet").is_file()

    def table(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.path / f"{name}.parquet")

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        write_table(self.path / f"{name}.parquet", table)
        self._forget_units()

    def load(self, name: str) -> Arrays | None:
        path = self.path / "units" / f"{name}.safetensors"
        return load(path.read_bytes()) if path.is_file() else None

    def save(self, name: str, arrays: Arrays) -> None:
        write_arrays(self.path / "units" / f"{name}.safetensors", arrays)

    def _forget_units(self) -> None:
        shutil.rmtree(self.path / "units", ignore_errors=True)


@lru_cache(maxsize=1024)
def _old_folds_digest(path: Path, snapshot: str, target: str | None, started: str) -> str:
    """Formats 1 and 2 did not store it. `started` tells a run from a later one of its name."""
    subjects = datasets.load("", snapshot).subjects
    return folds_digest(pd.read_parquet(path / "folds.parquet"), subjects, target)
