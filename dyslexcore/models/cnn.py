"""The paper's CNN: two convolutions, each pooled, then two dense layers."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from dyslexcore.models.network import Network, Parameter, affine, layer

POOL_WIDTH = 3


class CNN(Network):
    def describe(self, channels: int) -> dict[str, Parameter]:
        s = self.settings
        self.dropout, self.dropout_size = s["dropout"], s["dense_size"]
        return (
            layer("conv_1", s["channels_1"], s["kernel_1"] * channels)
            | layer("conv_2", s["channels_2"], s["kernel_2"] * s["channels_1"])
            | layer("dense", s["dense_size"], s["channels_2"])
            | layer("output", 1, s["dense_size"])
        )

    def forward(
        self, weights: dict[str, Tensor], inputs: Tensor, mask: Tensor, kept: Tensor | None
    ) -> Tensor:
        hidden = inputs * mask
        if spare := -mask.shape[2] % POOL_WIDTH:
            hidden, mask = (functional.pad(part, (0, 0, 0, spare)) for part in (hidden, mask))
        for number in (1, 2):
            members, _, words, sentences = hidden.shape
            windows = _Windows.apply(hidden, self.settings[f"kernel_{number}"])
            # Zeros on the padding leave both a sum and a maximum of ReLUs as they are.
            hidden = affine(weights, f"conv_{number}", windows)
            hidden = hidden.mul_(mask.view(members, 1, -1)).relu_()
            width = POOL_WIDTH if number == 1 else words
            hidden = hidden.view(members, -1, words // width, width, sentences)
            counts = mask.view(members, 1, -1, width, sentences).sum(3)
            if self.settings[f"pooling_{number}"] == "max":
                hidden = _Maximum.apply(hidden)
            else:
                hidden = hidden.sum(3) / counts.clamp(min=1)
            mask = counts.clamp(max=1)
        hidden = affine(weights, "dense", hidden.squeeze(2)).relu_()
        return affine(weights, "output", hidden if kept is None else hidden * kept).squeeze(1)


class _Windows(torch.autograd.Function):
    """Stack each word's neighbours, so that a convolution is one product of matrices."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, kernel: int) -> Tensor:
        members, channels, words, sentences = inputs.shape
        ctx.shape = (members, channels, kernel, words, sentences)
        padded = functional.pad(inputs, (0, 0, kernel // 2, kernel // 2)).flatten(2)
        return padded.unfold(2, words * sentences, sentences).reshape(
            members, channels * kernel, -1
        )

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        shifts = gradient.view(ctx.shape).unbind(2)
        centre = len(shifts) // 2
        total = shifts[centre].clone()
        for step in range(1, centre + 1):
            total[:, :, step:].add_(shifts[centre + step][:, :, :-step])
            total[:, :, :-step].add_(shifts[centre - step][:, :, step:])
        return total, None


class _Maximum(torch.autograd.Function):
    """`amax` over axis 3. Its own backward pass goes through booleans, which is slow on CPUs."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor) -> Tensor:
        largest = inputs.amax(3)
        ctx.save_for_backward(inputs, largest)
        return largest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        inputs, largest = ctx.saved_tensors
        winners = torch.eq(inputs, largest.unsqueeze(3), out=torch.empty_like(inputs))
        return winners.mul_((gradient / winners.sum(3)).unsqueeze(3))
