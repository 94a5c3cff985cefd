"""Teach a network reading before it sees a label: it predicts the measures of a masked word.

It gets a few words around that word, whose measures are replaced by the mean and flagged in one
more channel. Its output layer is one unit a measure; all other layers carry over.
"""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch.nn import functional

from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.fitted import Settings
from dyslexcore.models.networks.inputs import fit_inputs
from dyslexcore.models.networks.network import Network
from dyslexcore.models.networks.paper_network import Feeder
from dyslexcore.models.sequences import Sequences

STEPS, BATCH_SIZE, LEARNING_RATE = 1500, 128, 0.003
NEIGHBOURS = 3  # on each side


def pretrain(
    kind: type[Network],
    settings: Settings,
    source: Sequences,
    seed: Sequence[int],
    tick: Callable[[float], None] = lambda done: None,
) -> Arrays:
    """Return the `parameters`, and each step's loss relative to predicting the mean."""
    rng, everything = np.random.default_rng(seed), np.arange(len(source.starts))
    # Each word stands for the window around it. The source is scaled by its own means and SDs.
    centres = source.word_rows(everything)
    firsts = np.maximum(centres - NEIGHBOURS, np.repeat(source.starts, source.lengths))
    ends = np.minimum(
        centres + NEIGHBOURS + 1, np.repeat(source.starts + source.lengths, source.lengths)
    )
    windows = dataclasses.replace(source, starts=firsts, lengths=ends - firsts)
    feeder = Feeder(windows, [fit_inputs(source, everything)])

    network = kind(settings, feeder.channels + 1, outputs=feeder.channels)
    parameters = feeder.tensor(network.initial(rng))[None].requires_grad_()
    optimiser = torch.optim.Adam([parameters], LEARNING_RATE)
    losses = []
    for step in range(STEPS):
        chosen = rng.integers(len(centres), size=BATCH_SIZE)
        inputs, mask = feeder.batch(np.array([0]), chosen[None])
        places = np.arange(inputs.shape[2])[:, None] == (centres - firsts)[chosen]
        flag = feeder.tensor(places)[None, None]
        wanted = (inputs * flag).sum(2)
        output = network(parameters, torch.cat([inputs * (1 - flag), flag], dim=1), mask)
        # Robust, because a few saccades last hundreds of SDs.
        loss = functional.smooth_l1_loss(output.view_as(wanted), wanted)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item() / max(functional.smooth_l1_loss(0 * wanted, wanted).item(), 1e-9))
        if step % 100 == 0:
            tick(step / STEPS)
    return {"parameters": parameters.detach().numpy(), "relative_loss": np.array(losses)}
