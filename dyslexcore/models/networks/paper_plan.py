"""Plan the training under the paper's protocol: candidates, rounds, stopping and costs.

The costs are rough. They only order the work and estimate its time. Needs no torch.
"""

from dataclasses import dataclass

import numpy as np

from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.fitted import Settings
from dyslexcore.models.method import Info
from dyslexcore.models.settings import RunSettings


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


@dataclass(frozen=True)
class Round:
    """Each fold's best `entrants` train on its first `inner_splits` (all, if None)."""

    entrants: int
    inner_splits: int | None
    stopping: Stopping


def draw_candidates(space: dict[str, tuple], count: int, seed: int) -> list[Settings]:
    """Draw settings from the paper's Table 2. A smaller `count` gives the first of the same."""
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


def members_per_unit(architecture: str, settings: Settings) -> int:
    """Return how many to train together: enough to share overhead, few enough to stay in cache."""
    if architecture == "lstm":
        return 15 if settings["batch_size"] <= 16 else 8
    return 45 if settings["batch_size"] <= 32 else 15


def training_cost(architecture: str, settings: Settings, members: int, stopping: Stopping) -> float:
    """Return the seconds that training `members` together takes, for each training word."""
    steps = 1 / (9 * settings["batch_size"])
    if architecture == "lstm":
        size = settings["hidden_size"]
        epoch = steps * (1.1e-3 + 1e-4 * members) + size * (5e-8 + 8e-10 * size) * members
    else:
        epoch = steps * (5e-4 + 4e-5 * members) + 2.8e-8 * settings["channels_1"] * members
    # Small steps take longer to stop improving.
    pace = settings["learning_rate"] * (32 / settings["batch_size"]) ** 0.5
    return min(20 + 0.03 / pace**0.85, stopping.most) * epoch


def stage_costs(info: Info, run: RunSettings) -> list[float]:
    """Return the cost of each round of the search, and last that of the final fits."""

    def cost(candidates: list[Settings], members: int, stopping: Stopping) -> float:
        return sum(training_cost(info.name, settings, members, stopping) for settings in candidates)

    untuned = [info.untuned]
    if run.search == "none":
        return [cost(untuned * 2, -(-run.folds // 2), Stopping())]
    candidates = draw_candidates(info.space, run.candidates or 0, run.seed)
    costs = []
    for round_ in plan_rounds(run.search, len(candidates)):
        inner = min(round_.inner_splits or run.folds, run.folds - 1)
        members = run.folds if run.splits_digest else run.folds * inner // 2
        # Folds keep different candidates, so later rounds share fewer trainings.
        entrants = (
            candidates if round_.entrants == len(candidates) else untuned * round_.entrants * 2
        )
        costs.append(cost(entrants, members, round_.stopping))
    return [*costs, cost(untuned * run.folds, 1, Stopping())]
