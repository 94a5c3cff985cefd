"""The networks as attribution sees them."""

import dataclasses

import numpy as np
from torch import Tensor

from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.networks import additive_network
from dyslexcore.models.networks.departure_network import TEXT, Ensemble, Words, in_output_unit
from dyslexcore.models.networks.inference import restore
from dyslexcore.models.networks.inputs import input_names
from dyslexcore.models.networks.network import Network
from dyslexcore.models.norms import word_norms
from dyslexcore.models.probe import Probe, padded
from dyslexcore.models.sequences import Sequences


class NetworkProbe(Probe):
    learned = ("parameters",)

    def __init__(
        self, kind: type[Network], steps: tuple[int, ...], model: FoldModel, sequences: Sequences
    ) -> None:
        self.model, self.sequences, self.steps = model, sequences, steps
        self._network, self._parameters, self._feeder = restore(kind, model, sequences)
        self.names = input_names(sequences, self._feeder.channels)
        self.reading_channels = len(sequences.measures)

    def on(self, sequences: Sequences) -> Probe:
        return NetworkProbe(type(self._network), self.steps, self.model, sequences)

    def batch(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        batch = self._feeder.batch(np.array([0]), chosen[None])
        inputs, mask = (part[0].permute(2, 0, 1).contiguous() for part in batch)
        return inputs, mask

    def logit(self, inputs: Tensor, mask: Tensor) -> Tensor:
        inputs, mask = (part.permute(1, 2, 0).contiguous()[None] for part in (inputs, mask))
        return self._network(self._parameters, inputs, mask)[0]


class DepartureProbe(Probe):
    """The recommended LSTM or CNN. It reads departures from the reader's peers, who are at zero."""

    learned = ("parameters",)

    def __init__(self, steps: tuple[int, ...], model: FoldModel, sequences: Sequences) -> None:
        self.model, self.steps = model, steps
        self.sequences = dataclasses.replace(sequences, peers=None)
        self.names = word_norms.channel_names(sequences)
        self.reading_channels = len(self.names)
        if stimulus := sequences.stimulus:
            self.names += stimulus.features[: len(model.weights[f"{TEXT}/mean"])]
        self._ensemble = Ensemble.restored(model, sequences, len(self.names) + word_norms.TRAITS)

    def on(self, sequences: Sequences) -> Probe:
        return DepartureProbe(self.steps, self.model, sequences)

    def untrained(self, rng: np.random.Generator) -> FoldModel:
        """The line is flat, as before training: with any slope, it would mark slow words."""
        model = super().untrained(rng)
        flat = np.zeros_like(model.weights["line"])
        return dataclasses.replace(model, weights=model.weights | {"line": flat})

    def batch(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        words = Words.of(self.model, self.sequences, chosen)
        batch = words.batch(words.starts[None], words.lengths[None])
        inputs, mask = (part[0].permute(2, 0, 1).contiguous() for part in batch)
        return inputs, mask

    def logit(self, inputs: Tensor, mask: Tensor) -> Tensor:
        inputs, mask = (part.permute(1, 2, 0).contiguous()[None] for part in (inputs, mask))
        return in_output_unit(self.model, self._ensemble.mean_output(inputs, mask))


class AdditiveProbe(Probe):
    steps = (16, 64, 256, 1024)
    learned = additive_network.LEARNED

    def __init__(self, model: FoldModel, sequences: Sequences) -> None:
        self.model, self.sequences = model, sequences
        self.names = word_norms.channel_names(sequences)
        self.reading_channels = len(self.names)

    def on(self, sequences: Sequences) -> Probe:
        return AdditiveProbe(self.model, sequences)

    def batch(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        rows = self.sequences.word_rows(chosen)
        words = word_norms.word_inputs(self.sequences, self.model.weights, rows)
        return padded(words, self.sequences.lengths[chosen])

    def logit(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return self.terms(inputs, mask).sum(1)

    def terms(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return additive_network.contributions(self.model, inputs, mask)
