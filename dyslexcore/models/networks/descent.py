"""The training loop of the recommended LSTM and CNN, and of the additive network."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor


def descend(
    decays: Mapping[Tensor, float], draw_loss: Callable[[], Tensor], steps: int, rate: float
) -> None:
    """Change parameters in place by AdamW with a cosine schedule, on a newly drawn loss each step.

    `decays` has each parameter with its weight decay. Nothing stops the training early, so no
    subjects are spent on validation.
    """
    groups = [{"params": [tensor], "weight_decay": decay} for tensor, decay in decays.items()]
    optimiser = torch.optim.AdamW(groups, rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps):
        optimiser.zero_grad()
        draw_loss().backward()
        optimiser.step()
        schedule.step()
