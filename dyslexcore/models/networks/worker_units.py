"""The units of a network's cross-validation, as a worker runs them. Only workers load torch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.workers import Tick
from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.networks.inputs import fit_inputs
from dyslexcore.models.networks.members import Member, Stopping
from dyslexcore.models.search import f1_scores
from dyslexcore.models.sequences import Sequences

if TYPE_CHECKING:
    from dyslexcore.models.networks.network_method import NetworkMethod
    from dyslexcore.models.networks.trainer import Best


@dataclass(frozen=True, eq=False)
class Candidate:
    method: "NetworkMethod"
    number: int
    settings: Settings
    seed: int
    device: str
    pretrained: np.ndarray | None = None


def prepare(sequences: Sequences, tick: Tick, train: np.ndarray, seed: int) -> Arrays:
    return fit_inputs(sequences, train, seed)


def pretrain(sequences: Sequences, tick: Tick, candidate: Candidate) -> Arrays:
    from dyslexcore.models.networks import pretraining

    assert sequences.pretraining is not None
    seed = (candidate.seed, candidate.number)
    return pretraining.pretrain(
        candidate.method.network, candidate.settings, sequences.pretraining, seed, tick
    )


def validate(
    sequences: Sequences,
    tick: Tick,
    candidate: Candidate,
    members: list[Member],
    stopping: Stopping,
) -> Arrays:
    rules = _train(sequences, tick, candidate, members, stopping)

    def f1(rule: "Best") -> float:
        if rule.diverged or rule.logits is None:
            return np.nan
        flagged = expit(rule.logits) >= candidate.settings["boundary"]
        return float(f1_scores(sequences.labels[rule.validation].astype(int), flagged))

    return {
        "f1": np.array([f1(rule) for rule in rules]),
        "loss": np.array([rule.loss for rule in rules]),
        "best_epoch": np.array([rule.epoch for rule in rules]),
        "epochs": np.array([rule.stopped_at for rule in rules]),
    }


def train_and_test(
    sequences: Sequences,
    tick: Tick,
    candidate: Candidate,
    members: list[Member],
    tests: list[np.ndarray],
) -> Arrays:
    rules = _train(sequences, tick, candidate, members, Stopping())
    result = {"best_epoch": np.array([rule.epoch for rule in rules])}
    for at, (rule, member, test) in enumerate(zip(rules, members, tests, strict=True)):
        if rule.parameters is not None:
            weights = member.inputs | {"parameters": rule.parameters}
            model = FoldModel(candidate.settings, weights)
            result[f"parameters-{at}"] = rule.parameters
            result[f"scores-{at}"] = candidate.method.score(model, sequences, test).sentences
    return result


def _train(
    sequences: Sequences,
    tick: Tick,
    candidate: Candidate,
    members: list[Member],
    stopping: Stopping,
) -> list["Best"]:
    from dyslexcore.models.networks.trainer import Trainer, configure_worker

    configure_worker(candidate.device)
    trainer = Trainer(
        candidate.method.network,
        candidate.settings,
        sequences,
        members,
        seed=(candidate.seed, candidate.number),
        pretrained=candidate.pretrained,
        device=candidate.device,
    )
    return trainer.fit(stopping, tick)
