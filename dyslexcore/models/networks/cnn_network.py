"""The paper's CNN: two convolutions, each pooled, then two dense layers."""

import torch
from torch import Tensor
from torch.nn import functional

from dyslexcore.models.networks.layers import (
    affine,
    affine_gradients,
    layer,
    product,
    through_output,
)
from dyslexcore.models.networks.network import Network, Parameter, Tape, Weights

POOL_WIDTH = 3


class CNN(Network):
    def describe(self, channels: int) -> dict[str, Parameter]:
        s = self.settings
        self.dropout, self.dropout_size = s["dropout"], s["dense_size"]
        self.columns_per_channel = s["kernel_1"]
        return (
            layer("conv_1", s["channels_1"], s["kernel_1"] * channels)
            | layer("conv_2", s["channels_2"], s["kernel_2"] * s["channels_1"])
            | layer("dense", s["dense_size"], s["channels_2"])
            | layer("output", self.outputs, s["dense_size"])
        )

    def forward(
        self, weights: Weights, inputs: Tensor, mask: Tensor, kept: Tensor | None, tape: Tape
    ) -> Tensor:
        members, _, words, sentences = inputs.shape
        tape.update(mask=mask, kept=kept)
        hidden = inputs * mask
        mask = functional.pad(mask, (0, 0, 0, -words % POOL_WIDTH))
        for number in (1, 2):
            words = mask.shape[2]
            windows = _windows(hidden, self.settings[f"kernel_{number}"], words)
            # Zeros on the padding leave both a sum and a maximum of ReLUs as they are.
            raw = affine(f"conv_{number}", weights, windows, tape).mul_(mask.view(members, 1, -1))
            width = POOL_WIDTH if number == 1 else words
            raw = raw.view(members, -1, words // width, width, sentences)
            counts = mask.view(members, 1, -1, width, sentences).sum(3)
            mask = counts.sign()
            if self.settings[f"pooling_{number}"] == "max":
                hidden = raw.amax(3).relu_()
            else:
                hidden = raw.relu_().sum(3).div_(counts.clamp_(min=1))
            tape[f"pooling_{number}"] = raw, hidden, counts
        hidden = affine("dense", weights, hidden.squeeze(2), tape).relu_()
        hidden = hidden if kept is None else hidden.mul_(kept)
        return affine("output", weights, hidden, tape).squeeze(1)

    def backward(
        self, weights: Weights, tape: Tape, d_logits: Tensor, d_weights: Weights, for_inputs: bool
    ) -> Tensor | None:
        gradient = _through_relu(through_output(weights, tape, d_logits, d_weights), tape["output"])
        gradient = gradient if tape["kept"] is None else gradient.mul_(tape["kept"])
        affine_gradients("dense", tape, gradient, d_weights)
        gradient = product(weights["dense"].mT, gradient).unsqueeze(2)
        for number in (2, 1):
            gradient = self._through_pooling(number, tape, gradient).flatten(2)
            affine_gradients(f"conv_{number}", tape, gradient, d_weights)
            if number == 1 and not for_inputs:
                return None
            gradient = product(weights[f"conv_{number}"].mT, gradient)
            gradient = _fold_windows(
                gradient, self.settings[f"kernel_{number}"], d_logits.shape[-1]
            )
        return gradient[:, :, : tape["mask"].shape[2]] * tape["mask"]

    def _through_pooling(self, number: int, tape: Tape, gradient: Tensor) -> Tensor:
        raw, pooled, counts = tape[f"pooling_{number}"]
        if self.settings[f"pooling_{number}"] == "average":
            return _through_relu((gradient / counts).unsqueeze(3).expand_as(raw), raw)
        # Comparing into floats avoids booleans, which are slow on CPUs. Ties share the gradient.
        winners = torch.eq(raw, pooled.unsqueeze(3), out=torch.empty_like(raw))
        shared = _through_relu(gradient, pooled).div_(winners.sum(3).clamp_(min=1))
        return winners.mul_(shared.unsqueeze(3))


def _through_relu(gradient: Tensor, output: Tensor) -> Tensor:
    return torch.ops.aten.threshold_backward.default(gradient, output, 0)


def _windows(inputs: Tensor, kernel: int, words: int) -> Tensor:
    """Stack each word's neighbours, so that a convolution is one product of matrices."""
    members, channels, given, sentences = inputs.shape
    padded = functional.pad(inputs, (0, 0, kernel // 2, kernel // 2 + words - given)).flatten(2)
    return padded.unfold(2, words * sentences, sentences).reshape(members, channels * kernel, -1)


def _fold_windows(gradient: Tensor, kernel: int, sentences: int) -> Tensor:
    members, rows, _ = gradient.shape
    shifts = gradient.view(members, rows // kernel, kernel, -1).unbind(2)
    centre = kernel // 2
    total = shifts[centre].clone()
    for step in range(1, centre + 1):
        total[:, :, step * sentences :].add_(shifts[centre + step][:, :, : -step * sentences])
        total[:, :, : -step * sentences].add_(shifts[centre - step][:, :, step * sentences :])
    return total.view(members, rows // kernel, -1, sentences)
