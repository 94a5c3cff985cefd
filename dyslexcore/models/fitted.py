"""What a fitted model is: settings and plain arrays, so that storing it needs no pickle."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.tasks import CLASSIFICATION, REGRESSION, Task

Settings = dict[str, Any]
THRESHOLD = 0.5
THRESHOLDS = "thresholds"  # among the weights, if they were chosen: for sentences and for subjects


@dataclass(frozen=True, eq=False)
class FoldModel:
    """What was learned in one fold.

    Attributes:
        settings: Plain values, as JSON holds them.
        weights: NumPy arrays of numbers, by name.
        regression: Whether it predicts a number, and not the label.
    """

    settings: Settings
    weights: Arrays = field(repr=False)
    regression: bool = False

    @property
    def threshold(self) -> float:
        """The score from which a subject is flagged."""
        return float(self.weights[THRESHOLDS][1]) if THRESHOLDS in self.weights else THRESHOLD

    @property
    def task(self) -> Task:
        return REGRESSION if self.regression else CLASSIFICATION

    def score_of(self, output: np.ndarray) -> np.ndarray:
        """Turn a classifier's logit into a probability. A regression's output stays as it is."""
        return self.task.score_of(output)


class Scores(NamedTuple):
    """Probabilities of dyslexia, or predicted numbers.

    Attributes:
        sentences: One for each chosen sequence, in their order.
        subjects: One for each of their subjects, in their order; None for the sentences' mean.
    """

    sentences: np.ndarray
    subjects: np.ndarray | None = None


class Tested(NamedTuple):
    """A fold's model, and its scores of the fold's test sequences."""

    model: FoldModel
    scores: Scores
