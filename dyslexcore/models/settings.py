"""What a run stores of how it was made."""

from dataclasses import dataclass, field, replace
from typing import Any

from dyslexcore.models.options import PlainOptions
from dyslexcore.models.tasks import Task, task_for


@dataclass(frozen=True, kw_only=True)
class _Planned:
    """What planning works out, in the order in which reports list it. Plain options follow."""

    dataset: str
    dataset_digest: str
    model: str
    measure_choice: str
    measures: tuple[str, ...]
    search: str
    candidates: int | None
    folds: int
    splits_digest: str | None
    seed: int  # a plain option, which is listed here
    simulated: bool
    protocol: str
    stimulus: str = "none"
    sources: dict[str, str] = field(default_factory=dict)
    pretrain: str | None = None
    pretrain_digest: str | None = None
    unit: str = "sentence"
    repeats: int = 1
    target: str | None = None
    folds_digest: str | None = None
    own_model: dict[str, Any] | None = None
    table_digest: str | None = None
    adjust: tuple[str, ...] = ()
    hold_out: str | None = None


@dataclass(frozen=True, kw_only=True)
class RunSettings(PlainOptions, _Planned):
    """Everything that decides a run's result. Where and how fast it runs is not among it.

    `folds_digest` stands for the subjects, their groups or numbers, and who is tested in which
    fold. `own_model` describes a model of the user's, and `table_digest` their table. The ids say
    whose run it is, and `adjust_choice` whether its facts were `named`, `usual` or turned `off`;
    neither bears on its result.
    """

    adjust_choice: str = field(default="named", compare=False)
    dataset_id: str = field(default="", compare=False)
    pretrain_id: str | None = field(default=None, compare=False)

    @property
    def task(self) -> Task:
        return task_for(self.target)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "RunSettings":
        settings = cls(**stored)
        return replace(settings, measures=tuple(settings.measures), adjust=tuple(settings.adjust))

    def shares_folds_with(self, other: "RunSettings") -> bool:
        """Return whether two runs' scores can be paired. Recordings and measures may differ."""
        names = ("repeats", "target", "folds_digest")
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def shares_data_with(self, other: "RunSettings") -> bool:
        same_data = (self.dataset_digest, self.unit) == (other.dataset_digest, other.unit)
        return same_data and self.shares_folds_with(other)
