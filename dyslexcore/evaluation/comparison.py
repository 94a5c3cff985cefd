"""A run against other runs on its folds."""

import dataclasses
from contextlib import suppress
from itertools import takewhile

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.planning import Plan, build_sequences
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.execution.in_process import work_here
from dyslexcore.models.adjustment import with_adjustment
from dyslexcore.models.method import Method
from dyslexcore.models.options import RunSettings
from dyslexcore.models.registry import BASELINE, WITHOUT_GAZE, built_in
from dyslexcore.progress import Reporter, silently
from dyslexcore.workspace import runs
from dyslexcore.workspace.run_names import default_name

DATA_AND_FOLDS = (
    *("dataset", "dataset_id", "dataset_digest", "simulated", "unit", "target", "adjust"),
    *("folds", "folds_digest", "splits_digest", "seed", "repeats", "hold_out"),
    *("protocol", "adjust_choice"),
)


def on_same_folds(settings: RunSettings) -> list[str]:
    return [run.name for run in runs.finished() if run.settings().shares_folds_with(settings)]


def one_of_each_model(first: str, names: list[str]) -> list[str]:
    """`first`, and a run of each other model that is no simple rival."""
    by_model = {runs.RunFolder(first).settings().model: first}
    for name in names:
        if (model := runs.RunFolder(name).settings().model) not in (BASELINE, WITHOUT_GAZE):
            by_model.setdefault(model, name)
    return list(by_model.values())


def rivals_of(settings: RunSettings, dataset: Dataset) -> list[str]:
    """The simpler models that a run must beat, simplest first."""
    return [WITHOUT_GAZE] * bool(settings.adjust) + [BASELINE] * bool(speed_measures(dataset))


def models_below(settings: RunSettings, dataset: Dataset) -> list[str]:
    """A rival's own ladder ends with itself."""
    return list(takewhile(settings.model.__ne__, rivals_of(settings, dataset)))


def rivals_below(run: Run, dataset: Dataset) -> list[Run]:
    """Stores nothing: they are quick enough to fit here if they are not stored."""
    return [
        runs.RunFolder(name).open()
        if (name := stored_rival(run.settings, model))
        else _fitted_here(run, _rival_plan(run, built_in(model), dataset))
        for model in models_below(run.settings, dataset)
        if not has_one_group(run)
    ]


def stored_rival(settings: RunSettings, model: str = BASELINE) -> str | None:
    """With the same protocol, facts and data: cleaning changes reading times."""
    measures = built_in(model).info.usual_measures(settings.protocol)
    usual = (model, None, measures, settings.adjust)
    for name in on_same_folds(settings):
        other = runs.RunFolder(name).settings()
        is_usual = (other.model, other.own_model, other.measure_choice, other.adjust) == usual
        if is_usual and other.protocol == settings.protocol and other.shares_data_with(settings):
            return name
    return None


def speed_measures(dataset: Dataset) -> tuple[str, ...]:
    """Empty where the dataset has no reading time."""
    method = built_in(BASELINE)
    with suppress(InputError):
        return method.choose_measures(dataset, method.info.measures)
    return ()


def rival_runs(run: Run, progress: Reporter = silently, jobs: int | None = None) -> list[Run]:
    """On the run's own data and folds, trained now if need be."""
    dataset = runner.dataset_of(run.settings)
    return [
        runs.RunFolder(name).open()
        if (name := stored_rival(run.settings, model))
        else _trained(_rival_plan(run, built_in(model), dataset), runner.Machine(jobs), progress)
        for model in rivals_of(run.settings, dataset)
    ]


def _rival_plan(run: Run, method: Method, dataset: Dataset) -> Plan:
    request = method.info.usual_measures(run.settings.protocol)
    settings = RunSettings(
        **{key: getattr(run.settings, key) for key in DATA_AND_FOLDS},
        model=method.info.name,
        measure_choice=request,
        measures=method.choose_measures(dataset, request),
        search="none",
        candidates=None,
    )
    method = with_adjustment(method, settings)
    return Plan(settings, method, build_sequences(method, dataset, settings), run.folds)


def _fitted_here(run: Run, plan: Plan) -> Run:
    inputs = plan.sequences
    result = cross_validate(plan.method, plan.settings, inputs, plan.folds(), work_here(inputs))
    own = dataclasses.replace(run, name="", settings=plan.settings, notes=())
    return dataclasses.replace(own, subjects=result.subjects, predictions=result.predictions)


def _trained(plan: Plan, machine: runner.Machine, progress: Reporter) -> Run:
    folder = runs.RunFolder(name := default_name(settings := plan.settings))
    if folder.exists() and (folder.fault() or folder.settings() != settings):
        name = f"{name[:80]}-{settings.dataset_digest[:6]}{(settings.splits_digest or '')[:6]}"
    return runner.evaluate(plan, name, machine, False, progress)
