"""Check a request for a run, and settle everything that decides its result. Stores nothing."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.files import Source
from dyslexcore.errors import InputError, listing, require_choice
from dyslexcore.evaluation.records import RunSettings
from dyslexcore.evaluation.splits import draw_assignment, read_assignment
from dyslexcore.models.catalogue import MODELS, SEARCHES
from dyslexcore.models.sequences import Sequences, choose_measures
from dyslexcore.stimulus.sources import choose_sources
from dyslexcore.store import datasets
from dyslexcore.store.runs import RunFolder


@dataclass(frozen=True, eq=False)
class Plan:
    """`sequences` has no stimulus yet, since that may need a download."""

    settings: RunSettings
    sequences: Sequences
    assignment: pd.DataFrame


def plan(
    dataset_name: str,
    *,
    model: str,
    measures: str | Sequence[str] = "paper",
    search: str = "none",
    candidates: int | None = None,
    folds: int = 10,
    splits: Source | None = None,
    seed: int = 0,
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
    dataset = datasets.load(dataset_name)
    measures = measures if isinstance(measures, str) else ",".join(measures)
    sequences = Sequences.of(dataset, choose_measures(dataset, measures, model))
    if splits is None:
        assignment = draw_assignment(sequences, folds, seed)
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
        folds=assignment["fold"].nunique(),
        splits_digest=None if splits is None else datasets.table_digest(assignment),
        seed=seed,
        simulated=dataset.simulated,
        stimulus=stimulus,
        sources=choose_sources(dataset, stimulus, **source_options),
        pretrain=pretrain,
        pretrain_digest=pretrain and _pretraining_digest(dataset, pretrain, sequences.measures),
    )
    return Plan(settings, sequences, assignment)


def default_name(settings: RunSettings) -> str:
    """The dataset, the model, and whatever else differs from the defaults."""
    choice, usual_candidates = settings.measure_choice, (None, MODELS[settings.model].candidates)
    parts = [
        (settings.dataset[:30].rstrip(". "), True),
        (settings.model, True),
        (settings.stimulus, settings.stimulus != "none"),
        ("pretrained", settings.pretrain is not None),
        ("all" if choice == "all" else f"{len(settings.measures)}measures", choice != "paper"),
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

    def recordings(data: Dataset) -> pd.Series:
        """A fingerprint of each subject, which a new id does not change."""
        rows = pd.util.hash_pandas_object(data.words[list(measures)], index=False)
        return rows.groupby(data.words["subject"]).sum()

    ours, theirs = recordings(dataset), recordings(source)
    same_id = ours.index.str.casefold().isin(theirs.index.str.casefold())
    if len(shared := ours.index[same_id | ours.isin(theirs)]):
        raise InputError(
            f"'{name}' shares subjects with '{dataset.name}', by id or by identical recordings: "
            f"{listing(shared)}. Pre-training would see test subjects. Remove them from '{name}', "
            "or give them other ids if they are other people."
        )
    return source.digest
