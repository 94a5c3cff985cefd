"""A word-level model as a function of its scaled inputs, which is what attribution needs.

Inputs are [sentence, channel, word], and masks [sentence, 1, word].
"""

import dataclasses
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.norms.word_norms import channel_names
from dyslexcore.models.sequences import Sequences


class Probe(ABC):
    """One fold model on one set of sequences.

    Attributes:
        names: One for each leading channel. Any further channels are fixed traits of the word.
        reading_channels: How many of the first channels describe the reading.
        steps: The steps of integrated gradients at each try; 0 for a model with `parts`.
        learned: The names of the weights that training sets.
    """

    steps: tuple[int, ...]
    learned: tuple[str, ...]

    def __init__(self, model: FoldModel, sequences: Sequences) -> None:
        self.model, self.sequences = model, sequences
        self.names = channel_names(sequences)
        self.reading_channels = len(self.names)

    def on(self, sequences: Sequences) -> "Probe":
        """Return the same model on other recordings."""
        return type(self)(self.model, sequences)

    @abstractmethod
    def batch(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return the inputs and mask of the chosen sentences."""

    @abstractmethod
    def logit(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Return each sentence's logit, or predicted number."""

    def terms(self, inputs: Tensor, mask: Tensor) -> Tensor | None:
        """Return the logit's terms as [sentence, word], if it is a sum over words."""
        return None

    def parts(self, inputs: Tensor, mask: Tensor) -> Tensor | None:
        """Return the logit's parts as [sentence, channel, word], if they are independent."""
        return None

    def untrained(self, rng: np.random.Generator) -> FoldModel:
        """Return the model with random numbers of the same spread in place of what it learned."""
        noise = {
            name: rng.normal(0, array.std(), array.shape).astype("float32")
            for name, array in self.model.weights.items()
            if name in self.learned
        }
        return dataclasses.replace(self.model, weights=self.model.weights | noise)

    def origin(self, chosen: np.ndarray, inputs: Tensor, baseline: str = "controls") -> Tensor:
        """Return the inputs that attributions start from, for the named `baseline`."""
        origin, gaze = inputs.detach().clone(), self.reading_channels
        # Peers read the same word, so the features of its text stay.
        moving = gaze if baseline == "peers" else len(self.names)
        stored = {"everyone": "everyone", "skipped": ""}.get(baseline, "baseline")
        origin[:, :moving] = 0
        if stored in self.model.weights:
            vector = self.model.weights[stored][:moving]
            origin[:, : len(vector)] = torch.tensor(vector)[:, None]
        if baseline == "skipped":
            origin[:, :gaze] = self._unread.batch(chosen)[0][:, :gaze]
        if baseline == "peers" and (peers := self.sequences.peers):
            known = np.arange(inputs.shape[2]) < self.sequences.lengths[chosen, None]
            known[known.copy()] = peers.known[self.sequences.word_rows(chosen)]
            as_peers = self._as_peers.batch(chosen)[0][:, :gaze]
            origin[:, :gaze] = as_peers.where(torch.from_numpy(known)[:, None], origin[:, :gaze])
        return origin

    @cached_property
    def _unread(self) -> "Probe":
        return self._read_as(self.sequences.values * np.nan, np.zeros_like(self.sequences.fixated))

    @cached_property
    def _as_peers(self) -> "Probe":
        assert self.sequences.peers is not None
        return self._read_as(self.sequences.peers.values, self.sequences.peers.fixated)

    def _read_as(self, values: np.ndarray, fixated: np.ndarray) -> "Probe":
        return self.on(dataclasses.replace(self.sequences, values=values, fixated=fixated))


def padded(words: np.ndarray, lengths: np.ndarray) -> tuple[Tensor, Tensor]:
    """Return inputs and mask, from the sentences' words end to end."""
    sentences = torch.from_numpy(words).split(lengths.tolist())
    ones = [torch.ones(len(sentence), 1) for sentence in sentences]
    inputs, mask = (pad_sequence(list(parts), batch_first=True).mT for parts in (sentences, ones))
    return inputs, mask
