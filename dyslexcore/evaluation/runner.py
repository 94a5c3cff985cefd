"""Carry out an evaluation, and store it as it goes."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import fact_notes, fact_table
from dyslexcore.errors import require_choice
from dyslexcore.evaluation.cross_validation import CrossValidation, cross_validate
from dyslexcore.evaluation.design_notes import design_notes
from dyslexcore.evaluation.metrics import metric_tables
from dyslexcore.evaluation.planning import Plan, as_seen, build_sequences, whole_dataset
from dyslexcore.evaluation.results import Outcome, Run
from dyslexcore.evaluation.word_coverage import coverage_tables
from dyslexcore.execution.cluster import open_cluster
from dyslexcore.execution.work import Work
from dyslexcore.execution.workers import open_workers
from dyslexcore.messages import Note
from dyslexcore.models.options import DEVICES, RunSettings
from dyslexcore.models.own_models import method_of
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import Progress, Reporter, silently
from dyslexcore.stimulus.features import bert_stimulus, linguistic_features, linguistic_stimulus
from dyslexcore.workspace import runs, snapshots, upkeep
from dyslexcore.workspace.cache import TextCache
from dyslexcore.workspace.names import require_distinct
from dyslexcore.workspace.run_names import require_free
from dyslexcore.workspace.runs import RunFolder

MADE_ELSEWHERE = Note(
    "these scores were made elsewhere. Whether their model never saw its test subjects cannot be "
    "checked here.",
    kind="scores_made_elsewhere",
    warning=True,
)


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
    folder, settings, info = RunFolder(name), plan.settings, plan.method.info
    notes = [] if info.learns else [MADE_ELSEWHERE]
    require_distinct("run", name, runs.names())
    with folder.claimed():
        resuming = folder.exists() and not replace
        if resuming:
            require_free(name, settings)
            upkeep.adopt(folder, settings.dataset_id)
            if folder.record()["finished"]:
                return folder.open()
            if changes := folder.code_changes(info.revision):
                notes.append(_started_again(changes))
                report(Progress(notes[-1], 0))
                resuming = False
        # Whatever can fail for want of a model or a cluster comes before anything is replaced.
        inputs, tables = complete_inputs(plan, folder if resuming else None, report)
        with working(folder, inputs, machine, report, plan.seconds(machine.jobs)) as work:
            if not resuming:
                tables |= coverage_tables(settings, info, dataset := dataset_of(settings))
                facts = fact_table(dataset, settings.adjust).loc[
                    plan.assignment["subject"].unique()
                ]
                notes += fact_notes(facts, dataset.subjects.set_index("subject")["label"])
                notes += design_notes(plan)
                folder.begin(settings, info.revision, {"folds": plan.assignment} | tables, notes)
            result = cross_validate(plan.method, settings, inputs, plan.folds(), work)
        outcome = outcome_of(result)
        auc = outcome.metrics.query("metric == 'auc'").set_index("level")["pooled"]
        folder.finish(outcome, result.models, {"pooled_auc": auc.to_dict()})
    return folder.open()


def outcome_of(result: CrossValidation) -> Outcome:
    metrics, by_fold = metric_tables({"subject": result.subjects, "sentence": result.predictions})
    return Outcome(
        predictions=result.predictions,
        subjects=result.subjects,
        metrics=metrics,
        fold_metrics=by_fold,
        search=result.search,
    )


def resume(name: str, progress: Reporter = silently, machine: Machine | None = None) -> Run:
    """Go on from the stored settings, folds and data, whatever has changed since."""
    return evaluate(stored_plan(RunFolder(name)), name, machine or Machine(), False, progress)


def dataset_of(settings: RunSettings) -> Dataset:
    """The data as the run saw it."""
    return as_seen(whole_dataset(settings), settings)


def stored_plan(folder: RunFolder) -> Plan:
    settings = folder.settings()
    fitted = next(iter(folder.models().values())) if folder.record()["finished"] else None
    table = folder.table("own_table") if settings.table_digest else None
    method = method_of(settings, fitted)
    sequences = build_sequences(method, dataset_of(settings), settings)
    return Plan(settings, method, sequences, folder.table("folds"), table)


def complete_inputs(
    plan: Plan, stored: RunFolder | None, report: Reporter
) -> tuple[Sequences, dict[str, pd.DataFrame]]:
    """The sequences with all else that the model reads, and the tables that the run keeps."""
    settings, tables = plan.settings, {} if plan.table is None else {"own_table": plan.table}
    inputs = dataclasses.replace(plan.sequences, table=plan.own_table())
    if settings.pretrain_digest:
        source = snapshots.load(settings.pretrain_digest)
        inputs = dataclasses.replace(inputs, pretraining=Sequences.of(source, settings.measures))
    if settings.stimulus == "none":
        return inputs, tables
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
    return dataclasses.replace(inputs, stimulus=stimulus), tables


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
        yield Work(workers, folder, report, estimate, machine.device)


def _started_again(changes: list[str]) -> Note:
    return Note(
        "The run was begun with other code ({changes}), so its finished parts were discarded and "
        "it started again.",
        kind="started_again",
        changes=changes,
    )
