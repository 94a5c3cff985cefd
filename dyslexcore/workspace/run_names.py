"""A run's default name, and whether a name may be used."""

import dataclasses

from dyslexcore.errors import InputError
from dyslexcore.messages import Option
from dyslexcore.models.lookup import info_of
from dyslexcore.models.options import PLAIN_OPTIONS, Declaration
from dyslexcore.models.protocols import PAPER
from dyslexcore.models.sequences import MEASURE_SETS
from dyslexcore.models.settings import RunSettings
from dyslexcore.workspace import runs
from dyslexcore.workspace.names import (
    fitted_name,
    require_distinct,
    spelled_as_stored,
    suggest_name,
    tag,
)
from dyslexcore.workspace.runs import RunFolder

DIFFERENCES = {
    "protocol": "another protocol",
    "own_model": "another version of the model",
    "table_digest": "another table",
    "dataset_digest": "other dataset contents",
    "splits_digest": "other splits contents",
    "pretrain_digest": "other pretrain contents",
    "adjust": "other facts to adjust for",
    "hold_out": "another choice of what is held out",
    "folds_digest": "",  # follows from the others
}


def default_name(settings: RunSettings) -> str:
    """Return the name of a run that the user did not name."""
    name = spelled_as_stored(fitted_name(described_name(settings)), runs.names())
    folder = RunFolder(name)
    if not folder.exists():
        return _stored_under_older_name(settings) or name
    if folder.fault():
        return name
    if folder.settings().dataset != settings.dataset:  # two long names may start alike
        return fitted_name(f"{name}-{tag(settings.dataset)}")
    if folder.settings().protocol != settings.protocol:
        return fitted_name(f"{name}-{settings.protocol}")
    return name


def _stored_under_older_name(settings: RunSettings) -> str | None:
    """Find this very run among those whose names leave out the protocol."""
    for folder in runs.readable():
        if (
            folder.is_named_without_protocol()
            and not folder.fault()
            and folder.settings() == settings
        ):
            return folder.name
    return None


def described_name(settings: RunSettings) -> str:
    """Join the dataset, the model, and whatever else differs from the defaults."""
    choice, info = settings.measure_choice, info_of(settings)
    has_random_folds = settings.splits_digest is None and settings.hold_out is None
    is_adjusted_by_name = bool(settings.adjust) and settings.adjust_choice == "named"
    has_usual_measures = choice == info.usual_measures(settings.protocol) or not settings.measures
    parts = [
        (settings.dataset[:30].rstrip(". "), True),
        (suggest_name(settings.model)[:30], True),
        (PAPER, settings.protocol == PAPER and info.learns),
        ("features", settings.table_digest is not None and info.learns),
        ("by-" + suggest_name("-".join(settings.adjust))[:30], is_adjusted_by_name),
        ("unadjusted", settings.adjust_choice == "off"),
        (settings.stimulus, settings.stimulus != "none"),
        ("pretrained", settings.pretrain is not None),
        (suggest_name(settings.target or "")[:30], settings.target is not None),
        (_measures_part(settings), not has_usual_measures and settings.table_digest is None),
        ("trials", settings.unit == "trial"),
        (f"x{settings.repeats}", settings.repeats > 1),
        ("fullsearch" if settings.search == PAPER else settings.search, settings.search != "none"),
        (f"{settings.candidates}", settings.candidates not in (None, info.candidates)),
        ("splits", settings.splits_digest is not None),
        ("holdout-" + suggest_name(settings.hold_out or "")[:30], bool(settings.hold_out)),
        (f"{settings.folds}folds", has_random_folds and settings.folds != 10),
    ]
    parts += [
        (_plain_part(PLAIN_OPTIONS[name], value), True)
        for name, value in settings.plain_options().items()
        if value != PLAIN_OPTIONS[name].default
    ]
    return "-".join(part for part, shown in parts if shown)


def _plain_part(option: Declaration, value: object) -> str:
    if option.in_name:
        return option.in_name(value)
    return option.name if value is True else suggest_name(f"{option.name}{value}")


def _measures_part(settings: RunSettings) -> str:
    """Name a set of measures, or count them. In a name, `paper` would mean the protocol."""
    choice = settings.measure_choice
    if choice in MEASURE_SETS and choice != PAPER:
        return choice
    return f"{len(settings.measures)}measures"


def require_free(name: str, settings: RunSettings) -> None:
    """Refuse a name that already stands for a run with other settings."""
    require_distinct("run", name, runs.names())
    if not (folder := RunFolder(name)).exists():
        return
    stored = vars(folder.settings())
    changes = [
        DIFFERENCES.get(key, f"{key} {stored[key]}")
        for key in (field.name for field in dataclasses.fields(settings) if field.compare)
        if stored[key] != getattr(settings, key)
    ]
    if changes:
        raise InputError(
            "Run '{run}' exists with {changes}. Choose another {name}, or use {replace} to "
            "discard it.",
            kind="run_exists",
            run=name,
            changes="; ".join(filter(None, changes)) or "other folds",
            name=Option("name"),
            replace=Option("replace"),
        )
