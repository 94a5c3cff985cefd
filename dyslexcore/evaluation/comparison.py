"""A run against other runs on its folds."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.intervals import paired_differences
from dyslexcore.evaluation.planning import Plan, build_sequences
from dyslexcore.evaluation.results import Run, RunStorage, has_one_group
from dyslexcore.execution.work import work_here
from dyslexcore.messages import signed
from dyslexcore.models.adjustment import with_adjustment
from dyslexcore.models.method import Method
from dyslexcore.models.own_models import title_of
from dyslexcore.models.registry import BASELINE, WITHOUT_GAZE, built_in
from dyslexcore.models.settings import RunSettings

DATA_AND_FOLDS = (
    *("dataset", "dataset_id", "dataset_digest", "simulated", "unit", "target", "adjust"),
    *("folds", "folds_digest", "splits_digest", "seed", "repeats", "hold_out"),
    *("protocol", "adjust_choice"),
)


def on_same_folds(run: Run) -> dict[str, RunStorage]:
    """Return the runs beside this one, and itself, whose scores can be paired with its own."""
    beside = run.storage.neighbours()
    return {kept.name: kept for kept in beside if kept.settings().shares_folds_with(run.settings)}


def one_of_each_model(run: Run) -> list[str]:
    """Return the run's name, and that of a run of each other model that is no simple rival."""
    by_model = {run.settings.model: run.name}
    for name, kept in on_same_folds(run).items():
        if (model := kept.settings().model) not in (BASELINE, WITHOUT_GAZE):
            by_model.setdefault(model, name)
    return list(by_model.values())


def rivals_of(settings: RunSettings, dataset: Dataset) -> list[str]:
    """The simpler models that a run must beat, simplest first."""
    return [WITHOUT_GAZE] * bool(settings.adjust) + [BASELINE] * bool(speed_measures(dataset))


def models_below(settings: RunSettings, dataset: Dataset) -> list[str]:
    """A rival's own ladder ends with itself."""
    return list(takewhile(settings.model.__ne__, rivals_of(settings, dataset)))


def rivals_below(run: Run) -> list[Run]:
    """Stores nothing: they are quick enough to fit here if they are not stored."""
    if has_one_group(run):
        return []
    return [
        stored_rival(run, model) or _fitted_here(run, _rival_plan(run, built_in(model)))
        for model in models_below(run.settings, run.dataset)
    ]


def stored_rival(run: Run, model: str = BASELINE) -> Run | None:
    """With the same protocol, facts and data: cleaning changes reading times."""
    settings = run.settings
    measures = built_in(model).info.usual_measures(settings.protocol)
    usual = (model, None, measures, settings.adjust)
    for kept in on_same_folds(run).values():
        other = kept.settings()
        is_usual = (other.model, other.own_model, other.measure_choice, other.adjust) == usual
        if is_usual and other.protocol == settings.protocol and other.shares_data_with(settings):
            return kept.open()
    return None


def speed_measures(dataset: Dataset) -> tuple[str, ...]:
    """Empty where the dataset has no reading time."""
    method = built_in(BASELINE)
    with suppress(InputError):
        return method.choose_measures(dataset, method.info.measures)
    return ()


def rival_runs(run: Run, train: Callable[[Plan], Run]) -> list[Run]:
    """Return the rivals on the run's own data and folds. Those not stored are made by `train`."""
    return [
        stored_rival(run, model) or train(_rival_plan(run, built_in(model)))
        for model in rivals_of(run.settings, run.dataset)
    ]


def _rival_plan(run: Run, method: Method) -> Plan:
    dataset = run.dataset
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
    return Plan(settings, method, dataset, build_sequences(method, dataset, settings), run.folds)


def _fitted_here(run: Run, plan: Plan) -> Run:
    inputs = plan.sequences
    result = cross_validate(plan.method, plan.settings, inputs, plan.folds(), work_here(inputs))
    own = dataclasses.replace(run, name="", settings=plan.settings, notes=())
    return dataclasses.replace(own, subject_scores=result.subjects, predictions=result.predictions)


DIFFERENCE = ["difference", "difference_low", "difference_high"]


def ladder(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each rung, simplest first, with its paired difference from the one before."""
    rungs = pd.concat(
        [paired_differences([run], runs[max(at - 1, 0)]) for at, run in enumerate(runs)],
        ignore_index=True,
    )
    rungs.loc[0, DIFFERENCE] = None
    rungs.insert(0, "rung", list(map(rung_title, runs)))
    return rungs.drop(columns=["run", "reference"])


def rung_title(run: Run) -> str:
    """Return the run's title with its facts, such as "LSTM with grade"."""
    facts = " and ".join(run.settings.adjust)
    if not run.settings.measures:
        return f"{facts[0].upper()}{facts[1:]} alone"
    return title_of(run.settings, f" with {facts}" if facts else "")


def gains(rungs: pd.DataFrame) -> list[str]:
    """A sentence for each step up."""
    return [
        f"‘{row.rung}’ {relation(row.difference_low, row.difference_high)} ‘{below}’: "
        f"{signed(row.difference)} ({signed(row.difference_low)} to {signed(row.difference_high)})."
        for below, row in zip(rungs["rung"], rungs[1:].itertuples(), strict=False)
    ]


def relation(low: float, high: float) -> str:
    """By the interval of a difference."""
    return "beats" if low > 0 else "falls short of" if high < 0 else "does not clearly differ from"
