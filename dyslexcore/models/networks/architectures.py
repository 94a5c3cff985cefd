"""The LSTM and the CNN of Haller et al. (2022), as architectures. Both protocols use them."""

import torch
from torch import Tensor
from torch.nn import functional

from dyslexcore.models.networks.network import (
    Network,
    Parameter,
    Tape,
    Weights,
    affine,
    affine_gradients,
    layer,
    product,
    through_output,
)

POOL_WIDTH = 3


class LSTM(Network):
    """A bidirectional LSTM, the mean of its hidden states, and one linear layer.

    The weights `gates` hold both directions. Their rows are the input, forget, output and cell
    gates, and their columns the inputs, the bias and the hidden state.
    """

    def describe(self, channels: int) -> dict[str, Parameter]:
        self.size = size = self.settings["hidden_size"]
        gates = Parameter(8 * size, channels + 1 + size, size)
        return {"gates": gates} | layer("output", self.outputs, 2 * size)

    def forward(
        self, weights: Weights, inputs: Tensor, mask: Tensor, kept: Tensor | None, tape: Tape
    ) -> Tensor:
        members, _, words, sentences = inputs.shape
        lengths = mask.sum(2, keepdim=True)
        # Reversing each sentence within its own length leaves the padding last in both
        # directions, where it cannot reach a word.
        steps = torch.arange(words, device=mask.device).view(-1, 1)
        mirrored = (lengths.long() - 1 - steps).remainder_(words).expand_as(inputs)
        both = torch.stack([inputs, inputs.gather(2, mirrored)], dim=1).flatten(0, 1)
        tape["mirrored"] = mirrored
        tape["gates"] = weights["gates"].reshape(2 * members, 4 * self.size, -1)
        tape["shares"] = (mask / lengths.clamp(min=1)).repeat_interleave(2, dim=0).unbind(2)
        mean = self._mean_state(both, tape).view(members, -1, sentences)
        return affine("output", weights, mean, tape).squeeze(1)

    def backward(
        self, weights: Weights, tape: Tape, d_logits: Tensor, d_weights: Weights, for_inputs: bool
    ) -> Tensor | None:
        members, sentences = len(d_logits), d_logits.shape[-1]
        d_mean = through_output(weights, tape, d_logits, d_weights).reshape(
            -1, self.size, sentences
        )
        d_gates = torch.zeros_like(tape["gates"]) if d_weights else None
        d_joined = self._through_time(tape, d_mean, d_gates, for_inputs)
        if d_gates is not None:
            d_weights["gates"].copy_(d_gates.view_as(d_weights["gates"]))
        if not for_inputs:
            return None
        d_both = d_joined[:-1, :, : -self.size - 1].permute(1, 2, 0, 3).unflatten(0, (members, 2))
        return d_both[:, 0] + d_both[:, 1].gather(2, tape["mirrored"])

    def _mean_state(self, inputs: Tensor, tape: Tape) -> Tensor:
        """Run the cells over the words, and return the mean hidden state.

        tanh(x) is computed as 2 sigmoid(2x) - 1, which is several times faster on some CPUs and
        lets all four gates share one call.
        """
        members, channels, words, sentences = inputs.shape
        size, doubled = self.size, tape["gates"].clone()
        doubled[:, 3 * size :].mul_(2)
        joined = inputs.new_empty(words + 1, members, channels + 1 + size, sentences)
        joined[:-1, :, :channels] = inputs.permute(2, 0, 1, 3)
        joined[:, :, channels] = 1
        states = joined[:, :, channels + 1 :].unbind()
        gates = inputs.new_empty(words, members, 4 * size, sentences).unbind()
        cells = inputs.new_empty(words + 1, members, size, sentences).unbind()
        squashed = inputs.new_empty(words, members, size, sentences).unbind()
        states[0].zero_()
        mean = cells[0].zero_().clone()
        minus_one = inputs.new_full((), -1)
        for t, share in enumerate(tape["shares"]):
            active = product(doubled, joined[t], out=gates[t]).sigmoid_()
            enter, forget, leave, proposal = active.chunk(4, dim=1)
            torch.add(minus_one, proposal, alpha=2, out=proposal)
            cell = torch.mul(forget, cells[t], out=cells[t + 1]).addcmul_(enter, proposal)
            torch.add(cell, cell, out=squashed[t]).sigmoid_()
            torch.add(minus_one, squashed[t], alpha=2, out=squashed[t])
            mean.addcmul_(torch.mul(leave, squashed[t], out=states[t + 1]), share)
        tape["steps"] = joined, gates, cells, squashed
        return mean

    def _through_time(
        self, tape: Tape, d_mean: Tensor, d_weights: Tensor | None, for_inputs: bool
    ) -> Tensor:
        """Pass the gradient back over the words, and add the gates' to `d_weights`."""
        joined, gates, cells, squashed = tape["steps"]
        members, size, sentences = d_mean.shape
        back = (tape["gates"] if for_inputs else tape["gates"][:, :, -size:]).mT
        d_joined = d_mean.new_empty(len(joined), members, back.shape[1], sentences)
        d_states = d_joined[:, :, -size:].unbind()
        d_states[-1].zero_()
        d_gates, d_step = torch.empty_like(gates[0]), torch.empty_like(tape["gates"])
        d_enter, d_forget, d_leave, d_proposal = d_gates.chunk(4, dim=1)
        d_sigmoids = d_gates[:, : 3 * size]
        d_cell, scratch = torch.zeros_like(d_mean), torch.empty_like(d_mean)
        through_tanh = torch.ops.aten.tanh_backward.grad_input
        through_sigmoid = torch.ops.aten.sigmoid_backward.grad_input
        for t in reversed(range(len(gates))):
            enter, forget, leave, proposal = gates[t].chunk(4, dim=1)
            d_state = d_states[t + 1].addcmul_(d_mean, tape["shares"][t])
            torch.mul(d_state, squashed[t], out=d_leave)
            d_cell.addcmul_(through_tanh(d_state, squashed[t], grad_input=scratch), leave)
            torch.mul(d_cell, proposal, out=d_enter)
            torch.mul(d_cell, cells[t], out=d_forget)
            through_tanh(d_cell, proposal, grad_input=d_proposal).mul_(enter)
            through_sigmoid(d_sigmoids, gates[t][:, : 3 * size], grad_input=d_sigmoids)
            d_cell.mul_(forget)
            if d_weights is not None:
                d_weights += product(d_gates, joined[t].mT.contiguous(), out=d_step)
            if t or for_inputs:
                product(back, d_gates, out=d_joined[t])
        return d_joined


class CNN(Network):
    """Two convolutions, each pooled, and then two dense layers."""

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
    """Undo `_windows` for a gradient: sum each word's share of all windows that held it."""
    members, rows, _ = gradient.shape
    shifts = gradient.view(members, rows // kernel, kernel, -1).unbind(2)
    centre = kernel // 2
    total = shifts[centre].clone()
    for step in range(1, centre + 1):
        total[:, :, step * sentences :].add_(shifts[centre + step][:, :, : -step * sentences])
        total[:, :, : -step * sentences].add_(shifts[centre - step][:, :, step * sentences :])
    return total.view(members, rows // kernel, -1, sentences)


ARCHITECTURES: dict[str, type[Network]] = {"lstm": LSTM, "cnn": CNN}
