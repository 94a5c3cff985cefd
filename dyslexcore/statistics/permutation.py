"""A permutation test: the whole cross-validation again, with labels shuffled between subjects."""

import dataclasses
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Work
from dyslexcore.execution.workers import Tick
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Method
from dyslexcore.models.options import RunSettings
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import silently
from dyslexcore.statistics.metrics import measure


def statistic(subjects: pd.DataFrame) -> float:
    """Pooled subject AUC, or r, in the first repeat."""
    return measure(subjects[subjects["repeat"] == 0])["r" if "target" in subjects else "auc"]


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
    sequences = shuffled(sequences, folds, np.random.default_rng([run.seed, number]))
    here = _Here(sequences)
    outcome = cross_validate(method, run, sequences, folds, Work(here, here, silently, None))
    return {"value": np.array([statistic(outcome.subjects)])}


@dataclass
class _Here:
    """Workers and checkpoints for work that is itself one unit: it runs at once, unstored."""

    shared: Sequences

    def submit(self, function: Callable, tick: Tick, arguments: tuple) -> Future:
        future: Future = Future()
        future.set_result(function(self.shared, tick, *arguments))
        return future

    def load(self, name: str) -> Arrays | None:
        return None

    def save(self, name: str, arrays: Arrays) -> None:
        """The enclosing unit is stored instead."""
