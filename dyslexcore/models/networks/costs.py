"""Rough costs of training, for ordering work and estimating time. No result depends on them,
except that `members_per_unit` decides which members are rounded together."""

from dyslexcore.evaluation.results import RunSettings
from dyslexcore.models.catalogue import MODELS, Stopping
from dyslexcore.models.fitted import Settings
from dyslexcore.models.networks.candidates import draw_candidates, plan_rounds


def members_per_unit(kind: str, settings: Settings) -> int:
    """Enough to spread each step's overhead, few enough to stay in the processor's cache."""
    if kind == "cnn":
        return 45 if settings["batch_size"] <= 32 else 15
    return 15 if settings["batch_size"] <= 16 else 8


def epoch_cost(kind: str, settings: Settings, members: int) -> float:
    """Seconds for one epoch of a unit, for each word of a training set."""
    steps = 1 / (9 * settings["batch_size"])
    if kind == "cnn":
        return steps * (5e-4 + 4e-5 * members) + 2.8e-8 * settings["channels_1"] * members
    size = settings["hidden_size"]
    return steps * (1.1e-3 + 1e-4 * members) + size * (5e-8 + 8e-10 * size) * members


def expected_epochs(settings: Settings, stopping: Stopping) -> float:
    """Small steps take longer to stop improving."""
    pace = settings["learning_rate"] * (32 / settings["batch_size"]) ** 0.5
    return min(20 + 0.03 / pace**0.85, stopping.most)


def stage_costs(run: RunSettings) -> list[float]:
    """The cost of each round of a network's search, and last that of the final fits."""

    def cost(candidates: list[Settings], members: int, stopping: Stopping) -> float:
        return sum(
            expected_epochs(settings, stopping) * epoch_cost(run.model, settings, members)
            for settings in candidates
        )

    untuned = [MODELS[run.model].untuned]
    if run.search == "none":
        return [cost(untuned * 2, -(-run.folds // 2), Stopping())]
    candidates = draw_candidates(run.model, run.candidates or 0, run.seed)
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
