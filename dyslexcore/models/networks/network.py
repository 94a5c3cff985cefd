"""`Network`, the base of the architectures, and its dense layers.

Many members are computed at once, each from one row of a flat table of parameters. Inputs are
[member, channel, word, sentence], and the mask is [member, 1, word, sentence] with 1 on words and
0 on the padding after them. With sentences innermost, every step works on contiguous numbers.

The networks are so small that autograd's bookkeeping would cost more than their arithmetic, so
each writes out its backward pass. The tests compare both passes with torch.nn.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dyslexcore.models.fitted import Settings

WORDS_AT_ONCE = 16_000  # over all members; more falls out of the processor's cache
Weights = dict[str, Tensor]
Tape = dict[str, Any]  # what a forward pass leaves for the backward pass


class Parameter(NamedTuple):
    rows: int
    columns: int
    fan_in: int


class Network(ABC):
    """An architecture. It holds no weights: they are passed in as [member, parameter]."""

    dropout = 0.0
    dropout_size = 0
    # The first layer's columns start with this many for each channel in turn.
    columns_per_channel = 1

    def __init__(self, settings: Settings, channels: int, outputs: int = 1) -> None:
        self.settings, self.channels, self.outputs = settings, channels, outputs
        self.layout = self.describe(channels)

    @abstractmethod
    def describe(self, channels: int) -> dict[str, Parameter]:
        """Return the shapes of the layers' weights, in the order in which they are stored."""

    @abstractmethod
    def forward(
        self, weights: Weights, inputs: Tensor, mask: Tensor, kept: Tensor | None, tape: Tape
    ) -> Tensor:
        """Return logits as [member, sentence]. `kept` is the dropout mask, already rescaled."""

    @abstractmethod
    def backward(
        self, weights: Weights, tape: Tape, d_logits: Tensor, d_weights: Weights, for_inputs: bool
    ) -> Tensor | None:
        """Overwrite `d_weights` unless it is empty, and return the inputs' gradient if asked."""

    def __call__(
        self, parameters: Tensor, inputs: Tensor, mask: Tensor, kept: Tensor | None = None
    ) -> Tensor:
        """Return the logits in a way that autograd, and so Captum, can differentiate."""
        return _Differentiable.apply(self, parameters, inputs, mask, kept)

    def unpack(self, parameters: Tensor) -> Weights:
        """Return each layer's weights as a view of `parameters`."""
        parts = parameters.split([p.rows * p.columns for p in self.layout.values()], dim=1)
        return {
            name: part.view(-1, shape.rows, shape.columns)
            for (name, shape), part in zip(self.layout.items(), parts, strict=True)
        }

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """Draw one member's weights, from the distributions that torch.nn uses."""
        return np.concatenate(
            [rng.uniform(-1, 1, p.rows * p.columns) / p.fan_in**0.5 for p in self.layout.values()]
        )

    def adopt(self, parameters: Tensor, pretrained: Tensor, measures: int) -> None:
        """Copy in what pre-training learned. The output layer and the text's weights stay."""
        teacher = type(self)(self.settings, measures + 1, outputs=measures)
        learned, weights = teacher.unpack(pretrained), self.unpack(parameters)
        first, *others = (name for name in weights if not name.startswith("output"))
        for name in others:
            weights[name][:] = learned[name]
        width = self.columns_per_channel
        weights[first][..., : measures * width] = learned[first][..., : measures * width]
        rest = learned[first][..., teacher.channels * width :]
        weights[first][..., self.channels * width :] = rest


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, network: Network, parameters: Tensor, inputs: Tensor, mask: Tensor, kept: Tensor
    ) -> Tensor:
        ctx.network, ctx.parameters, ctx.tape = network, parameters.detach(), {}
        weights = network.unpack(ctx.parameters)
        return network.forward(weights, inputs.detach(), mask.detach(), kept, ctx.tape)

    @staticmethod
    def backward(ctx: Any, d_logits: Tensor) -> tuple[Tensor | None, ...]:
        network, (_, for_parameters, for_inputs, _, _) = ctx.network, ctx.needs_input_grad
        d_parameters = torch.empty_like(ctx.parameters) if for_parameters else None
        d_weights = {} if d_parameters is None else network.unpack(d_parameters)
        weights = network.unpack(ctx.parameters)
        d_inputs = network.backward(weights, ctx.tape, d_logits.contiguous(), d_weights, for_inputs)
        return None, d_parameters, d_inputs, None, None


def product(left: Tensor, right: Tensor, out: Tensor | None = None) -> Tensor:
    """Multiply as `torch.bmm` does. On a CPU, NumPy is up to four times faster at this size."""
    if not left.is_cpu:
        result = torch.bmm(left, right)
        return result if out is None else out.copy_(result)
    with np.errstate(all="ignore"):  # a diverging member is noticed by its loss
        array = np.matmul(left.numpy(), right.numpy(), out=None if out is None else out.numpy())
    return torch.from_numpy(array) if out is None else out


def layer(name: str, outputs: int, inputs: int) -> dict[str, Parameter]:
    return {name: Parameter(outputs, inputs, inputs), f"{name}_bias": Parameter(outputs, 1, inputs)}


def affine(name: str, weights: Weights, inputs: Tensor, tape: Tape) -> Tensor:
    tape[name] = inputs
    return product(weights[name], inputs).add_(weights[f"{name}_bias"])


def affine_gradients(name: str, tape: Tape, gradient: Tensor, d_weights: Weights) -> None:
    if d_weights:
        product(gradient, tape[name].mT, out=d_weights[name])
        d_weights[f"{name}_bias"].copy_(gradient.sum(2, keepdim=True))


def through_output(weights: Weights, tape: Tape, d_logits: Tensor, d_weights: Weights) -> Tensor:
    """Pass the logits' gradient back through the output layer."""
    gradient = d_logits.view(len(d_logits), -1, d_logits.shape[-1])
    affine_gradients("output", tape, gradient, d_weights)
    # With one output, the product is a plain multiplication, and far quicker as one.
    return (torch.mul if gradient.shape[1] == 1 else product)(weights["output"].mT, gradient)
