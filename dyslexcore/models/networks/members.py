"""Who is trained, and for how long. Needs no torch."""

from dataclasses import dataclass

import numpy as np

from dyslexcore.execution.arrays import Arrays


@dataclass(frozen=True)
class Stopping:
    """Stop after `patience` epochs without a new best, within `fewest` to `most` epochs."""

    patience: int = 10
    fewest: int = 15
    most: int = 200


@dataclass(frozen=True, eq=False)
class Member:
    """One network's training. Each validation set has a stopping rule that sees no other."""

    train: np.ndarray
    validations: tuple[np.ndarray, ...]
    inputs: Arrays
    seed: int
