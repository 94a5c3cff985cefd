"""A run's options: as they are asked for, and as they are settled and stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from dyslexcore.errors import InputError, require_choice
from dyslexcore.messages import Option
from dyslexcore.models.protocols import PAPER, PROTOCOLS, RECOMMENDED
from dyslexcore.models.registry import DEFAULT
from dyslexcore.models.tasks import Task, task_for

DEVICES = ("cpu", "cuda")
UNITS = ("sentence", "trial")
SEARCHES = ("none", "quick", "paper")
MOST_REPEATS = 100
PAIRS = {"pairs": True}  # marks the fields in which two runs must agree to be paired


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The keywords of `evaluate` that decide a result."""

    model: Any = DEFAULT
    protocol: str | None = None
    measures: str | Sequence[str] | None = None
    feature_table: Any = None
    search: str = "none"
    candidates: int | None = None
    folds: int | None = None
    splits: Any = None
    seed: int = 0
    unit: str = "sentence"
    repeats: int = 1
    target: str | None = None
    stimulus: str = "none"
    bert: str | None = None
    language_model: str | None = None
    spacy_model: str | None = None
    subtlex: str | Path | None = None
    features: Mapping[str, str] | None = None
    without: str | Sequence[str] = ()
    pretrain: str | None = None
    adjust: str | Sequence[str] | None = None
    hold_out: str | None = None
    sensitivity: float | None = None
    specificity: float | None = None

    def __post_init__(self) -> None:
        self._check_aim()
        require_choice("search", self.search, SEARCHES)
        self._check_protocol()
        require_choice("unit", self.unit, UNITS)
        _require_range("seed", self.seed, 0, 2**32 - 1)
        _require_range("repeats", self.repeats, 1, MOST_REPEATS)
        if self.candidates is not None and (self.candidates < 1 or self.search == "none"):
            raise InputError(
                "{candidates} must be 1 or more, and needs {search} or paper.",
                kind="candidates_without_search",
                candidates=Option("candidates"),
                search=Option("search", "quick"),
            )
        if self.repeats > 1 and self.splits is not None:
            raise InputError(
                "With {repeats}, each repeat draws its own folds: drop {splits}.",
                kind="repeats_with_splits",
                repeats=Option("repeats"),
                splits=Option("splits"),
            )
        if self.hold_out and (self.repeats > 1 or self.splits is not None):
            other = "repeats" if self.repeats > 1 else "splits"
            raise InputError(
                "With {hold_out}, the fact's values are the folds: drop {other}.",
                kind=f"hold_out_with_{other}",
                hold_out=Option("hold_out"),
                other=Option(other),
            )

    @property
    def settled_protocol(self) -> str:
        """The one that was asked for. Only the paper's has a search, or pre-training."""
        return self.protocol or (PAPER if self.search != "none" or self.pretrain else RECOMMENDED)

    def _check_protocol(self) -> None:
        require_choice("protocol", self.settled_protocol, PROTOCOLS)
        if self.protocol == RECOMMENDED and (self.search != "none" or self.pretrain):
            raise InputError(
                "{option} belongs to the paper's protocol. Drop it, or use {protocol}.",
                kind="option_not_for_protocol",
                option=Option("pretrain" if self.pretrain else "search"),
                protocol=Option("protocol", PAPER),
            )

    def _check_aim(self) -> None:
        aims = {name: getattr(self, name) for name in ("sensitivity", "specificity")}
        aims = {name: share for name, share in aims.items() if share is not None}
        for name, share in aims.items():
            if not 0 < share < 1:
                raise InputError(
                    "{option} is a share between 0 and 1, such as 0.9.",
                    kind="out_of_range",
                    option=Option(name),
                )
        if len(aims) + bool(self.target) > 1:
            raise InputError(
                "Use only one of {sensitivity}, {specificity} and {target}.",
                kind="two_aims",
                **{name: Option(name) for name in ("sensitivity", "specificity", "target")},
            )

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "RunOptions":
        return cls(**{option.name: arguments[option.name] for option in fields(cls)})

    def text_sources(self) -> dict[str, Any]:
        names = ("bert", "language_model", "spacy_model", "subtlex", "features", "without")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """Everything that decides a run's result. Where and how fast it runs is not among it.

    `folds_digest` stands for the subjects, their groups or numbers, and who is tested in which
    fold. `own_model` describes a model of the user's, and `table_digest` their table. The ids say
    whose run it is, and `adjust_choice` whether its facts were `named`, `usual` or turned `off`;
    neither bears on its result. Runs that were stored without a `protocol` followed the paper's.
    """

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
    protocol: str = PAPER
    stimulus: str = "none"
    sources: dict[str, str] = field(default_factory=dict)
    pretrain: str | None = None
    pretrain_digest: str | None = None
    unit: str = "sentence"
    repeats: int = field(default=1, metadata=PAIRS)
    target: str | None = field(default=None, metadata=PAIRS)
    folds_digest: str | None = field(default=None, metadata=PAIRS)
    own_model: dict[str, Any] | None = None
    table_digest: str | None = None
    adjust: tuple[str, ...] = ()
    hold_out: str | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    adjust_choice: str = field(default="named", compare=False)
    dataset_id: str = field(default="", compare=False)
    pretrain_id: str | None = field(default=None, compare=False)

    @property
    def task(self) -> Task:
        return task_for(self.target)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "RunSettings":
        own = cls(**stored)
        return replace(own, measures=tuple(own.measures), adjust=tuple(own.adjust))

    def shares_folds_with(self, other: "RunSettings") -> bool:
        """Whether their scores can be paired. Their recordings and measures may differ."""
        names = [setting.name for setting in fields(self) if setting.metadata == PAIRS]
        return all(getattr(self, name) == getattr(other, name) for name in names)

    def shares_data_with(self, other: "RunSettings") -> bool:
        same_data = (self.dataset_digest, self.unit) == (other.dataset_digest, other.unit)
        return same_data and self.shares_folds_with(other)


def _require_range(keyword: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InputError(
            "{option} must be from {least} to {most}.",
            kind="out_of_range",
            option=Option(keyword),
            least=least,
            most=most,
        )
