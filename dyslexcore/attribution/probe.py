"""Any word-level model as a function of its scaled inputs, which is what attribution needs.

Inputs are [sentence, channel, word], and masks [sentence, 1, word].
"""

import dataclasses
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dyslexcore.models import word_norms
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.networks import additive_network
from dyslexcore.models.networks.inference import restore
from dyslexcore.models.networks.inputs import input_names
from dyslexcore.models.sequences import Sequences


class Probe:
    """`names` has an entry for each leading channel; any others are fixed traits of the word."""

    def __init__(self, model: FoldModel, sequences: Sequences) -> None:
        self.model, self.sequences, self.is_additive = model, sequences, model.kind == "additive"
        if self.is_additive:
            self.names = word_norms.channel_names(sequences)
        else:
            self._network, self._parameters, self._feeder = restore(model, sequences)
            self.names = input_names(sequences, self._feeder.channels)

    def batch(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        if not self.is_additive:
            batch = self._feeder.batch(np.array([0]), chosen[None])
            inputs, mask = (part[0].permute(2, 0, 1).contiguous() for part in batch)
            return inputs, mask
        words = word_norms.word_inputs(
            self.sequences, self.model.weights, self.sequences.word_rows(chosen)
        )
        sentences = torch.from_numpy(words).split(self.sequences.lengths[chosen].tolist())
        ones = [torch.ones(len(sentence), 1) for sentence in sentences]
        inputs, mask = (
            pad_sequence(list(parts), batch_first=True).mT for parts in (sentences, ones)
        )
        return inputs, mask

    def logit(self, inputs: Tensor, mask: Tensor) -> Tensor:
        if self.is_additive:
            return additive_network.contributions(self.model, inputs, mask).sum(1)
        inputs, mask = (part.permute(1, 2, 0).contiguous()[None] for part in (inputs, mask))
        return self._network(self._parameters, inputs, mask)[0]

    def origin(self, chosen: np.ndarray, inputs: Tensor, baseline: str = "controls") -> Tensor:
        origin, moving = inputs.detach().clone(), len(self.names)
        stored = {"controls": "baseline", "everyone": "everyone"}.get(baseline, "")
        vector = self.model.weights.get(stored, np.zeros(moving, "float32"))
        origin[:, :moving] = torch.tensor(vector[:moving])[:, None]
        if baseline == "skipped":
            gaze = moving if self.is_additive else len(self.sequences.measures)
            origin[:, :gaze] = self._unread.batch(chosen)[0][:, :gaze]
        return origin

    @cached_property
    def _unread(self) -> "Probe":
        values, fixated = self.sequences.values * np.nan, np.zeros_like(self.sequences.fixated)
        return Probe(
            self.model, dataclasses.replace(self.sequences, values=values, fixated=fixated)
        )
