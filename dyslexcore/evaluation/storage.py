"""Where a run keeps its data, its fold models, and the tables that are computed about it.

That is memory, or a folder of the workspace. Code that works on a run need not know which.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.execution.arrays import Arrays
from dyslexcore.messages import Note
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.options import RunSettings
from dyslexcore.version import __version__

if TYPE_CHECKING:
    from dyslexcore.evaluation.planning import Plan
    from dyslexcore.evaluation.results import Outcome, Run
    from dyslexcore.stimulus.features import Cache

LIBRARIES = ("numpy", "pandas", "scikit-learn", "torch")


class RunStorage(ABC):
    """The parts of one run. It also holds the checkpoints of that run's work."""

    name: str
    text_cache: "Cache"

    @abstractmethod
    def begin(self, plan: "Plan", tables: dict[str, pd.DataFrame], notes: list[Note]) -> None:
        """Start the run afresh, with the tables that are known before training."""

    @abstractmethod
    def finish(self, outcome: "Outcome", models: dict[int, FoldModel]) -> None: ...

    @abstractmethod
    def open(self) -> "Run":
        """Return the finished run."""

    @abstractmethod
    def settings(self) -> RunSettings: ...

    @abstractmethod
    def record(self) -> dict[str, Any]:
        """Return when it was `started` and `finished`, its model's `revision`, and `versions`."""

    @abstractmethod
    def dataset(self) -> Dataset:
        """Return the data as it was when the run was trained."""

    @abstractmethod
    def pretraining(self) -> Dataset | None: ...

    @abstractmethod
    def models(self) -> dict[int, FoldModel]:
        """Return each fold's model, by the fold's number."""

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def table(self, name: str) -> pd.DataFrame: ...

    @abstractmethod
    def add_table(self, name: str, table: pd.DataFrame) -> None: ...

    def neighbours(self) -> Sequence["RunStorage"]:
        """Return the finished runs that are kept in the same place, this one among them."""
        return [self]

    def claimed(self) -> AbstractContextManager[None]:
        """Keep other processes from working on this run meanwhile."""
        return nullcontext()

    def load(self, name: str) -> Arrays | None:
        """Return a unit of work that an interrupted attempt finished."""
        return None

    @abstractmethod
    def save(self, name: str, arrays: Arrays) -> None: ...

    def code_changes(self, revision: int) -> list[str]:
        """Return how today's code, with the model's `revision`, differs from what began the run."""
        record = self.record()
        then = {"model revision": record.get("revision", 1), **record["versions"]}
        today = {"model revision": revision} | {name: version(name) for name in LIBRARIES}
        return [f"{key} {then[key]}, now {now}" for key, now in today.items() if then[key] != now]


def new_record(plan: "Plan") -> dict[str, Any]:
    """Return the record of a run that starts now."""
    return {
        "started": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "finished": None,
        "revision": plan.method.info.revision,
        "versions": {"dyslexcore": __version__} | {name: version(name) for name in LIBRARIES},
    }


class TextCacheInMemory:
    """What language models made of each passage, for as long as this object lives."""

    def __init__(self) -> None:
        self._shelves: dict[str, Arrays] = {}

    def load(self, shelf: str, keys: Collection[str]) -> Arrays:
        kept = self._shelves.get(shelf, {})
        return {key: kept[key] for key in keys if key in kept}

    def save(self, shelf: str, arrays: Arrays) -> None:
        self._shelves.setdefault(shelf, {}).update(arrays)


class InMemory(RunStorage):
    """A run that is not stored. It ends with the program, so it keeps no checkpoints."""

    def __init__(self, name: str) -> None:
        self.name, self.text_cache = name, TextCacheInMemory()

    def begin(self, plan: "Plan", tables: dict[str, pd.DataFrame], notes: list[Note]) -> None:
        self._settings, self._record = plan.settings, new_record(plan)
        self._dataset, self._pretraining = plan.dataset.copy(), plan.pretraining
        self._tables, self._notes = dict(tables), tuple(notes)

    def finish(self, outcome: "Outcome", models: dict[int, FoldModel]) -> None:
        self._outcome, self._models = outcome, models
        self._record["finished"] = datetime.now(UTC).isoformat(timespec="milliseconds")

    def open(self) -> "Run":
        return self._outcome.as_run(self, self._notes)

    def settings(self) -> RunSettings:
        return self._settings

    def record(self) -> dict[str, Any]:
        return self._record

    def dataset(self) -> Dataset:
        return self._dataset.copy()

    def pretraining(self) -> Dataset | None:
        return self._pretraining

    def models(self) -> dict[int, FoldModel]:
        return self._models

    def has_table(self, name: str) -> bool:
        return name in self._tables

    def table(self, name: str) -> pd.DataFrame:
        return self._tables[name].copy(deep=False)

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        self._tables[name] = table.copy(deep=False)

    def save(self, name: str, arrays: Arrays) -> None:
        """Nothing is kept."""
