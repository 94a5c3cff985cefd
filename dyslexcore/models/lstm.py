"""The paper's bidirectional LSTM: the mean of the hidden states, then one linear layer."""

from typing import Any

import torch
from torch import Tensor

from dyslexcore.models.network import Network, Parameter, layer
from dyslexcore.models.products import product


class LSTM(Network):
    """`gates` has both directions. Its rows are the input, forget, output and cell gates, and
    its columns the inputs, the bias and the hidden state."""

    def describe(self, channels: int) -> dict[str, Parameter]:
        size = self.settings["hidden_size"]
        return {"gates": Parameter(8 * size, channels + 1 + size, size)} | layer(
            "output", 1, 2 * size
        )

    def forward(
        self, weights: dict[str, Tensor], inputs: Tensor, mask: Tensor, kept: Tensor | None
    ) -> Tensor:
        members, _, words, sentences = inputs.shape
        lengths = mask.sum(2, keepdim=True)
        # Reversing each sentence within its own length leaves the padding last in both
        # directions, where it cannot reach a word.
        steps = torch.arange(words, device=mask.device).view(-1, 1)
        mirrored = (lengths.long() - 1 - steps).clamp(min=0)
        both = torch.stack([inputs, inputs.gather(2, mirrored.expand_as(inputs))], dim=1)
        shares = (mask / lengths.clamp(min=1)).repeat_interleave(2, dim=0)
        gates = weights["gates"].reshape(2 * members, 4 * self.settings["hidden_size"], -1)
        mean = _MeanState.apply(gates, both.flatten(0, 1), shares).view(members, -1, sentences)
        return (weights["output"].mT * mean).sum(1) + weights["output_bias"].squeeze(1)


class _MeanState(torch.autograd.Function):
    """The recurrence, with its backward pass written out so that no step allocates memory.

    tanh(x) is computed as 2 sigmoid(2x) - 1, which is several times faster on some CPUs and
    lets all four gates share one call.
    """

    @staticmethod
    def forward(ctx: Any, weights: Tensor, inputs: Tensor, shares: Tensor) -> Tensor:
        members, channels, words, sentences = inputs.shape
        size = weights.shape[1] // 4
        doubled = torch.cat([weights[:, : 3 * size], 2 * weights[:, 3 * size :]], dim=1)
        joined = inputs.new_empty(words + 1, members, channels + 1 + size, sentences)
        joined[:-1, :, :channels] = inputs.permute(2, 0, 1, 3)
        joined[:, :, channels] = 1
        states = joined[:, :, channels + 1 :].unbind()
        states[0].zero_()
        gates = inputs.new_empty(words, members, 4 * size, sentences)
        cells = inputs.new_zeros(words + 1, members, size, sentences).unbind()
        squashed = inputs.new_empty(words, members, size, sentences).unbind()
        mean = torch.zeros_like(cells[0])
        minus_one = inputs.new_full((), -1)
        for t, share in enumerate(shares.unbind(2)):
            active = product(doubled, joined[t], out=gates[t]).sigmoid_()
            enter, forget, leave, proposal = active.chunk(4, dim=1)
            torch.add(minus_one, proposal, alpha=2, out=proposal)
            cell = torch.mul(forget, cells[t], out=cells[t + 1]).addcmul_(enter, proposal)
            torch.add(cell, cell, out=squashed[t]).sigmoid_()
            torch.add(minus_one, squashed[t], alpha=2, out=squashed[t])
            mean.addcmul_(torch.mul(leave, squashed[t], out=states[t + 1]), share)
        ctx.save_for_backward(weights, shares)
        ctx.steps = (joined, gates, cells, squashed)
        return mean

    @staticmethod
    def backward(ctx: Any, d_mean: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        weights, shares = ctx.saved_tensors
        joined, gates, cells, squashed = ctx.steps
        words, members, _, sentences = gates.shape
        size = d_mean.shape[1]
        for_weights, for_inputs, _ = ctx.needs_input_grad
        d_weights = torch.zeros_like(weights) if for_weights else None
        d_step = torch.empty_like(weights)
        back = (weights if for_inputs else weights[:, :, -size:]).mT.contiguous()
        d_joined = gates.new_zeros(words + 1, members, back.shape[1], sentences)
        d_gates = torch.empty_like(gates[0])
        d_enter, d_forget, d_leave, d_proposal = d_gates.chunk(4, dim=1)
        d_sigmoids = d_gates[:, : 3 * size]
        d_cell, scratch = torch.zeros_like(cells[0]), torch.empty_like(cells[0])
        through_tanh = torch.ops.aten.tanh_backward.grad_input
        through_sigmoid = torch.ops.aten.sigmoid_backward.grad_input
        for t in reversed(range(words)):
            enter, forget, leave, proposal = gates[t].chunk(4, dim=1)
            d_state = d_joined[t + 1, :, -size:].addcmul_(d_mean, shares[:, :, t])
            torch.mul(d_state, squashed[t], out=d_leave)
            d_cell.addcmul_(through_tanh(d_state, squashed[t], grad_input=scratch), leave)
            torch.mul(d_cell, proposal, out=d_enter)
            torch.mul(d_cell, cells[t], out=d_forget)
            through_tanh(d_cell, proposal, grad_input=d_proposal).mul_(enter)
            through_sigmoid(d_sigmoids, gates[t, :, : 3 * size], grad_input=d_sigmoids)
            d_cell.mul_(forget)
            if d_weights is not None:
                d_weights += product(d_gates, joined[t].mT.contiguous(), out=d_step)
            if t or for_inputs:
                product(back, d_gates, out=d_joined[t])
        d_inputs = d_joined[:-1, :, : -size - 1].permute(1, 2, 0, 3) if for_inputs else None
        return d_weights, d_inputs, None
