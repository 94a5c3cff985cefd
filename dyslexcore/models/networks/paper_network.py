"""Run a network under the paper's protocol: its batches, its scores and its probe."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.networks.inputs import gaze_inputs, text_inputs
from dyslexcore.models.networks.network import WORDS_AT_ONCE, Network
from dyslexcore.models.probe import Probe
from dyslexcore.models.sequences import Sequences

EMPTY = -1  # a place in a batch that holds no sentence


class Feeder:
    """Gathers each member's sentences into one padded batch, scaled by its `fitted` inputs."""

    def __init__(
        self,
        sequences: Sequences,
        fitted: Sequence[Arrays],
        device: str = "cpu",
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.device, self.dtype = device, dtype
        self.lengths = np.append(sequences.lengths, 0)  # the last entry serves EMPTY
        self.starts = np.append(sequences.starts, 0)
        self.labels = np.append(sequences.labels, 0)
        self.gaze = self.tensor(gaze_inputs(sequences))
        self.scale = self.tensor(np.stack([inputs["scale"] for inputs in fitted]))
        self.shift = -self.tensor(np.stack([inputs["mean"] for inputs in fitted])) * self.scale
        self.channels = self.scale.shape[1]
        self.text = None
        if stimulus := sequences.stimulus:
            # Members with an encoder each have their own table; the others share one.
            tables = fitted if "encoder_weight" in fitted[0] else fitted[:1]
            encoded = [text_inputs(stimulus.values, inputs) for inputs in tables]
            self.text = self.tensor(np.concatenate(encoded))
            self.text_rows = stimulus.rows
            self.text_starts = np.arange(len(fitted)) % len(tables) * len(stimulus.values)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=self.dtype, device=self.device)

    def batch(self, members: np.ndarray, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return inputs and mask for `chosen`, which is [member, sentence]."""
        lengths = self.lengths[chosen][:, None]
        steps = np.arange(max(lengths.max(), 1))[:, None]
        real = steps < lengths
        rows = ((self.starts[chosen][:, None] + steps) * real).reshape(len(members), -1)
        inputs = self._gather(self.gaze, rows).contiguous()
        if self.text is not None:
            text = self._gather(self.text, self.text_rows[rows] + self.text_starts[members, None])
            inputs = torch.cat([inputs, text], dim=1)
        owners = torch.as_tensor(members, device=self.device)
        inputs.mul_(self.scale[owners, :, None]).add_(self.shift[owners, :, None]).nan_to_num_(0)
        return inputs.view(len(members), -1, *real.shape[1:]), self.tensor(real[:, None])

    def _gather(self, table: Tensor, rows: np.ndarray) -> Tensor:
        index = torch.as_tensor(rows.ravel(), device=self.device)
        return table.index_select(0, index).view(*rows.shape, -1).mT

    def longest_first(self, chosen: np.ndarray) -> np.ndarray:
        """Return the order of `chosen` by falling length; ties stay as they are."""
        return np.argsort(-self.lengths[chosen].astype("int16"), kind="stable")


def side_by_side(selections: Sequence[np.ndarray], multiple: int = 1) -> np.ndarray:
    """Stack selections of different sizes, filling up with EMPTY."""
    width = -(-max(map(len, selections)) // multiple) * multiple
    stacked = np.full((len(selections), width), EMPTY)
    for row, chosen in zip(stacked, selections, strict=True):
        row[: len(chosen)] = chosen
    return stacked


@torch.no_grad()
def logits(
    network: Network,
    parameters: Tensor,
    feeder: Feeder,
    members: np.ndarray,
    selections: Sequence[np.ndarray],
) -> list[np.ndarray]:
    """Return the logits of each row of `parameters` on its selection of sentences.

    `members` says whose fitted inputs each row uses.
    """
    orders = [feeder.longest_first(chosen) for chosen in selections]
    plan = side_by_side([chosen[order] for chosen, order in zip(selections, orders, strict=True)])
    parts, done = [], 0
    while done < plan.shape[1]:
        width = (
            max(WORDS_AT_ONCE // (len(plan) * feeder.lengths[plan[:, done]].max()) // 16, 1) * 16
        )
        parts.append(network(parameters, *feeder.batch(members, plan[:, done : done + width])))
        done += width
    joined = torch.cat(parts, dim=1).cpu().numpy().astype("float64")
    return [row[np.argsort(order)] for row, order in zip(joined, orders, strict=True)]


def restore(
    kind: type[Network], model: FoldModel, sequences: Sequences
) -> tuple[Network, Tensor, Feeder]:
    """Return a fold model's architecture, its parameters, and a feeder for the sequences."""
    feeder = Feeder(sequences, [model.weights])
    network = kind(model.settings, feeder.channels)
    return network, torch.tensor(model.weights["parameters"])[None], feeder


def network_scores(
    kind: type[Network], model: FoldModel, sequences: Sequences, chosen: np.ndarray
) -> np.ndarray:
    return expit(logits(*restore(kind, model, sequences), np.array([0]), [chosen])[0])


class PaperProbe(Probe):
    learned = ("parameters",)

    def __init__(
        self, kind: type[Network], steps: tuple[int, ...], model: FoldModel, sequences: Sequences
    ) -> None:
        self.model, self.sequences, self.steps = model, sequences, steps
        self._network, self._parameters, self._feeder = restore(kind, model, sequences)
        features = sequences.stimulus.features if sequences.stimulus else ()
        self.names = (*sequences.measures, *features)[: self._feeder.channels]
        self.reading_channels = len(sequences.measures)

    def on(self, sequences: Sequences) -> Probe:
        return PaperProbe(type(self._network), self.steps, self.model, sequences)

    def batch(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        batch = self._feeder.batch(np.array([0]), chosen[None])
        inputs, mask = (part[0].permute(2, 0, 1).contiguous() for part in batch)
        return inputs, mask

    def logit(self, inputs: Tensor, mask: Tensor) -> Tensor:
        inputs, mask = (part.permute(1, 2, 0).contiguous()[None] for part in (inputs, mask))
        return self._network(self._parameters, inputs, mask)[0]
