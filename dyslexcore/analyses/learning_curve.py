"""The cross-validation again, with fewer training subjects and the same test subjects."""

import dataclasses
import zlib

import numpy as np

from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.metrics import main_metric_of
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import work_here
from dyslexcore.execution.workers import Tick
from dyslexcore.models.folds import Fold, Split
from dyslexcore.models.method import Method
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

# Each is a share of the training subjects, and the number of a random draw of them.
REFITS = [*((share, draw) for share in (0.35, 0.5, 0.75) for draw in range(3)), (1.0, 0)]
FEWEST_TRAINED = 3


def thinned(fold: Fold, sequences: Sequences, share: float, rng: np.random.Generator) -> Fold:
    """With that share of each group's training subjects."""
    kept = []
    for part, fewest in ((fold.final.train, FEWEST_TRAINED), (fold.final.validation, 1)):
        for label in (0, 1):
            group = np.unique(sequences.subjects[part][sequences.labels[part] == label])
            kept += list(rng.permutation(group)[: max(round(share * len(group)), fewest)])

    def within(split: Split) -> Split:
        train, validation = (
            part[np.isin(sequences.subjects[part], kept)]
            for part in (split.train, split.validation)
        )
        return Split(train, validation, zlib.crc32(train.tobytes()))

    inner = [split for split in map(within, fold.inner) if len(split.validation)]
    return dataclasses.replace(fold, final=within(fold.final), inner=tuple(inner))


def run_thinned(
    sequences: Sequences,
    tick: Tick,
    method: Method,
    run: RunSettings,
    folds: list[Fold],
    share: float,
    draw: int,
) -> Arrays:
    """Untuned, and on the first repeat: only the curve's slope is used."""
    rng = np.random.default_rng([run.seed, draw])
    first = [fold for fold in folds if fold.repeat == 0]
    fewer = [thinned(fold, sequences, share, rng) for fold in first]
    run = dataclasses.replace(
        run, search="none", candidates=None, repeats=1, sensitivity=None, specificity=None
    )
    outcome = cross_validate(method, run, sequences, fewer, work_here(sequences))
    now, before = (
        sum(len(np.unique(sequences.subjects[fold.training])) for fold in own)
        for own in (fewer, first)
    )
    return {"point": np.array([now / before, main_metric_of(outcome.subjects)])}
