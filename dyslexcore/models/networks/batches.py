"""Gather each member's own sentences into one padded, scaled batch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.networks.inputs import gaze_inputs, text_inputs
from dyslexcore.models.sequences import Sequences

EMPTY = -1  # a place in a batch that holds no sentence


class Feeder:
    """The words on the device, and each member's fitted inputs."""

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
            encoded = [text_inputs(stimulus.values, own) for own in tables]
            self.text = self.tensor(np.concatenate(encoded))
            self.text_rows = stimulus.rows
            self.text_starts = np.arange(len(fitted)) % len(tables) * len(stimulus.values)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, dtype=self.dtype, device=self.device)

    def batch(self, members: np.ndarray, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        """Inputs and mask for `chosen`, which is [member, sentence]."""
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
        """The order of `chosen` by falling length; ties stay as they are."""
        return np.argsort(-self.lengths[chosen].astype("int16"), kind="stable")


def side_by_side(selections: Sequence[np.ndarray], multiple: int = 1) -> np.ndarray:
    """Stack selections of different sizes, filling up with EMPTY."""
    width = -(-max(map(len, selections)) // multiple) * multiple
    stacked = np.full((len(selections), width), EMPTY)
    for row, chosen in zip(stacked, selections, strict=True):
        row[: len(chosen)] = chosen
    return stacked
