"""Every option of a run, declared once.

A declaration becomes a keyword of `evaluate` and `table`, a flag, and a control of the Train page.
To add an option, declare it in `PlainOptions`, and read it from the run's settings.
Imports nothing heavy.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, get_args

from dyslexcore.errors import InputError, require_choice
from dyslexcore.messages import Option
from dyslexcore.models.protocols import DEFAULT_MODEL, PAPER, PROTOCOLS, RECOMMENDED
from dyslexcore.models.registry import MODELS

DEVICES = ("cpu", "cuda")


@dataclass(frozen=True)
class About:
    """How an option is shown and checked.

    Attributes:
        label: Of its control, and its name in the dashboard's messages. Empty if it has none.
        help: For the docstrings, the command line and the control's tooltip.
        metavar: Stands for the value in the command line's help.
        choices: The only values allowed, besides the default.
        limits: The least and the greatest value allowed.
        in_name: Words a plain option's value for a run's name. By default as in `seed3`.
    """

    label: str
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    in_name: Callable[[Any], str] | None = None


@dataclass(frozen=True, kw_only=True)
class PlainOptions:
    """Options that are stored as they are given, and that end a run's name unless at their default.

    A default is None, False or 0, and means what older runs did. Any other would change the digest
    by which a publication finds its runs.
    """

    sensitivity: Annotated[
        float | None,
        About(
            "Share of dyslexia to find",
            "The share of dyslexia to find. It sets the threshold within each training set.",
            in_name=lambda share: f"sens{100 * share:g}",
        ),
    ] = None
    specificity: Annotated[
        float | None,
        About(
            "Share of controls to clear",
            "Or the share of controls to clear. Without either, the threshold is 0.5.",
            in_name=lambda share: f"spec{100 * share:g}",
        ),
    ] = None
    seed: Annotated[
        int, About("Seed", "Fixes the folds and the training.", limits=(0, 2**32 - 1))
    ] = 0

    def plain_options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(PlainOptions)}


@dataclass(frozen=True, kw_only=True)
class RunOptions(PlainOptions):
    """The options that decide a result. Planning settles these against the dataset and model."""

    model: Annotated[
        Any,
        About(
            "Models",
            f"One of {', '.join(MODELS)}; a scikit-learn estimator or a `Method`, as an object or "
            "as `PACKAGE.MODULE:NAME`; or a table with `subject` and either `score` or your own "
            "features.",
        ),
    ] = DEFAULT_MODEL
    protocol: Annotated[
        str | None,
        About(
            "Protocol",
            "`recommended`, or `paper` for that of Haller et al. (2022). By default `recommended`; "
            "a search, pre-training and Table 1 follow the paper's.",
            choices=PROTOCOLS,
        ),
    ] = None
    measures: Annotated[
        str | Sequence[str] | None,
        About(
            "Measures",
            "`reading`, `paper`, `all`, `portable`, or their names. By default `reading`; under "
            "the paper's protocol, the model's own.",
            "SET|A,B",
        ),
    ] = None
    feature_table: Annotated[
        Any,
        About(
            "",
            "Your own features for each subject or sentence, for an estimator to read.",
            "FILE",
        ),
    ] = None
    search: Annotated[
        str,
        About(
            "Settings",
            "How the model's settings are tuned: `none`, `quick` or `paper`.",
            choices=("none", "quick", "paper"),
        ),
    ] = "none"
    candidates: Annotated[
        int | None,
        About("Candidates", "How many a random search draws. By default 50 LSTMs or 100 CNNs."),
    ] = None
    folds: Annotated[
        int | None,
        About("Folds", "By default ten, or the size of the smaller group if that is less."),
    ] = None
    splits: Annotated[
        Any,
        About(
            "Your own folds", "A table of `fold, subject, role`, and optionally `trial`.", "FILE"
        ),
    ] = None
    hold_out: Annotated[
        str | None,
        About(
            "Test on one at a time of",
            "A fact such as school. In place of random folds, each of its values is scored by a "
            "model that was trained on the others.",
            "FACT",
        ),
    ] = None
    unit: Annotated[
        str,
        About(
            "One score for each",
            "What one score is for: a `sentence` or a `trial`.",
            choices=("sentence", "trial"),
        ),
    ] = "sentence"
    repeats: Annotated[
        int, About("Repeats, each with new folds", "How often to cross-validate.", limits=(1, 100))
    ] = 1
    target: Annotated[
        str | None,
        About(
            "Predict a number instead",
            "A numeric fact about subjects to predict, in place of the label.",
            "FACT",
        ),
    ] = None
    adjust: Annotated[
        str | Sequence[str] | None,
        About(
            "Compare with controls of the same",
            "Gaze is judged against training controls who share these facts, since an older child "
            "with dyslexia can read like a younger control. Choose grade, age or school, and not a "
            "test score that the diagnosis rests on. By default grade, or else children's age, "
            "where it varies; `none` turns that off. The paper's protocol adjusts only for facts "
            "that are named.",
            "FACT,...|none",
        ),
    ] = None
    stimulus: Annotated[
        str,
        About(
            "Stimulus",
            "What the networks know about the words, besides how they were read: `none`, "
            "`bert-pca`, `bert-meandiff`, `linguistic`, or `bert` unreduced.",
        ),
    ] = "none"
    bert: Annotated[
        str | None, About("BERT", "A BERT model. By default by the dataset's language.", "NAME|DIR")
    ] = None
    language_model: Annotated[
        str | None,
        About("Causal model for surprisal", "A causal language model, for surprisal.", "NAME|DIR"),
    ] = None
    spacy_model: Annotated[
        str | None, About("spaCy pipeline", "The name or folder of a spaCy pipeline.", "NAME|DIR")
    ] = None
    subtlex: Annotated[
        str | Path | None,
        About("SUBTLEX-CH folder", "The folder of SUBTLEX-CH, in place of wordfreq.", "DIR"),
    ] = None
    features: Annotated[
        Mapping[str, str] | None,
        About(
            "Own columns",
            "For a linguistic feature, the dataset's column that holds it.",
            "FEATURE=COLUMN",
        ),
    ] = None
    without: Annotated[
        str | Sequence[str],
        About(
            "Leave out",
            "Linguistic features to leave out: `surprisal`, `word_frequency`, "
            "`character_frequency`, `syntax`, or its parts `part_of_speech`, `dependency` and "
            "`head_distance`.",
            "A,B",
        ),
    ] = ()
    pretrain: Annotated[
        Any,
        About(
            "First learn to read on",
            "A dataset of other subjects, on which a network first learns to read. Part of the "
            "paper's protocol.",
            "NAME",
        ),
    ] = None

    def __post_init__(self) -> None:
        self._check_threshold()
        for option in fields(self):
            OPTIONS[option.name].check(getattr(self, option.name))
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

    name: Annotated[
        str | None,
        About("Run name", "By default the dataset, the model and any unusual settings.", "RUN"),
    ] = None
    replace: Annotated[
        bool, About("Replace runs of the same name", "Discard a stored run of the same name.")
    ] = False
    jobs: Annotated[
        int | None,
        About("Number of processes", "How many processes. By default one a core, up to 8."),
    ] = None
    device: Annotated[
        str, About("Device", "`cpu` or `cuda`, for the paper's networks.", choices=DEVICES)
    ] = "cpu"
    scheduler: Annotated[str | None, About("", "The address of a Dask cluster.", "ADDRESS")] = None


@dataclass(frozen=True)
class Declaration:
    """One field of the classes above, as the front ends read it."""

    name: str
    default: Any
    annotation: Any
    about: About

    @property
    def value_type(self) -> type:
        """Return what a user types: a `bool`, an `int`, a `float`, or else a `str`."""
        allowed = get_args(self.annotation) or (self.annotation,)
        return next((kind for kind in (bool, int, float) if kind in allowed), str)

    def check(self, value: Any) -> None:
        if value is None and self.default is None:
            return
        if self.about.choices:
            require_choice(self.name, value, self.about.choices)
        if (limits := self.about.limits) and not limits[0] <= value <= limits[1]:
            raise InputError(
                "{option} must be from {least} to {most}.",
                kind="out_of_range",
                option=Option(self.name),
                least=limits[0],
                most=limits[1],
            )


def _declarations(group: Any) -> dict[str, Declaration]:
    return {
        option.name: Declaration(option.name, option.default, *get_args(option.type))
        for option in fields(group)
    }


PLAIN_OPTIONS = _declarations(PlainOptions)
WORK_OPTIONS = _declarations(WorkOptions)
# The model comes first in help, and not the plain options that `RunOptions` inherits.
OPTIONS = {
    name: option for name, option in _declarations(RunOptions).items() if name not in PLAIN_OPTIONS
}
OPTIONS |= PLAIN_OPTIONS | WORK_OPTIONS
