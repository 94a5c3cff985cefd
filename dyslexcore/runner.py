"""Carry out an evaluation or an explanation, and store it as it goes."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from dyslexcore.attribution import held_out
from dyslexcore.data.files import Source
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation.cluster import open_cluster
from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.records import Run, RunSettings
from dyslexcore.evaluation.splits import build_folds, draw_assignment, read_assignment
from dyslexcore.evaluation.work import Work
from dyslexcore.evaluation.workers import open_workers
from dyslexcore.models.catalogue import DEVICES, MODELS, SEARCHES
from dyslexcore.models.sequences import Sequences, choose_measures
from dyslexcore.progress import Reporter
from dyslexcore.store import datasets
from dyslexcore.store.runs import RunFolder
from dyslexcore.timing import estimate_seconds


@dataclass(frozen=True, eq=False)
class Plan:
    """A request that has passed every check. Making one stores nothing."""

    settings: RunSettings
    sequences: Sequences
    assignment: pd.DataFrame


@dataclass(frozen=True)
class Machine:
    """Where the work runs."""

    jobs: int | None = None
    device: str = "cpu"
    scheduler: str | None = None

    def __post_init__(self) -> None:
        require_choice("device", self.device, DEVICES)
        if self.device != "cpu" and not self.scheduler:
            from dyslexcore.models.trainer import require_device

            require_device(self.device)


def plan(
    dataset_name: str,
    *,
    model: str,
    measures: str = "paper",
    search: str = "none",
    candidates: int | None = None,
    folds: int = 10,
    splits: Source | None = None,
    seed: int = 0,
) -> Plan:
    require_choice("model", model, MODELS)
    require_choice("search", search, SEARCHES)
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed must be from 0 to {2**32 - 1}.")
    if candidates is not None and (candidates < 1 or search == "none"):
        raise InputError("--candidates must be 1 or more, and needs --search quick or paper.")
    dataset = datasets.load(dataset_name)
    sequences = Sequences.of(dataset, choose_measures(dataset, measures, model))
    if splits is None:
        assignment = draw_assignment(sequences, folds, seed)
    else:
        assignment = read_assignment(splits, sequences, dataset.words)
    spec = MODELS[model]
    settings = RunSettings(
        dataset=dataset.name,
        dataset_digest=dataset.digest,
        model=model,
        measure_choice=measures,
        measures=sequences.measures,
        search=search if spec.space else "none",
        candidates=(candidates or spec.candidates)
        if spec.is_network and search != "none"
        else None,
        folds=assignment["fold"].nunique(),
        splits_digest=None if splits is None else datasets.table_digest(assignment),
        seed=seed,
        simulated=dataset.simulated,
    )
    return Plan(settings, sequences, assignment)


def default_name(settings: RunSettings) -> str:
    """The dataset, the model, and whatever else differs from the defaults."""
    choice = settings.measure_choice
    parts = {
        settings.dataset[:40]: True,
        settings.model: True,
        "all" if choice == "all" else f"{len(settings.measures)}measures": choice != "paper",
        settings.search: settings.search != "none",
        f"{settings.candidates}": settings.candidates
        not in (None, MODELS[settings.model].candidates),
        "splits": settings.splits_digest is not None,
        f"{settings.folds}folds": settings.splits_digest is None and settings.folds != 10,
        f"seed{settings.seed}": settings.seed != 0,
    }
    return "-".join(part for part, shown in parts.items() if shown)


def require_free(name: str, settings: RunSettings) -> None:
    """A name is free for a new run, or for the run that it already stands for."""
    folder = RunFolder(name)
    if not folder.exists():
        return
    stored, asked = dataclasses.asdict(folder.settings()), dataclasses.asdict(settings)
    changes = [
        f"other {key.removesuffix('_digest')} contents"
        if key.endswith("_digest")
        else f"{key} {was}"
        for key, was in stored.items()
        if was != asked[key]
    ]
    if changes:
        raise InputError(
            f"Run '{name}' exists with {'; '.join(changes)}. Choose another --name, or use "
            "--replace to discard it."
        )


def evaluate(
    plan: Plan, name: str, machine: Machine, replace: bool, progress: Reporter | None
) -> Run:
    folder = RunFolder(name)
    with folder.claimed():
        if not replace:
            require_free(name, plan.settings)
            if folder.exists() and folder.record()["finished"]:
                return folder.open()
        estimate = estimate_seconds(plan.settings, plan.sequences, machine.jobs)
        with _working(folder, plan.sequences, machine, progress, estimate) as work:
            if replace or not folder.exists():
                folder.begin(plan.settings, plan.assignment)
            drawn = plan.settings.splits_digest is None
            folds = build_folds(plan.sequences, plan.assignment, drawn=drawn)
            outcome, models = cross_validate(
                plan.settings, plan.sequences, folds, work, machine.device
            )
        auc = outcome.metrics.query("metric == 'auc'").set_index("level")["pooled"]
        folder.finish(outcome, models, {"pooled_auc": auc.to_dict()})
    return folder.open()


def resume(name: str, progress: Reporter | None = None) -> Run:
    """Go on from the stored settings, folds and data, whatever has changed since."""
    folder = RunFolder(name)
    settings = folder.settings()
    dataset = datasets.load(settings.dataset, settings.dataset_digest)
    stored = Plan(settings, Sequences.of(dataset, settings.measures), folder.table("folds"))
    return evaluate(stored, name, Machine(), False, progress)


def explain(
    name: str, subject: str | None, machine: Machine, progress: Reporter | None
) -> pd.DataFrame:
    folder = RunFolder(name)
    run = folder.open()
    spec = MODELS[run.settings.model]
    if spec.explains is None:
        raise InputError(
            f"Run '{name}' uses the model {run.settings.model}, which has no attributions. "
            "Train lstm or cnn for words, or svm for features."
        )
    if subject is not None:
        require_choice("subject", subject, list(run.subjects["subject"].unique()))
    if folder.has_table("attributions"):
        table = folder.table("attributions")
        return (
            table if subject is None else table[table["subject"] == subject].reset_index(drop=True)
        )

    dataset = datasets.load(run.settings.dataset, run.settings.dataset_digest)
    sequences = Sequences.of(dataset, run.settings.measures)
    chosen = held_out.held_out_sequences(run, sequences, subject)

    def compute(work: Work | None) -> pd.DataFrame:
        if spec.is_network:
            return held_out.explain_words(folder.models(), dataset, sequences, chosen, work)
        return held_out.explain_features(folder.models(), sequences, chosen)

    if subject is not None:
        return compute(None)
    with folder.claimed(), _working(folder, sequences, machine, progress) as work:
        folder.add_table("attributions", table := compute(work))
    return table


@contextmanager
def _working(
    folder: RunFolder,
    sequences: Sequences,
    machine: Machine,
    progress: Reporter | None,
    estimate: float | None = None,
) -> Iterator[Work]:
    if machine.scheduler:
        opening = open_cluster(sequences, machine.scheduler)
    else:
        opening = open_workers(sequences, machine.jobs)
    with opening as workers:
        yield Work(workers, folder, progress or (lambda state: None), estimate)
