"""Dense layers with a member axis, where the networks spend most of their time."""

import numpy as np
import torch
from torch import Tensor

from dyslexcore.models.networks.network import Parameter, Tape, Weights


def product(left: Tensor, right: Tensor, out: Tensor | None = None) -> Tensor:
    """`torch.bmm`. On a CPU, NumPy's BLAS is up to four times faster for matrices this small."""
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
    gradient = d_logits.view(len(d_logits), -1, d_logits.shape[-1])
    affine_gradients("output", tape, gradient, d_weights)
    # With one output, the product is a plain multiplication, and far quicker as one.
    return (torch.mul if gradient.shape[1] == 1 else product)(weights["output"].mT, gradient)
