"""A permutation test: the whole cross-validation again, with labels shuffled between subjects."""

import dataclasses

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.folds import build_folds, draw_assignment
from dyslexcore.evaluation.metrics import main_metric_of
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Unit, work_here
from dyslexcore.execution.workers import Tick
from dyslexcore.messages import Option
from dyslexcore.models.folds import Fold, Split
from dyslexcore.models.lookup import require_trained_here
from dyslexcore.models.method import Method
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings
from dyslexcore.progress import Reporter, silently


def permutation_test(
    run: Run, count: int, machine: runner.Machine, report: Reporter
) -> pd.DataFrame:
    """Return `shuffle, value, observed, p` for `count` shuffles.

    Shuffles are stored and used again, unless another revision of the model made them.
    """
    if count < 1:
        raise InputError("{permutations} must be 1 or more.", permutations=Option("permutations"))
    require_trained_here(run.settings)
    if has_one_group(run):
        raise InputError(
            f"Run '{run.name}' tested only one group, so it has no AUC to compare with chance."
        )
    name = _shuffles_table(run)
    stored = run.storage.table(name) if run.storage.has_table(name) else pd.DataFrame()
    values = list(stored.get("value", ()))
    if len(values) < count:
        plan, inputs = runner.rebuild(run, report)
        revision = plan.method.info.revision
        if set(stored.get("revision", [1])) != {revision}:
            values = []
        arguments = (plan.method, run.settings, plan.folds())
        units = [
            Unit(f"{name}-{revision}-{number}", _run_shuffled, (*arguments, number))
            for number in range(len(values), count)
        ]
        with runner.working_on(run, inputs, machine, report) as work:
            results = work.run("Training on shuffled labels", 1, units)
            values += [result["value"][0] for result in results]
            run.storage.add_table(name, pd.DataFrame({"value": values, "revision": revision}))
    observed, values = main_metric_of(run.subject_scores), values[:count]
    table = pd.DataFrame({"shuffle": range(count), "value": values})
    return table.assign(observed=observed, p=p_value(observed, np.array(values)))


def stored_permutations(run: Run) -> pd.DataFrame | None:
    """Return the test with as many shuffles as are stored, or None if there are none."""
    if not run.storage.has_table(name := _shuffles_table(run)):
        return None
    return permutation_test(run, len(run.storage.table(name)), runner.Machine(), silently)


def _shuffles_table(run: Run) -> str:
    """Name the stored table. With repeats, one named `permutations` shuffled only the first."""
    return "permutations" if run.settings.repeats == 1 else "permutations-of-repeats"


def p_value(observed: float, shuffled: np.ndarray) -> float:
    """Return the share of shuffles that are at least as good, counting the real labels as one."""
    return (1 + np.sum(shuffled >= observed - 1e-12)) / (1 + len(shuffled))


def shuffled(sequences: Sequences, folds: list[Fold], rng: np.random.Generator) -> Sequences:
    """Swap labels among subjects who have the same roles, so that the folds stay stratified."""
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


def _run_shuffled(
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
    return {"value": np.array([main_metric_of(outcome.subjects)])}
