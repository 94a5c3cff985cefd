"""The recommended networks' forward pass: a line in reading time, plus a network's correction.

Inputs are [member, channel, word, sentence], and the mask is [member, 1, word, sentence]. The
channels are the departures, then any features of the text, then the word's length and frequency.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dyslexcore.execution.arrays import Arrays, under_prefix
from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.networks.architectures import ARCHITECTURES
from dyslexcore.models.networks.inputs import text_inputs
from dyslexcore.models.networks.network import WORDS_AT_ONCE, Network
from dyslexcore.models.norms.departures import departures, time_channel, traits
from dyslexcore.models.norms.word_norms import TRAITS
from dyslexcore.models.probe import Probe
from dyslexcore.models.sequences import Sequences

TEXT = "text"  # among the weights, the prefix of the stimulus's encoder and scaling
# The line's slope is stored this many times smaller, so that it is learned before the network.
SLOPE_GAIN = 3


class Words:
    """The inputs of some sentences' words, end to end."""

    def __init__(
        self, sequences: Sequences, chosen: np.ndarray, weights: Arrays, departed: np.ndarray
    ) -> None:
        """`departed` has those words' departures, as [word, channel]."""
        self.lengths = sequences.lengths[chosen]
        self.starts = np.cumsum(self.lengths) - self.lengths
        self._departures = _tensor(departed)
        self._traits = _tensor(traits(sequences, weights, chosen))
        # BERT's vectors are long, so they are kept once for each word of the text.
        self._text, self._text_rows = torch.empty(1, 0), np.zeros(len(departed), int)
        if stimulus := sequences.stimulus:
            fitted = under_prefix(TEXT, weights)
            scaled = (text_inputs(stimulus.values, fitted) - fitted["mean"]) * fitted["scale"]
            self._text = _tensor(np.nan_to_num(scaled))
            self._text_rows = stimulus.rows[sequences.word_rows(chosen)]
        self.channels = sum(part.shape[1] for part in (self._departures, self._text, self._traits))

    @classmethod
    def of(cls, model: FoldModel, sequences: Sequences, chosen: np.ndarray) -> "Words":
        return cls(sequences, chosen, model.weights, departures(sequences, model.weights, chosen))

    def batch(self, starts: np.ndarray, lengths: np.ndarray) -> tuple[Tensor, Tensor]:
        """Return inputs and mask for runs of words, which are given as [member, sentence]."""
        places = np.arange(lengths.max())[:, None]
        is_word = places < lengths[:, None]
        rows = np.where(is_word, starts[:, None] + places, 0)
        parts = [
            functional.embedding(torch.from_numpy(index), table)
            for table, index in (
                (self._departures, rows),
                (self._text, self._text_rows[rows]),
                (self._traits, rows),
            )
            if table.shape[1]
        ]
        inputs = torch.cat(parts, dim=3).permute(0, 3, 1, 2).contiguous()
        return inputs, _tensor(is_word[:, None])


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A few members of one architecture.

    Attributes:
        network: The architecture.
        parameters: The networks' weights, as [member, parameter].
        line: Each member's slope and intercept, as [member, 2].
        time_channel: The input that the line reads. Without one, the line is flat.
    """

    network: Network
    parameters: Tensor
    line: Tensor
    time_channel: int | None

    @classmethod
    def restored(cls, model: FoldModel, sequences: Sequences, channels: int) -> "Ensemble":
        parameters, line = (torch.tensor(model.weights[name]) for name in ("parameters", "line"))
        return cls(
            architecture(model.settings, channels), parameters, line, time_channel(sequences)
        )

    def line_and_correction(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return the two terms of each member's output, as [member, sentence]."""
        correction = self.network(self.parameters, inputs, mask)
        slope, intercept = self.line.split(1, dim=1)
        if self.time_channel is None:
            return intercept.expand_as(correction), correction
        mean_time = (inputs[:, self.time_channel] * mask[:, 0]).sum(1) / mask[:, 0].sum(1)
        return SLOPE_GAIN * slope * mean_time + intercept, correction

    def mean_output(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Return the members' mean for each sentence of a batch that has one member."""
        inputs, mask = (part.expand(len(self.line), -1, -1, -1) for part in (inputs, mask))
        line, correction = self.line_and_correction(inputs, mask)
        return (line + correction).mean(0)


def architecture(settings: Settings, channels: int) -> Network:
    return ARCHITECTURES[settings["architecture"]](settings, channels)


def in_output_unit(model: FoldModel, outputs: Tensor) -> Tensor:
    """Undo the standardising of the target, on which a regression is trained."""
    scale, shift = model.weights["output_unit"].tolist()
    return scale * outputs + shift


@torch.no_grad()
def sentence_outputs(model: FoldModel, sequences: Sequences, chosen: np.ndarray) -> np.ndarray:
    """Return each chosen sentence's logit, or predicted number."""
    words = Words.of(model, sequences, chosen)
    ensemble = Ensemble.restored(model, sequences, words.channels)
    outputs = np.empty(len(chosen))
    for group in _groups_of_similar_length(words.lengths):
        batch = words.batch(words.starts[None, group], words.lengths[None, group])
        outputs[group] = in_output_unit(model, ensemble.mean_output(*batch).double()).numpy()
    return outputs


def _groups_of_similar_length(lengths: np.ndarray) -> Iterator[np.ndarray]:
    waiting = np.argsort(-lengths, kind="stable")
    while len(waiting):
        size = max(WORDS_AT_ONCE // 2 // lengths[waiting[0]], 1)
        yield waiting[:size]
        waiting = waiting[size:]


def _tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array, "float32"))


class RecommendedProbe(Probe):
    """The recommended LSTM or CNN. It reads departures from the reader's peers, who are at zero."""

    learned = ("parameters",)

    def __init__(self, steps: tuple[int, ...], model: FoldModel, sequences: Sequences) -> None:
        super().__init__(model, dataclasses.replace(sequences, peers=None))
        self.steps = steps
        if stimulus := sequences.stimulus:
            self.names += stimulus.features[: len(model.weights[f"{TEXT}/mean"])]
        self._ensemble = Ensemble.restored(model, sequences, len(self.names) + TRAITS)

    def on(self, sequences: Sequences) -> Probe:
        return RecommendedProbe(self.steps, self.model, sequences)

    def untrained(self, rng: np.random.Generator) -> FoldModel:
        """Also flatten the line, as before training: with any slope, it would mark slow words."""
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
