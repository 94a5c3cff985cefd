"""The networks' random search: its candidates, and the rounds in which they compete."""

from dataclasses import dataclass

import numpy as np

from dyslexcore.models.fitted import Settings
from dyslexcore.models.networks.members import Stopping


@dataclass(frozen=True)
class Round:
    """Each fold's best `entrants` train on its first `inner_splits` (all, if None)."""

    entrants: int
    inner_splits: int | None
    stopping: Stopping


def draw_candidates(space: dict[str, tuple], count: int, seed: int) -> list[Settings]:
    """The paper's Table 2. A smaller `count` gives the first of the same candidates."""
    rng = np.random.default_rng(seed)
    space = space | {
        "learning_rate": tuple((10 ** rng.uniform(-5, -1, 15)).tolist()),
        "boundary": tuple(rng.uniform(0.35, 0.65, 20).tolist()),
    }
    # Each setting is dealt like cards, so that even a few candidates cover its range.
    decks: dict[str, list] = {name: [] for name in space}

    def deal(name: str) -> object:
        decks[name] = decks[name] or rng.permutation(space[name]).tolist()
        return decks[name].pop()

    return [{name: deal(name) for name in space} for _ in range(count)]


def plan_rounds(search: str, candidates: int) -> list[Round]:
    if search == "paper":
        return [Round(candidates, None, Stopping())]

    def entrants(one_in: int) -> int:
        return min(max(-(-candidates // one_in), 2), candidates)

    # Successive halving: fewer candidates get more splits and more epochs.
    return [
        Round(candidates, 1, Stopping(most=6)),
        Round(entrants(4), 3, Stopping(most=12)),
        Round(entrants(25), None, Stopping()),
    ]
