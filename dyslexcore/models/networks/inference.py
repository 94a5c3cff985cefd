"""Score sentences with a network."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.networks.batches import Feeder, side_by_side
from dyslexcore.models.networks.network import Network
from dyslexcore.models.sequences import Sequences

WORDS_AT_ONCE = 16_000  # over all members; more falls out of the processor's cache


@torch.no_grad()
def logits(
    network: Network,
    parameters: Tensor,
    feeder: Feeder,
    members: np.ndarray,
    selections: Sequence[np.ndarray],
) -> list[np.ndarray]:
    """Each row of `parameters` on its own selection, with the inputs of its `members` entry."""
    orders = [feeder.longest_first(chosen) for chosen in selections]
    plan = side_by_side([chosen[order] for chosen, order in zip(selections, orders, strict=True)])
    parts, done = [], 0
    while done < plan.shape[1]:
        width = (
            max(WORDS_AT_ONCE // (len(plan) * feeder.lengths[plan[:, done]].max()) // 16, 1) * 16
        )
        parts.append(network(parameters, *feeder.batch(members, plan[:, done : done + width])))
        done += width
    joined = torch.cat(parts, dim=1).cpu().numpy().astype("float64")
    return [row[np.argsort(order)] for row, order in zip(joined, orders, strict=True)]


def restore(
    kind: type[Network], model: FoldModel, sequences: Sequences
) -> tuple[Network, Tensor, Feeder]:
    feeder = Feeder(sequences, [model.weights])
    network = kind(model.settings, feeder.channels)
    return network, torch.tensor(model.weights["parameters"])[None], feeder


def network_scores(
    kind: type[Network], model: FoldModel, sequences: Sequences, chosen: np.ndarray
) -> np.ndarray:
    return expit(logits(*restore(kind, model, sequences), np.array([0]), [chosen])[0])
