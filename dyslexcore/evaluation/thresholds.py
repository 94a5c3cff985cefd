"""Choose the threshold for a wanted sensitivity or specificity, within each training set.

A model scores its own training subjects too well, so each is scored by a refit without them.
"""

import dataclasses

import numpy as np

from dyslexcore.errors import InputError
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Unit, Work
from dyslexcore.execution.workers import Tick
from dyslexcore.messages import Option
from dyslexcore.models.fitted import THRESHOLDS, Settings, Tested
from dyslexcore.models.folds import Fold, Split, deal
from dyslexcore.models.method import Method, of_subjects
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

PARTS = 4


def require_enough(inputs: Sequences, folds: list[Fold]) -> None:
    for fold in folds:
        subjects, labels = inputs.persons[fold.training], inputs.labels[fold.training]
        if min(len(np.unique(subjects[labels == label])) for label in (0, 1)) < PARTS:
            raise InputError(
                "Choosing a threshold needs {count} training subjects of each group in every "
                "fold. Drop {sensitivity} and {specificity}.",
                kind="too_few_subjects",
                count=PARTS,
                sensitivity=Option("sensitivity"),
                specificity=Option("specificity"),
            )


def with_thresholds(
    method: Method, run: RunSettings, folds: list[Fold], tested: list[Tested], work: Work
) -> list[Tested]:
    """Return the tested folds, with the chosen thresholds added to each model's weights."""
    units = [
        Unit(f"threshold-{fold.number}", _choose, (method, run, result.model.settings, fold))
        for fold, result in zip(folds, tested, strict=True)
    ]
    afresh = Work(work.workers, work.checkpoints, work.report, None, work.device)
    thresholds = afresh.run("Choosing the threshold", 1, units)
    return [
        Tested(dataclasses.replace(model, weights=model.weights | chosen), scores)
        for (model, scores), chosen in zip(tested, thresholds, strict=True)
    ]


def _threshold_for(run: RunSettings, scores: np.ndarray, labels: np.ndarray) -> float:
    """Return the quantile of one group's scores that meets the run's aim in new subjects.

    By Weibull's rule, the k-th of n scores is above a new one with chance k / (n + 1).
    """
    if run.sensitivity:
        return float(np.quantile(scores[labels == 1], 1 - run.sensitivity, method="weibull"))
    assert run.specificity
    cut = np.quantile(scores[labels == 0], run.specificity, method="weibull")
    return float(np.nextafter(cut, np.inf))  # a score on the threshold is flagged


def _choose(
    inputs: Sequences, tick: Tick, method: Method, run: RunSettings, settings: Settings, fold: Fold
) -> Arrays:
    """Return one fold's thresholds for sentences and for subjects. Runs in a worker."""
    sentences, subjects = [], []
    for number, inner in enumerate(_inner_folds(inputs, fold), 1):
        known, labels = inputs.knowing(inner.training), inputs.labels[inner.test]
        scores = method.score(method.fit(known, inner, settings, run.seed), known, inner.test)
        firsts = np.unique(inputs.subjects[inner.test], return_index=True)[1]
        sentences.append((scores.sentences, labels))
        subjects.append((of_subjects(scores, inputs, inner.test), labels[firsts]))
        tick(number / PARTS)
    cuts = [_threshold_for(run, *np.hstack(level)) for level in (sentences, subjects)]
    return {THRESHOLDS: np.array(cuts)}


def _inner_folds(inputs: Sequences, fold: Fold) -> list[Fold]:
    """Divide a training set into parts, each with its share of both groups and of validation."""
    training = fold.training
    stops_training = np.isin(training, fold.final.validation)
    parts = deal(inputs.persons[training], PARTS, inputs.labels[training], stops_training)
    folds = []
    for part in range(PARTS):
        held = training[parts == part]
        train = np.setdiff1d(fold.final.train, held)
        stops = np.setdiff1d(fold.final.validation, held)
        split = Split(train, stops if len(stops) else train, fold.final.key + part + 1)
        folds.append(Fold(fold.number, held, split, (split,), fold.repeat))
    return folds
