"""What the networks share: many members, each one row of a flat table of parameters.

Inputs are [member, channel, word, sentence], and the mask is [member, 1, word, sentence] with 1
on words and 0 on the padding after them. With sentences innermost, every step along the words
works on long contiguous runs of numbers.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from torch import Tensor

from dyslexcore.models.products import Affine
from dyslexcore.models.records import Settings


class Parameter(NamedTuple):
    rows: int
    columns: int
    fan_in: int


class Network(ABC):
    """An architecture. It holds no weights: they are passed in as [member, parameter]."""

    dropout = 0.0
    dropout_size = 0

    def __init__(self, settings: Settings, channels: int) -> None:
        self.settings = settings
        self.layout = self.describe(channels)

    @abstractmethod
    def describe(self, channels: int) -> dict[str, Parameter]: ...

    @abstractmethod
    def forward(
        self, weights: dict[str, Tensor], inputs: Tensor, mask: Tensor, kept: Tensor | None
    ) -> Tensor: ...

    def __call__(
        self, parameters: Tensor, inputs: Tensor, mask: Tensor, kept: Tensor | None = None
    ) -> Tensor:
        """Logits as [member, sentence]. `kept` is the dropout mask, already rescaled."""
        return self.forward(self.unpack(parameters), inputs, mask, kept)

    def unpack(self, parameters: Tensor) -> dict[str, Tensor]:
        parts = parameters.split([p.rows * p.columns for p in self.layout.values()], dim=1)
        return {
            name: part.view(-1, shape.rows, shape.columns)
            for (name, shape), part in zip(self.layout.items(), parts, strict=True)
        }

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """One member's weights, from the distributions that torch.nn uses."""
        return np.concatenate(
            [rng.uniform(-1, 1, p.rows * p.columns) / p.fan_in**0.5 for p in self.layout.values()]
        )


def layer(name: str, outputs: int, inputs: int) -> dict[str, Parameter]:
    return {name: Parameter(outputs, inputs, inputs), f"{name}_bias": Parameter(outputs, 1, inputs)}


def affine(weights: dict[str, Tensor], name: str, inputs: Tensor) -> Tensor:
    return Affine.apply(weights[name], weights[f"{name}_bias"], inputs)
