"""Set torch up for training, and run the loop of the recommended and the additive networks."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from torch.nn import functional

from dyslexcore.errors import InputError
from dyslexcore.messages import Option
from dyslexcore.models.tasks import Task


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


def require_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "torch finds no CUDA GPU. Install a CUDA build, or use {device}.",
            device=Option("device", "cpu"),
        )


def configure_worker(device: str) -> None:
    """Use one thread, for repeatable results, and flush denormal numbers, which are slow."""
    require_device(device)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def loss_for(task: Task) -> Callable[..., Tensor]:
    return functional.binary_cross_entropy_with_logits if task.has_groups else functional.mse_loss
