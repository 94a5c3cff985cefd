"""The records of a cross-validation."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from dyslexcore.models.fitted import FoldModel


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """Everything that decides a run's result. Where and how fast it runs is not among it."""

    dataset: str
    dataset_digest: str
    model: str
    measure_choice: str
    measures: tuple[str, ...]
    search: str
    candidates: int | None
    folds: int
    splits_digest: str | None
    seed: int
    simulated: bool
    stimulus: str = "none"
    sources: dict[str, str] = field(default_factory=dict)
    pretrain: str | None = None
    pretrain_digest: str | None = None
    unit: str = "sentence"
    repeats: int = 1
    target: str | None = None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "RunSettings":
        return replace(cls(**stored), measures=tuple(stored["measures"]))

    def shares_folds_with(self, other: "RunSettings") -> bool:
        same = [
            "dataset_digest",
            "splits_digest",
            "repeats",
            "target",
            *([] if self.splits_digest else ["folds", "seed"]),
        ]
        return all(getattr(self, name) == getattr(other, name) for name in same)


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """`predictions` has a row for each scored sentence, `subjects` one for each scored subject."""

    predictions: pd.DataFrame = field(repr=False)
    subjects: pd.DataFrame = field(repr=False)
    metrics: pd.DataFrame = field(repr=False)
    fold_metrics: pd.DataFrame = field(repr=False)
    search: pd.DataFrame = field(repr=False)


@dataclass(frozen=True, kw_only=True, eq=False)
class Run(Outcome):
    """A finished cross-validation. `folds` is the assignment, in the format of `--splits`."""

    name: str
    settings: RunSettings
    folds: pd.DataFrame = field(repr=False)

    def scores(self, level: str) -> pd.DataFrame:
        return self.subjects if level == "subject" else self.predictions

    def fold_aucs(self, level: str) -> pd.Series:
        return self.fold_metrics.set_index(["level", "metric", "fold"])["value"].sort_index()[
            level, "auc"
        ]

    def pooled(self, metric: str, level: str = "subject") -> float:
        return float(self.metrics.set_index(["level", "metric"]).at[(level, metric), "pooled"])

    def pooled_auc(self, level: str = "subject") -> float:
        return self.pooled("auc", level)


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """A run's fold models as one ensemble. `training` describes the data behind them."""

    name: str
    settings: RunSettings
    training: dict[str, Any] = field(repr=False)
    members: list[FoldModel] = field(repr=False)


FoldModels = dict[int, FoldModel]
