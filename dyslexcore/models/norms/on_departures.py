"""What `norms` and the recommended networks share: they read departures from the words' norms."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.word_keys import comparable_words
from dyslexcore.execution.arrays import under_prefix
from dyslexcore.models.fact_effects import typed_as_in
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.norms.departures import fit_departures
from dyslexcore.models.norms.mean_of_words import MeanOfWords
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

# The first of these that a model reads is its measure of reading speed.
READING_TIMES = ("total_duration", "gaze_duration", "first_fixation_duration")


class OnDepartures(MeanOfWords):
    """A model whose weights are the norms, and what it learned about departures from them.

    `learned` names the latter, or their prefixes.
    """

    learned: tuple[str, ...]

    def prepare(self, dataset: Dataset, run: RunSettings) -> Sequences:
        return dataclasses.replace(super().prepare(dataset, run), texts=comparable_words(dataset))

    def with_local_norms(
        self, members: Sequence[FoldModel], inputs: Sequences, controls: np.ndarray
    ) -> list[FoldModel]:
        """What a departure means is kept; what it departs from is learned anew."""
        if inputs.facts is not None:
            facts = typed_as_in(under_prefix("facts", members[0].weights), inputs.facts)
            inputs = dataclasses.replace(inputs, facts=facts)
        norms, _ = fit_departures(inputs, controls)
        localised = []
        for member in members:
            kept = {n: array for n, array in member.weights.items() if n.startswith(self.learned)}
            localised.append(dataclasses.replace(member, weights=norms | kept))
        return localised


def time_channel(inputs: Sequences) -> int | None:
    """Return the channel of the departures that holds reading time, if there is one."""
    times = [name for name in READING_TIMES if name in inputs.measures]
    return inputs.measures.index(times[0]) if times else None
