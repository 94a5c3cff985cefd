"""The storage of a run that touches no workspace."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.evaluation.results import FoldModels, Outcome, Run, RunStorage, new_record
from dyslexcore.execution.arrays import Arrays
from dyslexcore.messages import Note
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.evaluation.planning import Plan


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

    def finish(self, outcome: Outcome, models: FoldModels) -> None:
        self._outcome, self._models = outcome, models
        self._record["finished"] = datetime.now(UTC).isoformat(timespec="milliseconds")

    def open(self) -> Run:
        return self._outcome.as_run(self, self._notes)

    def settings(self) -> RunSettings:
        return self._settings

    def record(self) -> dict[str, Any]:
        return self._record

    def dataset(self) -> Dataset:
        return self._dataset.copy()

    def pretraining(self) -> Dataset | None:
        return self._pretraining

    def models(self) -> FoldModels:
        return self._models

    def has_table(self, name: str) -> bool:
        return name in self._tables

    def table(self, name: str) -> pd.DataFrame:
        return self._tables[name].copy(deep=False)

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        self._tables[name] = table.copy(deep=False)

    def save(self, name: str, arrays: Arrays) -> None:
        """Nothing is kept."""
