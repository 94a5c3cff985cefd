"""The parts of a cross-validation as a model sees them: arrays of sequence numbers."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Split:
    """Sequences to fit on and to validate on. `key` identifies the contents of `train`."""

    train: np.ndarray
    validation: np.ndarray
    key: int


@dataclass(frozen=True, eq=False)
class Fold:
    """One fold. No subject is both in `training` and in `test`.

    Attributes:
        number: From 0, counting on through the repeats.
        test: The numbers of the sequences that will be scored.
        final: `training` in two parts, `train` and `validation`, for a model that stops early.
        inner: Such splits for a search.
        repeat: From 0.
    """

    number: int
    test: np.ndarray
    final: Split
    inner: tuple[Split, ...]
    repeat: int = 0

    @property
    def training(self) -> np.ndarray:
        """The numbers of all sequences that a model may learn from."""
        return np.union1d(self.final.train, self.final.validation)


def deal(persons: np.ndarray, parts: int, *sort_by: np.ndarray) -> np.ndarray:
    """Return each row's part, such that one person's rows stay together.

    Persons are dealt like cards in the order of `sort_by`, so each part is an even sample of that.
    """
    _, firsts, person_of_row = np.unique(persons, return_index=True, return_inverse=True)
    order = np.lexsort([values[firsts] for values in reversed(sort_by)])
    return (np.argsort(order) % parts)[person_of_row]
