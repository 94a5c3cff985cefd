"""A permutation test: the whole cross-validation again, with labels shuffled between subjects."""

import dataclasses

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.folds import build_folds, draw_assignment
from dyslexcore.evaluation.metrics import by_repeat
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Unit, work_here
from dyslexcore.execution.workers import Tick
from dyslexcore.messages import Option
from dyslexcore.models.folds import Fold, Split
from dyslexcore.models.method import Method
from dyslexcore.models.own_models import require_trained_here
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings
from dyslexcore.progress import Reporter, silently


def statistic(subjects: pd.DataFrame) -> float:
    """Pooled subject AUC, or r, as the mean of the repeats: the figure that pages show."""
    return by_repeat(subjects)["r" if "target" in subjects else "auc"].mean()


def p_value(observed: float, shuffled: np.ndarray) -> float:
    return (1 + np.sum(shuffled >= observed - 1e-12)) / (1 + len(shuffled))


def shuffled(sequences: Sequences, folds: list[Fold], rng: np.random.Generator) -> Sequences:
    """Subjects swap labels with others who have the same roles, so the folds stay stratified."""
    field = "labels" if sequences.targets is None else "targets"
    truth = pd.Series(getattr(sequences, field)).groupby(sequences.subjects).first()
    roles = np.zeros((len(truth), len(folds)), int)
    for column, fold in zip(roles.T, folds, strict=True):
        for role, chosen in enumerate((fold.final.train, fold.final.validation, fold.test), 1):
            column[sequences.subjects[chosen]] = role
    used = truth[roles.any(axis=1)]
    strata = np.unique(roles[used.index], axis=0, return_inverse=True)[1]
    if used.groupby(strata).nunique().max() == 1:  # as when each fold tests one subject
        strata = np.zeros_like(strata)
    truth.update(used.groupby(strata).transform(lambda values: rng.permutation(values.to_numpy())))
    return dataclasses.replace(sequences, **{field: truth.to_numpy()[sequences.subjects]})


def run_shuffled(
    sequences: Sequences,
    tick: Tick,
    method: Method,
    run: RunSettings,
    folds: list[Fold],
    number: int,
) -> Arrays:
    rng = np.random.default_rng([run.seed, number])
    if run.repeats == 1:
        sequences = shuffled(sequences, folds, rng)
    else:  # no swap keeps every repeat's folds stratified, so they are drawn anew
        everyone = np.union1d(folds[0].training, folds[0].test)
        one_role = Fold(0, everyone, Split(everyone[:0], everyone[:0], 0), ())
        sequences = shuffled(sequences, [one_role], rng)
        assignment = draw_assignment(sequences, run.folds, run.seed, run.repeats)
        folds = build_folds(sequences, assignment, drawn=True, repeats=run.repeats)
    run = dataclasses.replace(run, sensitivity=None, specificity=None)  # no threshold bears on it
    outcome = cross_validate(method, run, sequences, folds, work_here(sequences))
    return {"value": np.array([statistic(outcome.subjects)])}


def permutation_test(
    run: Run, count: int, machine: runner.Machine, report: Reporter
) -> pd.DataFrame:
    """A row for each shuffle. Earlier ones are kept, so a larger `count` adds to them, unless
    another revision of the model made them."""
    if count < 1:
        raise InputError(
            "{permutations} must be 1 or more.",
            kind="out_of_range",
            permutations=Option("permutations"),
        )
    folder = run.storage
    require_trained_here(run.settings)
    if has_one_group(run):
        raise InputError(
            "Run '{run}' tested only one group, so it has no AUC to compare with chance.",
            kind="one_group_tested",
            run=run.name,
        )
    kept_as = _shuffles_table(run)
    stored = folder.table(kept_as) if folder.has_table(kept_as) else pd.DataFrame()
    values = list(stored.get("value", ()))
    if len(values) < count:
        plan = runner.stored_plan(folder)
        revision = plan.method.info.revision
        values = values if set(stored.get("revision", [1])) == {revision} else []
        sequences, _ = runner.complete_inputs(plan, folder, report)
        arguments = (plan.method, run.settings, plan.folds())
        units = [
            Unit(f"{kept_as}-{revision}-{number}", run_shuffled, (*arguments, number))
            for number in range(len(values), count)
        ]
        with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
            values += [
                result["value"][0] for result in work.run("Training on shuffled labels", 1, units)
            ]
            folder.add_table(kept_as, pd.DataFrame({"value": values, "revision": revision}))
    observed, values = statistic(run.subject_scores), values[:count]
    table = pd.DataFrame({"shuffle": range(count), "value": values})
    return table.assign(observed=observed, p=p_value(observed, np.array(values)))


def stored_permutations(run: Run) -> pd.DataFrame | None:
    folder = run.storage
    if not folder.has_table(kept_as := _shuffles_table(run)):
        return None
    return permutation_test(run, len(folder.table(kept_as)), runner.Machine(), silently)


def _shuffles_table(run: Run) -> str:
    """Earlier versions shuffled only the first of several repeats, which does not serve."""
    return "permutations" if run.settings.repeats == 1 else "permutations-of-repeats"
