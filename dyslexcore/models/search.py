"""What all searches for settings share: the trainings they need, and how candidates rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dyslexcore.models.folds import Fold

SEARCH_SHARE = 0.95  # of the progress bar


@dataclass(eq=False)
class Training:
    """One training set, with each (test fold, inner split) that it serves."""

    key: int
    train: np.ndarray
    validations: tuple[np.ndarray, ...] = ()
    serves: tuple[tuple[int, int], ...] = ()


def shared_trainings(folds: Sequence[Fold], inner_splits: int | None = None) -> list[Training]:
    """Return the distinct training sets among the folds' first `inner_splits` (None for all).

    Testing on part i and validating on j leaves the same subjects to train on as the reverse.
    """
    trainings: dict[int, Training] = {}
    for fold in folds:
        for inner, split in enumerate(fold.inner[:inner_splits]):
            training = trainings.setdefault(split.key, Training(split.key, split.train))
            training.validations += (split.validation,)
            training.serves += ((fold.number, inner),)
    return list(trainings.values())


def f1_scores(labels: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    """Return F1 along the last axis, quickly enough for the thousands of fits in a search."""
    return 2 * (labels * flagged).sum(-1) / np.maximum(labels.sum() + flagged.sum(-1), 1)


def ranking(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each fold's candidates in the last round, best first by mean inner F1.

    One that diverged on any of the fold's splits comes last. A tie goes to the lower number.
    """
    last = scores[scores["round"] == scores["round"].max()]
    means = last.groupby(["fold", "level", "candidate"])["f1"].mean(skipna=False)
    means = means.round(12).reset_index()  # so that the order of a sum breaks no tie
    return means.sort_values(["f1", "candidate"], ascending=[False, True])


def mark_choices(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the inner scores in order, with a column `chosen` for each fold's best candidate."""
    key = ["fold", "level", "candidate"]
    best = ranking(scores).drop_duplicates(["fold", "level"])
    chosen = pd.MultiIndex.from_frame(scores[key]).isin(pd.MultiIndex.from_frame(best[key]))
    order = ["fold", "level", "round", "candidate", "inner"]
    scores = scores.assign(chosen=chosen).sort_values(order, ignore_index=True)
    return scores[[*order, *scores.columns.drop(order)]]
