"""What a fitted model is: settings and plain arrays, so that storing it needs no pickle."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit

Arrays = dict[str, np.ndarray]
Settings = dict[str, Any]


@dataclass(frozen=True, eq=False)
class FoldModel:
    kind: str
    settings: Settings
    weights: Arrays = field(repr=False)
    regression: bool = False

    def score_of(self, output: np.ndarray) -> np.ndarray:
        """A classifier puts out a logit, and a regression the number itself."""
        return output if self.regression else expit(output)


@dataclass(frozen=True, eq=False)
class Member:
    """One network's training. Each validation set has a stopping rule that sees no other."""

    train: np.ndarray
    validations: tuple[np.ndarray, ...]
    inputs: Arrays
    seed: int


def with_prefix(prefix: object, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under_prefix(prefix: object, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
