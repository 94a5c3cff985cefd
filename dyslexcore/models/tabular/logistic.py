"""Logistic regression on the summaries."""

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dyslexcore.models.method import Info
from dyslexcore.models.tabular.estimator import Estimator


class Logistic(Estimator):
    is_linear = True

    def __init__(self) -> None:
        info = Info(
            "logistic",
            "Logistic regression",
            "A logistic regression on the same means and SDs.",
            "a logistic regression (L2 penalty, C = 1) on standardised features",
            explains="features",
            reads=("table",),
        )
        super().__init__(make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)), info)
