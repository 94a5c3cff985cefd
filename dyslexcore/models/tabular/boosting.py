"""Gradient boosting on the summaries."""

from sklearn.ensemble import HistGradientBoostingClassifier

from dyslexcore.models.method import Info
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings
from dyslexcore.models.tabular.estimator import Estimator


class Boosting(Estimator):
    learns_by_heart = True

    def __init__(self) -> None:
        info = Info(
            "boosting",
            "Gradient boosting",
            "Boosted trees on the same means and SDs.",
            "gradient boosting (100 trees of depth 3)",
            explains="features",
            reads=("table",),
        )
        # The usual leaf of 20 would leave a study's subjects unsplit, and early stopping would
        # put one subject's sentences on both of its sides.
        trees = HistGradientBoostingClassifier(
            max_depth=3, min_samples_leaf=3, early_stopping=False
        )
        super().__init__(trees, info)

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return run.folds * (3 + 1.5e-4 * len(inputs.lengths))
