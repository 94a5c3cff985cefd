"""A run against other runs on its folds, and against chance."""

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.evaluation.results import Run, RunSettings
from dyslexcore.execution.work import Unit
from dyslexcore.progress import Reporter, silently
from dyslexcore.statistics import permutation
from dyslexcore.store import runs
from dyslexcore.workflows import planning, runner

SPEED_MEASURES = ("total_duration", "gaze_duration")


def on_same_folds(settings: RunSettings) -> list[str]:
    folders = [
        folder for folder in map(runs.RunFolder, runs.names()) if folder.record()["finished"]
    ]
    return [folder.name for folder in folders if folder.settings().shares_folds_with(settings)]


def stored_speed_run(settings: RunSettings) -> str | None:
    for name in on_same_folds(settings):
        other = runs.RunFolder(name).settings()
        if (other.model, other.unit, other.measure_choice) == ("speed", settings.unit, "paper"):
            return name
    return None


def speed_run(run: Run, progress: Reporter = silently) -> Run | None:
    """Reading speed on the run's own data and folds, trained now if need be."""
    if name := stored_speed_run(run.settings):
        return runs.RunFolder(name).open()
    measures = [name for name in SPEED_MEASURES if name in runner.dataset_of(run.settings).measures]
    if not measures:
        return None
    shared = (
        "dataset",
        "dataset_digest",
        "folds",
        "splits_digest",
        "seed",
        "simulated",
        "unit",
        "repeats",
        "target",
    )
    settings = RunSettings(
        **{key: getattr(run.settings, key) for key in shared},
        model="speed",
        measure_choice="paper",
        measures=(measures[0],),
        search="none",
        candidates=None,
    )
    name = planning.default_name(settings)
    if runs.RunFolder(name).exists() and runs.RunFolder(name).settings() != settings:
        name = f"{name[:80]}-{settings.dataset_digest[:6]}{(settings.splits_digest or '')[:6]}"
    return runner.evaluate(
        runner.plan_of(settings, run.folds), name, runner.Machine(), False, progress
    )


def permutation_test(
    name: str, count: int, machine: runner.Machine, report: Reporter
) -> pd.DataFrame:
    """A row for each shuffle. Earlier ones are kept, so a larger `count` adds to them."""
    if count < 1:
        raise InputError("--permutations must be 1 or more.")
    folder = runs.RunFolder(name)
    run = folder.open()
    values = (
        folder.table("permutations")["value"].tolist() if folder.has_table("permutations") else []
    )
    if len(values) < count:
        plan = runner.stored_plan(folder)
        sequences, _ = runner.with_stimulus(plan, folder, report)
        arguments = (
            run.settings,
            [f for f in plan.folds() if f.repeat == 0],
            runner.pretraining_source(run.settings),
        )
        units = [
            Unit(f"shuffle-{number}", permutation.run_shuffled, (*arguments, number))
            for number in range(len(values), count)
        ]
        with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
            values += [
                result["value"][0] for result in work.run("Training on shuffled labels", 1, units)
            ]
            folder.add_table("permutations", pd.DataFrame({"value": values}))
    observed, values = permutation.statistic(run.subjects), values[:count]
    table = pd.DataFrame({"shuffle": range(count), "value": values})
    return table.assign(observed=observed, p=permutation.p_value(observed, np.array(values)))


def stored_permutations(name: str) -> pd.DataFrame | None:
    folder = runs.RunFolder(name)
    if not folder.has_table("permutations"):
        return None
    return permutation_test(name, len(folder.table("permutations")), runner.Machine(), silently)
