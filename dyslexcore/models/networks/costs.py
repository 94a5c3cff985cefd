"""Rough costs of training, for ordering work and estimating time. No result depends on them."""

from typing import TYPE_CHECKING

from dyslexcore.models.fitted import Settings
from dyslexcore.models.networks.candidates import draw_candidates, plan_rounds
from dyslexcore.models.networks.members import Stopping
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.models.networks.network_method import NetworkMethod


def expected_epochs(settings: Settings, stopping: Stopping) -> float:
    """Small steps take longer to stop improving."""
    pace = settings["learning_rate"] * (32 / settings["batch_size"]) ** 0.5
    return min(20 + 0.03 / pace**0.85, stopping.most)


def stage_costs(method: "NetworkMethod", run: RunSettings) -> list[float]:
    """The cost of each round of a network's search, and last that of the final fits."""

    def cost(candidates: list[Settings], members: int, stopping: Stopping) -> float:
        return sum(
            expected_epochs(settings, stopping) * method.epoch_cost(settings, members)
            for settings in candidates
        )

    untuned = [method.info.untuned]
    if run.search == "none":
        return [cost(untuned * 2, -(-run.folds // 2), Stopping())]
    candidates = draw_candidates(method.info.space, run.candidates or 0, run.seed)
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
