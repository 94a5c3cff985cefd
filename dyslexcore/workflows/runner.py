"""Carry out an evaluation, and store it as it goes."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.revisions import by_trial
from dyslexcore.errors import require_choice
from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.results import Run, RunSettings
from dyslexcore.execution.cluster import open_cluster
from dyslexcore.execution.work import Work
from dyslexcore.execution.workers import open_workers
from dyslexcore.models.catalogue import DEVICES
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import Reporter, silently
from dyslexcore.stimulus.features import bert_stimulus, linguistic_features, linguistic_stimulus
from dyslexcore.store import datasets
from dyslexcore.store.cache import TextCache
from dyslexcore.store.runs import RunFolder
from dyslexcore.timing import estimate_seconds
from dyslexcore.workflows.planning import Plan, build_sequences, require_free
from dyslexcore.workflows.word_coverage import coverage_tables


@dataclass(frozen=True)
class Machine:
    """Where the work runs."""

    jobs: int | None = None
    device: str = "cpu"
    scheduler: str | None = None

    def __post_init__(self) -> None:
        require_choice("device", self.device, DEVICES)
        if self.device != "cpu" and not self.scheduler:
            from dyslexcore.models.networks.trainer import require_device

            require_device(self.device)


def evaluate(plan: Plan, name: str, machine: Machine, replace: bool, report: Reporter) -> Run:
    folder, settings = RunFolder(name), plan.settings
    with folder.claimed():
        resuming = folder.exists() and not replace
        if resuming:
            require_free(name, settings)
            if folder.record()["finished"]:
                return folder.open()
        # Whatever can fail for want of a model or a cluster comes before anything is replaced.
        sequences, tables = with_stimulus(plan, folder if resuming else None, report)
        source = pretraining_source(settings)
        estimate = estimate_seconds(settings, sequences, machine.jobs)
        with working(folder, sequences, machine, report, estimate) as work:
            if not resuming:
                tables |= coverage_tables(settings, dataset_of(settings))
                folder.begin(settings, {"folds": plan.assignment} | tables)
            folds = plan.folds()
            outcome, models = cross_validate(
                settings, sequences, folds, work, machine.device, source
            )
        auc = outcome.metrics.query("metric == 'auc'").set_index("level")["pooled"]
        folder.finish(outcome, models, {"pooled_auc": auc.to_dict()})
    return folder.open()


def resume(name: str, progress: Reporter = silently) -> Run:
    """Go on from the stored settings, folds and data, whatever has changed since."""
    return evaluate(stored_plan(RunFolder(name)), name, Machine(), False, progress)


def pretraining_source(settings: RunSettings) -> Sequences | None:
    if not settings.pretrain:
        return None
    return Sequences.of(
        datasets.load(settings.pretrain, settings.pretrain_digest), settings.measures
    )


def dataset_of(settings: RunSettings) -> Dataset:
    """The data as the run saw it."""
    dataset = datasets.load(settings.dataset, settings.dataset_digest)
    return by_trial(dataset) if settings.unit == "trial" else dataset


def stored_plan(folder: RunFolder) -> Plan:
    return plan_of(folder.settings(), folder.table("folds"))


def plan_of(run: RunSettings, assignment: pd.DataFrame) -> Plan:
    keep_lost = run.unit == "trial" and run.splits_digest is not None
    sequences = build_sequences(dataset_of(run), run.model, run.measures, keep_lost, run.target)
    return Plan(run, sequences, assignment)


def with_stimulus(
    plan: Plan, stored: RunFolder | None, report: Reporter
) -> tuple[Sequences, dict[str, pd.DataFrame]]:
    """The sequences with their text's features, and the tables that the run keeps of those."""
    settings, tables = plan.settings, {}
    if settings.stimulus == "none":
        return plan.sequences, {}
    dataset = dataset_of(settings)
    if settings.stimulus != "linguistic":
        stimulus = bert_stimulus(dataset, settings.stimulus, settings.sources, TextCache(), report)
    else:
        tables["text_features"] = (
            stored.table("text_features")
            if stored
            else linguistic_features(dataset, settings.sources, TextCache(), report)
        )
        stimulus = linguistic_stimulus(dataset, tables["text_features"])
    return dataclasses.replace(plan.sequences, stimulus=stimulus), tables


@contextmanager
def working(
    folder: RunFolder,
    sequences: Sequences,
    machine: Machine,
    report: Reporter,
    estimate: float | None = None,
) -> Iterator[Work]:
    if machine.scheduler:
        opening = open_cluster(sequences, machine.scheduler)
    else:
        opening = open_workers(sequences, machine.jobs)
    with opening as workers:
        yield Work(workers, folder, report, estimate)
