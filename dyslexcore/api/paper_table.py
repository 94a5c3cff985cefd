"""Plan and run the nine rows of Table 1, or find those that are already stored."""

import dataclasses
from functools import partial

import pandas as pd

from dyslexcore.api.accepted_forms import plan_run
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.export import mark_simulated
from dyslexcore.errors import InputError
from dyslexcore.evaluation import planning, runner
from dyslexcore.evaluation.table_one import ROWS, assemble
from dyslexcore.messages import Option
from dyslexcore.models.lookup import built_in, info_of
from dyslexcore.models.options import RunOptions
from dyslexcore.models.protocols import PAPER, RECOMMENDED
from dyslexcore.models.settings import RunSettings
from dyslexcore.progress import Progress, Reporter
from dyslexcore.workspace import run_names, runs
from dyslexcore.workspace.names import fitted_name
from dyslexcore.workspace.training import train


def plan_rows(
    dataset: Dataset, prefix: str | None, options: RunOptions
) -> dict[str, planning.Plan]:
    """Return each row's plan, under its run's name."""
    if options.target:
        raise InputError(
            "Table 1 compares classifiers, so it takes no {target}.", target=Option("target")
        )
    if options.protocol == RECOMMENDED:
        raise InputError(
            "Table 1 follows the paper's protocol. Drop {protocol}.",
            kind="option_not_for_protocol",
            protocol=Option("protocol"),
        )
    plans = {}
    for model, stimulus in ROWS:
        pretrain = options.pretrain if "pretraining" in built_in(model, PAPER).info.reads else None
        row_options = dataclasses.replace(
            options, protocol=PAPER, model=model, stimulus=stimulus, pretrain=pretrain
        )
        plan = plan_run(dataset, row_options)
        row = model if stimulus == "none" else f"{model}-{stimulus}"
        name = fitted_name(f"{prefix}-{row}") if prefix else run_names.default_name(plan.settings)
        plans[name] = plan
    return plans


def run_rows(
    plans: dict[str, planning.Plan], machine: runner.Machine, replace: bool, report: Reporter
) -> pd.DataFrame:
    """Train the planned rows, and return the table."""
    # Learn of a taken name or a missing model now, not an hour in.
    for name, plan in reversed(plans.items()):
        if not replace:
            run_names.require_free(name, plan.settings)
        if replace or not runs.RunFolder(name).exists():
            runner.complete_inputs(plan, runs.RunFolder(name), report, is_begun=False)
    seconds = [plan.seconds(machine.jobs) for plan in plans.values()]

    def report_row(at: int, progress: Progress) -> None:
        done = (sum(seconds[:at]) + progress.done * seconds[at]) / sum(seconds)
        left = (progress.seconds_left or seconds[at]) + sum(seconds[at + 1 :])
        report(Progress(f"Row {at + 1} of {len(plans)}: {progress.stage}", done, left))

    finished = [
        train(plan, name, machine, replace, partial(report_row, at))
        for at, (name, plan) in enumerate(plans.items())
    ]
    return mark_simulated(assemble(finished), finished[0].settings.simulated)


def stored_rows(like: RunSettings) -> pd.DataFrame:
    """Return the fullest table that stored runs make; in a tie, that which `like` belongs to."""
    folders = sorted(runs.finished(), key=lambda folder: folder.record()["finished"])
    stored = {folder.name: folder.settings() for folder in folders}
    rows = {
        name: row
        for name, row in stored.items()
        if row.dataset_id == like.dataset_id
        and row.protocol == PAPER
        and (row.model, row.stimulus) in ROWS
        and not (row.own_model or row.target)
    }
    tables = (
        {(row.model, row.stimulus): name for name, row in rows.items() if _comparable(row, anchor)}
        for anchor in [like, *reversed(rows.values())]
    )
    table = assemble([runs.RunFolder(name).open() for name in max(tables, key=len).values()])
    return mark_simulated(table, like.simulated)


def _comparable(row: RunSettings, like: RunSettings) -> bool:
    """Return whether two runs may stand in one table."""
    same = ["measure_choice", "search", "seed", "adjust"]
    if info_of(row).candidates and info_of(like).candidates:
        same += ["candidates", "pretrain_digest"]
    elif row.pretrain or (row.candidates not in (None, info_of(row).candidates)):
        return False
    return row.shares_data_with(like) and all(getattr(row, n) == getattr(like, n) for n in same)
