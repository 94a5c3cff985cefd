"""Experiments on one fold's attributions: delete words, change the seed, scramble the weights."""

import numpy as np
import pandas as pd
import torch

from dyslexcore.attribution.baselines import DEFAULT
from dyslexcore.attribution.integrated_gradients import integrate
from dyslexcore.attribution.trust import DELETED_SHARE
from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.method import Method
from dyslexcore.models.probe import Probe
from dyslexcore.models.sequences import Sequences

RANDOM_DELETIONS = 10


def experiments(
    method: Method,
    model: FoldModel,
    twin: FoldModel | None,
    sequences: Sequences,
    chosen: np.ndarray,
    seed: int,
    baseline: str,
) -> Arrays:
    """`twin` is the same model trained from another seed."""
    rng = np.random.default_rng(seed)

    def attributions(of: FoldModel) -> pd.Series:
        result = integrate(method.probe(of, sequences), chosen, baseline=baseline)
        return pd.Series(result["attributions"].sum(axis=1))

    own, probe = attributions(model), method.probe(model, sequences)

    def agreement(other: FoldModel | None) -> np.ndarray:
        both = pd.DataFrame({"own": own, "other": np.nan if other is None else attributions(other)})
        return both.corr("spearman").to_numpy()[0, 1:]

    return deletions(probe, chosen, own.to_numpy(), rng, baseline) | {
        "seed_agreement": agreement(twin),
        "random_agreement": agreement(probe.untrained(rng)),
    }


@torch.no_grad()
def deletions(
    probe: Probe,
    chosen: np.ndarray,
    attributions: np.ndarray,
    rng: np.random.Generator,
    baseline: str = DEFAULT,
) -> Arrays:
    """How far each logit moves towards the baseline's when top or random words become it."""
    shifts = []
    sentences = np.split(attributions, np.cumsum(probe.sequences.lengths[chosen])[:-1])
    for at, words in zip(chosen[:, None], sentences, strict=True):
        inputs, mask = probe.batch(at)
        direction, count = np.sign(words.sum()), max(round(DELETED_SHARE * len(words)), 1)
        orders = [
            np.argsort(-direction * words),
            *(rng.permutation(len(words)) for _ in range(RANDOM_DELETIONS)),
        ]
        deleted = torch.from_numpy(np.argsort(orders, axis=1) < count)[:, None]
        changed = torch.where(deleted, probe.origin(at, inputs, baseline), inputs)
        after = probe.logit(changed, mask.expand(len(orders), -1, -1))
        shifts.append(direction * (probe.logit(inputs, mask) - after).numpy())
    return {"top": np.array(shifts)[:, 0], "random": np.array(shifts)[:, 1:].mean(axis=1)}
