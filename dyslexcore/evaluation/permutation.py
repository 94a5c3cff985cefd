"""A permutation test: the whole cross-validation again, with labels shuffled between subjects."""

import dataclasses

import numpy as np
import pandas as pd

from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.metrics import by_repeat
from dyslexcore.evaluation.splits import build_folds, draw_assignment
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.in_process import work_here
from dyslexcore.execution.workers import Tick
from dyslexcore.models.folds import Fold, Split
from dyslexcore.models.method import Method
from dyslexcore.models.options import RunSettings
from dyslexcore.models.sequences import Sequences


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
