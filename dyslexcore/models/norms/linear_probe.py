"""The model `norms` as attribution sees it. Apart from `linear.py`, since it needs torch."""

import dataclasses

import numpy as np
import torch
from torch import Tensor

from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.norms.departures import basis, departures, traits
from dyslexcore.models.probe import Probe, padded
from dyslexcore.models.sequences import Sequences


class NormsProbe(Probe):
    """Its inputs are already departures from the reader's peers, so those are at zero."""

    steps = (0,)
    learned = ("coefficients",)

    def __init__(self, model: FoldModel, sequences: Sequences) -> None:
        super().__init__(model, dataclasses.replace(sequences, peers=None))

    def batch(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        about = (self.sequences, self.model.weights, chosen)
        return padded(np.c_[departures(*about), traits(*about)], self.sequences.lengths[chosen])

    def logit(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return self.parts(inputs, mask).sum((1, 2)) + self.model.weights["intercept"].item()

    def parts(self, inputs: Tensor, mask: Tensor) -> Tensor:
        functions = basis(inputs[:, : len(self.names)], inputs[:, len(self.names) :])
        coefficients = torch.tensor(self.model.weights["coefficients"])[:, :, None]
        terms = [function * row for function, row in zip(functions, coefficients, strict=True)]
        return torch.stack(terms).sum(0) * mask / mask.sum(2, keepdim=True)
