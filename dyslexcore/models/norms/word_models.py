"""The bases of the models that score each word, and whose output is the mean of those scores."""

import dataclasses
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import as_numbers
from dyslexcore.dataset.word_table import comparable_words
from dyslexcore.models.fitted import FoldModel, Scores
from dyslexcore.models.method import Method
from dyslexcore.models.norms.departures import fit_departures
from dyslexcore.models.norms.word_norms import channel_names, word_traits
from dyslexcore.models.sequences import ABOUT_THE_SETUP, Sequences
from dyslexcore.models.settings import RunSettings


class MeanOfWords(Method):
    """A model whose output is the mean over words. Its `subject_line` calibrates a subject's."""

    @abstractmethod
    def outputs(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> np.ndarray:
        """Return each sequence's logit, or predicted number."""

    def choose_measures(self, dataset: Dataset, request: str) -> tuple[str, ...]:
        chosen = super().choose_measures(dataset, request)
        if request != "all":
            return chosen
        return tuple(name for name in chosen if name not in ABOUT_THE_SETUP) or chosen

    def prepare(self, dataset: Dataset, run: RunSettings) -> Sequences:
        return dataclasses.replace(super().prepare(dataset, run), traits=word_traits(dataset))

    def score(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> Scores:
        sentences = fitted.score_of(self.outputs(fitted, inputs, chosen))
        return Scores(sentences, _of_subjects(fitted, inputs, chosen, sentences))

    def score_subjects(
        self, members: Sequence[FoldModel], inputs: Sequences, sentences: np.ndarray
    ) -> np.ndarray:
        everything = np.arange(len(inputs.starts))
        pairs = zip(members, sentences, strict=True)
        return np.stack([_of_subjects(member, inputs, everything, row) for member, row in pairs])

    def input_names(self, inputs: Sequences) -> tuple[str, ...]:
        return channel_names(inputs)


def _of_subjects(
    fitted: FoldModel, inputs: Sequences, chosen: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    owners = np.unique(inputs.subjects[chosen], return_inverse=True)[1]
    lengths = inputs.lengths[chosen]
    outputs = fitted.task.output_of(scores)
    slope, offset = fitted.weights["subject_line"]
    means = np.bincount(owners, outputs * lengths) / np.bincount(owners, lengths)
    return fitted.score_of(slope * means + offset)


class OnDepartures(MeanOfWords):
    """A model that reads departures from the norms: `norms`, and the recommended networks.

    Its weights are the norms, and what it learned about departures. `learned` names the latter, or
    their prefixes.
    """

    learned: tuple[str, ...]

    def prepare(self, dataset: Dataset, run: RunSettings) -> Sequences:
        return dataclasses.replace(super().prepare(dataset, run), texts=comparable_words(dataset))

    def with_local_norms(
        self, members: Sequence[FoldModel], inputs: Sequences, controls: np.ndarray
    ) -> list[FoldModel]:
        """Fit the norms anew on the local controls, and keep what was learned on departures."""
        if inputs.facts is not None:
            facts = inputs.facts.copy()
            for at, name in enumerate(facts):  # as numbers or categories, as they were in training
                is_number = f"facts/line-{at}" in members[0].weights
                facts[name] = as_numbers(facts[name]) if is_number else facts[name].astype(object)
            inputs = dataclasses.replace(inputs, facts=facts)
        norms, _ = fit_departures(inputs, controls)
        localised = []
        for member in members:
            kept = {n: array for n, array in member.weights.items() if n.startswith(self.learned)}
            localised.append(dataclasses.replace(member, weights=norms | kept))
        return localised
