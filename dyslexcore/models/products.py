"""Batched products of small matrices, where the networks spend most of their time."""

from typing import Any

import numpy as np
import torch
from torch import Tensor


def product(left: Tensor, right: Tensor, out: Tensor | None = None) -> Tensor:
    """`torch.bmm` without gradients. On a CPU, NumPy's BLAS is up to four times faster at this."""
    if not left.is_cpu:
        return torch.bmm(left, right, out=out)
    if out is None:
        out = left.new_empty(len(left), left.shape[1], right.shape[2])
    with np.errstate(all="ignore"):  # a diverging member is noticed by its loss
        np.matmul(left.detach().numpy(), right.detach().numpy(), out=out.numpy())
    return out


class Affine(torch.autograd.Function):
    """weight @ inputs + bias, for each member."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor, inputs: Tensor) -> Tensor:
        ctx.save_for_backward(weight, inputs)
        return product(weight, inputs).add_(bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        weight, inputs = ctx.saved_tensors
        for_weight, for_bias, for_inputs = ctx.needs_input_grad
        return (
            product(gradient, inputs.mT) if for_weight else None,
            gradient.sum(2, keepdim=True) if for_bias else None,
            product(weight.mT, gradient) if for_inputs else None,
        )
