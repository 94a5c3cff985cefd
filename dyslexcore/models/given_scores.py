"""Scores that were made elsewhere, on our folds."""

import numpy as np

from dyslexcore.models.fitted import FoldModel, Scores, Settings
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info, Method
from dyslexcore.models.sequences import Sequences


class GivenScores(Method):
    """The user's table has a column for each fold."""

    info = Info(
        "scores",
        "Scores from elsewhere",
        description="a model that was trained outside dyslexcore",
        measures="all",
        tasks=("classification", "regression"),
        reads=("table",),
        learns=False,
    )

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        return FoldModel({"fold": fold.number}, {}, inputs.targets is not None)

    def score(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> Scores:
        assert inputs.table is not None
        return Scores(inputs.table.loc[inputs.starts[chosen], fitted.settings["fold"]].to_numpy())
