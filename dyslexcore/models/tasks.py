"""What a run predicts: a subject's group, or a number. Imports nothing heavy."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Task:
    """All that differs between a classification and a regression.

    Attributes:
        name: As in a model's `Info.tasks`.
        truth: The column that holds the true value in a table of scores.
        predicts: The column of the subjects' table that is predicted.
        has_groups: Whether the truth is a group, so that scores have a threshold and flags.
        metrics: Each metric's name and title.
        main_metric: The one by which runs are compared.
        main_title: What that is called within a sentence.
        chance: Its value for a model that knows nothing.
    """

    name: str
    truth: str
    predicts: str
    has_groups: bool
    metrics: Mapping[str, str]
    main_metric: str
    main_title: str
    chance: float

    def score_of(self, output: Any) -> Any:
        """Turn a model's output into a score: a logit into a probability, and a number as it is."""
        from scipy.special import expit

        return expit(output) if self.has_groups else output

    def output_of(self, score: Any, surest: float = 1e-15) -> Any:
        """Undo `score_of`. A probability stays `surest` away from 0 and 1, so that it is finite."""
        from scipy.special import logit

        return logit(score.clip(surest, 1 - surest)) if self.has_groups else score


CLASSIFICATION = Task(
    name="classification",
    truth="label",
    predicts="label",
    has_groups=True,
    metrics={
        "auc": "AUC",
        "accuracy": "Accuracy",
        "recall": "Recall",
        "precision": "Precision",
        "f1": "F1",
    },
    main_metric="auc",
    main_title="AUC",
    chance=0.5,
)
REGRESSION = Task(
    name="regression",
    truth="target",
    predicts="target",
    has_groups=False,
    metrics={
        "r": "Correlation r",
        "r2": "R²",
        "mae": "Mean absolute error",
        "rmse": "Root mean squared error",
    },
    main_metric="r",
    main_title="correlation",
    chance=0.0,
)


def task_for(target: str | None) -> Task:
    """Return the task of predicting the fact `target`, or without one the label."""
    return replace(REGRESSION, predicts=target) if target else CLASSIFICATION


def task_of(scores: Container[str]) -> Task:
    """Return the task behind a table of scores, by its columns."""
    return REGRESSION if REGRESSION.truth in scores else CLASSIFICATION
