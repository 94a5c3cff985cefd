"""Check a request for a run, and settle everything that decides its result. Stores nothing."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dyslexcore.data.dataset import Dataset, fingerprints
from dyslexcore.data.revisions import by_trial
from dyslexcore.errors import InputError, listing, require_choice
from dyslexcore.evaluation.results import RunSettings
from dyslexcore.evaluation.splits import Fold, build_folds, draw_assignment, read_assignment
from dyslexcore.importing.files import Source
from dyslexcore.models.catalogue import MODELS, SEARCHES, UNITS
from dyslexcore.models.sequences import MEASURE_SETS, Sequences, choose_measures
from dyslexcore.models.word_norms import word_traits
from dyslexcore.stimulus.sources import choose_sources
from dyslexcore.store import datasets
from dyslexcore.store.runs import RunFolder
from dyslexcore.store.workspace import suggest_name


@dataclass(frozen=True, eq=False)
class Plan:
    """`sequences` has no stimulus yet, since that may need a download."""

    settings: RunSettings
    sequences: Sequences
    assignment: pd.DataFrame

    def folds(self) -> list[Fold]:
        drawn, repeats = self.settings.splits_digest is None, self.settings.repeats
        return build_folds(self.sequences, self.assignment, drawn=drawn, repeats=repeats)


def plan(
    dataset_name: str,
    *,
    model: str,
    measures: str | Sequence[str] | None = None,
    search: str = "none",
    candidates: int | None = None,
    folds: int = 10,
    splits: Source | None = None,
    seed: int = 0,
    unit: str = "sentence",
    repeats: int = 1,
    target: str | None = None,
    stimulus: str = "none",
    pretrain: str | None = None,
    **source_options: Any,
) -> Plan:
    require_choice("model", model, MODELS)
    require_choice("search", search, SEARCHES)
    spec = MODELS[model]
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed must be from 0 to {2**32 - 1}.")
    if candidates is not None and (candidates < 1 or search == "none"):
        raise InputError("--candidates must be 1 or more, and needs --search quick or paper.")
    if not spec.is_network and (stimulus != "none" or pretrain):
        raise InputError(f"--stimulus and --pretrain are for lstm and cnn, not for {model}.")
    require_choice("unit", unit, UNITS)
    if not 1 <= repeats <= 100 or (repeats > 1 and splits is not None):
        raise InputError("--repeats must be from 1 to 100, and draws its own folds: drop --splits.")
    if target and not spec.regresses:
        raise InputError(f"--target is for the models additive and speed, not for {model}.")
    dataset = datasets.load(dataset_name)
    measures = measures or spec.measures
    measures = measures if isinstance(measures, str) else ",".join(measures)
    view = by_trial(dataset) if unit == "trial" else dataset
    chosen = choose_measures(dataset, measures, model)
    sequences = build_sequences(view, model, chosen, unit == "trial" and splits is not None, target)
    if splits is None:
        assignment = draw_assignment(sequences, folds, seed, repeats)
    else:
        assignment = read_assignment(splits, sequences, dataset.words)
    searches_network = spec.is_network and search != "none"
    settings = RunSettings(
        dataset=dataset.name,
        dataset_digest=dataset.digest,
        model=model,
        measure_choice=measures,
        measures=sequences.measures,
        search=search if spec.space else "none",
        candidates=(candidates or spec.candidates) if searches_network else None,
        folds=assignment["fold"].nunique() // repeats,
        unit=unit,
        repeats=repeats,
        target=target or None,
        splits_digest=None if splits is None else datasets.table_digest(assignment),
        seed=seed,
        simulated=dataset.simulated,
        stimulus=stimulus,
        sources=choose_sources(dataset, stimulus, **source_options),
        pretrain=pretrain,
        pretrain_digest=pretrain and _pretraining_digest(dataset, pretrain, sequences.measures),
    )
    return Plan(settings, sequences, assignment)


def build_sequences(
    dataset: Dataset,
    model: str,
    measures: Sequence[str],
    keep_lost: bool = False,
    target: str | None = None,
) -> Sequences:
    sequences = Sequences.of(dataset, measures, keep_lost)
    if model == "additive":
        sequences = dataclasses.replace(sequences, traits=word_traits(dataset))
    if not target:
        return sequences
    numeric = [name for name in dataset.facts if dataset.subjects[name].dtype.kind in "fi"]
    if not numeric:
        raise InputError(f"'{dataset.name}' has no numeric facts. Import them with --subjects.")
    require_choice("numeric fact", target, numeric)
    values = dataset.subjects.set_index("subject")[target]
    if values.nunique() < 2:
        raise InputError(
            f"'{target}' is the same for all subjects, so there is nothing to predict."
        )
    return dataclasses.replace(
        sequences, targets=sequences.keys["subject"].map(values).to_numpy(float)
    )


def default_name(settings: RunSettings) -> str:
    """The dataset, the model, and whatever else differs from the defaults."""
    choice, usual_candidates = settings.measure_choice, (None, MODELS[settings.model].candidates)
    parts = [
        (settings.dataset[:30].rstrip(". "), True),
        (settings.model, True),
        (settings.stimulus, settings.stimulus != "none"),
        ("pretrained", settings.pretrain is not None),
        (suggest_name(settings.target or "")[:30], settings.target is not None),
        (
            choice if choice in MEASURE_SETS else f"{len(settings.measures)}measures",
            choice != MODELS[settings.model].measures,
        ),
        ("trials", settings.unit == "trial"),
        (f"x{settings.repeats}", settings.repeats > 1),
        (settings.search, settings.search != "none"),
        (f"{settings.candidates}", settings.candidates not in usual_candidates),
        ("splits", settings.splits_digest is not None),
        (f"{settings.folds}folds", settings.splits_digest is None and settings.folds != 10),
        (f"seed{settings.seed}", settings.seed != 0),
    ]
    return "-".join(part for part, shown in parts if shown)


def require_free(name: str, settings: RunSettings) -> None:
    """A name is free for a new run, or for the run that it already stands for."""
    folder = RunFolder(name)
    if not folder.exists():
        return
    stored, asked = dataclasses.asdict(folder.settings()), dataclasses.asdict(settings)
    changes = [
        f"other {key.removesuffix('_digest')} contents" if "digest" in key else f"{key} {was}"
        for key, was in stored.items()
        if was != asked[key]
    ]
    if changes:
        raise InputError(
            f"Run '{name}' exists with {'; '.join(changes)}. Choose another --name, or use "
            "--replace to discard it."
        )


def _pretraining_digest(dataset: Dataset, name: str, measures: Sequence[str]) -> str:
    source = datasets.load(name)
    if lacking := [measure for measure in measures if measure not in source.measures]:
        raise InputError(
            f"'{name}' lacks {listing(lacking)}. Pre-train on another dataset, or leave those "
            "out with --measures."
        )

    ours, theirs = (fingerprints(data.words, measures) for data in (dataset, source))
    same_id = ours.index.str.casefold().isin(theirs.index.str.casefold())
    if len(shared := ours.index[same_id | ours.isin(theirs)]):
        raise InputError(
            f"'{name}' shares subjects with '{dataset.name}', by id or by identical recordings: "
            f"{listing(shared)}. Pre-training would see test subjects. Remove them from '{name}', "
            "or give them other ids if they are other people."
        )
    return source.digest
