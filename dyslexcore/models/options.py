"""Every option of a run, declared once.

A declaration becomes a keyword of `evaluate` and `table`, a flag, and a control of the Train page.
To add an option, declare it in `PlainOptions`, and read it from the run's settings.
Imports nothing heavy.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_args

from dyslexcore.errors import InputError, require_choice
from dyslexcore.messages import Option
from dyslexcore.models.protocols import PAPER, PROTOCOLS, RECOMMENDED
from dyslexcore.models.registry import DEFAULT_MODEL, MODELS

DEVICES = ("cpu", "cuda")


@dataclass(frozen=True)
class Declaration:
    """One option, as the front ends show and check it.

    Attributes:
        label: Of its control, and its name in the dashboard's messages. Empty if it has none.
        help: For the docstrings, the command line and the control's tooltip.
        metavar: Stands for the value in the command line's help.
        choices: The only values allowed, besides the default.
        limits: The least and the greatest value allowed.
        in_name: Words a plain option's value for a run's name. By default as in `seed3`.
    """

    name: str
    annotation: Any
    default: Any
    label: str
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    in_name: Callable[[Any], str] | None = None

    @property
    def value_type(self) -> type:
        """Return what a user types: a `bool`, an `int`, a `float`, or else a `str`."""
        allowed = get_args(self.annotation) or (self.annotation,)
        return next((kind for kind in (bool, int, float) if kind in allowed), str)

    def check(self, value: Any) -> None:
        if value is None and self.default is None:
            return
        if self.choices:
            require_choice(self.name, value, self.choices)
        if (limits := self.limits) and not limits[0] <= value <= limits[1]:
            raise InputError(
                "{option} must be from {least} to {most}.",
                kind="out_of_range",
                option=Option(self.name),
                least=limits[0],
                most=limits[1],
            )


def option(default: Any, label: str, help: str, metavar: str | None = None, **more: Any) -> Any:
    """Declare a field as an option. The arguments are those of `Declaration`."""
    return field(
        default=default, metadata={"label": label, "help": help, "metavar": metavar} | more
    )


@dataclass(frozen=True, kw_only=True)
class PlainOptions:
    """Options that are stored as they are given, and that end a run's name unless at their default.

    A default is None, False or 0, and means what older runs did. Any other would change the digest
    by which a publication finds its runs.
    """

    sensitivity: float | None = option(
        None,
        "Share of dyslexia to find",
        "The share of dyslexia to find. It sets the threshold within each training set.",
        in_name=lambda share: f"sens{100 * share:g}",
    )
    specificity: float | None = option(
        None,
        "Share of controls to clear",
        "Or the share of controls to clear. Without either, the threshold is 0.5.",
        in_name=lambda share: f"spec{100 * share:g}",
    )
    seed: int = option(0, "Seed", "Fixes the folds and the training.", limits=(0, 2**32 - 1))

    def plain_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PLAIN_OPTIONS}


@dataclass(frozen=True, kw_only=True)
class RunOptions(PlainOptions):
    """The options that decide a result. Planning settles these against the dataset and model."""

    model: Any = option(
        DEFAULT_MODEL,
        "Models",
        f"One of {', '.join(MODELS)}; a scikit-learn estimator or a `Method`, as an object or "
        "as `PACKAGE.MODULE:NAME`; or a table with `subject` and either `score` or your own "
        "features.",
    )
    protocol: str | None = option(
        None,
        "Protocol",
        "`recommended`, or `paper` for that of Haller et al. (2022). By default `recommended`; "
        "a search, pre-training and Table 1 follow the paper's.",
        choices=PROTOCOLS,
    )
    measures: str | Sequence[str] | None = option(
        None,
        "Measures",
        "`reading`, `paper`, `all`, `portable`, or their names. By default `reading`; under "
        "the paper's protocol, the model's own.",
        "SET|A,B",
    )
    feature_table: Any = option(
        None,
        "",
        "Your own features for each subject or sentence, for an estimator to read.",
        "FILE",
    )
    search: str = option(
        "none",
        "Settings",
        "How the model's settings are tuned: `none`, `quick` or `paper`.",
        choices=("none", "quick", "paper"),
    )
    candidates: int | None = option(
        None, "Candidates", "How many a random search draws. By default 50 LSTMs or 100 CNNs."
    )
    folds: int | None = option(
        None, "Folds", "By default ten, or the size of the smaller group if that is less."
    )
    splits: Any = option(
        None, "Your own folds", "A table of `fold, subject, role`, and optionally `trial`.", "FILE"
    )
    hold_out: str | None = option(
        None,
        "Test on one at a time of",
        "A fact such as school. In place of random folds, each of its values is scored by a "
        "model that was trained on the others.",
        "FACT",
    )
    unit: str = option(
        "sentence",
        "One score for each",
        "What one score is for: a `sentence` or a `trial`.",
        choices=("sentence", "trial"),
    )
    repeats: int = option(
        1, "Repeats, each with new folds", "How often to cross-validate.", limits=(1, 100)
    )
    target: str | None = option(
        None,
        "Predict a number instead",
        "A numeric fact about subjects to predict, in place of the label.",
        "FACT",
    )
    adjust: str | Sequence[str] | None = option(
        None,
        "Compare with controls of the same",
        "Gaze is judged against training controls who share these facts, since an older child "
        "with dyslexia can read like a younger control. Choose grade, age or school, and not a "
        "test score that the diagnosis rests on. By default grade, or else children's age, "
        "where it varies; `none` turns that off. The paper's protocol adjusts only for facts "
        "that are named.",
        "FACT,...|none",
    )
    stimulus: str = option(
        "none",
        "Stimulus",
        "What the networks know about the words, besides how they were read: `none`, "
        "`bert-pca`, `bert-meandiff`, `linguistic`, or `bert` unreduced.",
    )
    bert: str | None = option(
        None, "BERT", "A BERT model. By default by the dataset's language.", "NAME|DIR"
    )
    language_model: str | None = option(
        None, "Causal model for surprisal", "A causal language model, for surprisal.", "NAME|DIR"
    )
    spacy_model: str | None = option(
        None, "spaCy pipeline", "The name or folder of a spaCy pipeline.", "NAME|DIR"
    )
    subtlex: str | Path | None = option(
        None, "SUBTLEX-CH folder", "The folder of SUBTLEX-CH, in place of wordfreq.", "DIR"
    )
    features: Mapping[str, str] | None = option(
        None,
        "Own columns",
        "For a linguistic feature, the dataset's column that holds it.",
        "FEATURE=COLUMN",
    )
    without: str | Sequence[str] = option(
        (),
        "Leave out",
        "Linguistic features to leave out: `surprisal`, `word_frequency`, "
        "`character_frequency`, `syntax`, or its parts `part_of_speech`, `dependency` and "
        "`head_distance`.",
        "A,B",
    )
    pretrain: Any = option(
        None,
        "First learn to read on",
        "A dataset of other subjects, on which a network first learns to read. Part of the "
        "paper's protocol.",
        "NAME",
    )

    def __post_init__(self) -> None:
        self._check_threshold()
        for name, value in vars(self).items():
            OPTIONS[name].check(value)
        if self.protocol == RECOMMENDED and (self.search != "none" or self.pretrain):
            raise InputError(
                "{option} belongs to the paper's protocol. Drop it, or use {protocol}.",
                kind="option_not_for_protocol",
                option=Option("pretrain" if self.pretrain else "search"),
                protocol=Option("protocol", PAPER),
            )
        if self.candidates is not None and (self.candidates < 1 or self.search == "none"):
            raise InputError(
                "{candidates} must be 1 or more, and needs {search} or paper.",
                candidates=Option("candidates"),
                search=Option("search", "quick"),
            )
        if self.repeats > 1 and self.splits is not None:
            raise InputError(
                "With {repeats}, each repeat draws its own folds: drop {splits}.",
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
        """Return the protocol that was asked for, or that a search or pre-training implies."""
        return self.protocol or (PAPER if self.search != "none" or self.pretrain else RECOMMENDED)

    def _check_threshold(self) -> None:
        aims = [name for name in ("sensitivity", "specificity") if getattr(self, name) is not None]
        for name in aims:
            if not 0 < getattr(self, name) < 1:
                raise InputError(
                    "{option} is a share between 0 and 1, such as 0.9.",
                    kind="out_of_range",
                    option=Option(name),
                )
        if len(aims) > 1 or (aims and self.target):
            raise InputError(
                "Use only one of {sensitivity}, {specificity} and {target}.",
                kind="two_aims",
                **{name: Option(name) for name in ("sensitivity", "specificity", "target")},
            )


@dataclass(frozen=True, kw_only=True)
class WorkOptions:
    """The options that do not bear on a result: the run's name, and where the work is done."""

    name: str | None = option(
        None, "Run name", "By default the dataset, the model and any unusual settings.", "RUN"
    )
    replace: bool = option(
        False, "Replace runs of the same name", "Discard a stored run of the same name."
    )
    jobs: int | None = option(
        None, "Number of processes", "How many processes. By default one a core, up to 8."
    )
    device: str = option(
        "cpu", "Device", "`cpu` or `cuda`, for the paper's networks.", choices=DEVICES
    )
    scheduler: str | None = option(None, "", "The address of a Dask cluster.", "ADDRESS")


def _declarations(group: Any) -> dict[str, Declaration]:
    return {
        each.name: Declaration(each.name, each.type, each.default, **each.metadata)
        for each in fields(group)
    }


PLAIN_OPTIONS = _declarations(PlainOptions)
WORK_OPTIONS = _declarations(WorkOptions)
# In the order of help, which starts with the model and not with the inherited plain options.
OPTIONS = {
    name: each for name, each in _declarations(RunOptions).items() if name not in PLAIN_OPTIONS
}
OPTIONS |= PLAIN_OPTIONS | WORK_OPTIONS
