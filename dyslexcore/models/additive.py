"""A network that scores each word in its context, against what controls do on such a word."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import logit

from dyslexcore.data.dataset import Dataset
from dyslexcore.models.fitted import FoldModel, Scores, Settings
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info, Method
from dyslexcore.models.options import RunSettings
from dyslexcore.models.sequences import MEASURE_SETS, Sequences
from dyslexcore.models.word_norms import channel_names, word_traits

if TYPE_CHECKING:
    from dyslexcore.models.probe import Probe

# These mostly show the text's layout, and blinks, not how it was read.
ABOUT_THE_SETUP = (
    "fixation_x",
    *(f"{side}_saccade_{part}" for side in ("in", "out") for part in ("dy", "duration")),
)


class Additive(Method):
    """The network is imported where it is needed, since torch is slow to load."""

    info = Info(
        "additive",
        "Additive",
        "Sums a score for each word, so it explains itself. Recommended.",
        "an additive network, whose output is the mean of a score for each word",
        revision=2,
        measures="all",
        untuned={"members": 5, "hidden_size": 24, "window": 3, "passage": 32, "steps": 500}
        | {"learning_rate": 0.01, "weight_decay": 0.1},
        tasks=("classification", "regression"),
        explains="words",
        reads=("traits",),
    )

    def choose_measures(self, dataset: Dataset, request: str) -> tuple[str, ...]:
        chosen = super().choose_measures(dataset, request)
        if MEASURE_SETS.get(request) != ():
            return chosen
        return tuple(name for name in chosen if name not in ABOUT_THE_SETUP) or chosen

    def prepare(self, dataset: Dataset, run: RunSettings) -> Sequences:
        return dataclasses.replace(super().prepare(dataset, run), traits=word_traits(dataset))

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        from dyslexcore.models.networks.additive_network import fit_additive
        from dyslexcore.models.networks.trainer import configure_worker

        configure_worker("cpu")
        return fit_additive(settings, inputs, fold.training, seed + fold.final.key)

    def score(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> Scores:
        from dyslexcore.models.networks.additive_network import additive_outputs

        sentences = fitted.score_of(additive_outputs(fitted, inputs, chosen))
        return Scores(sentences, _of_subjects(fitted, inputs, chosen, sentences))

    def score_subjects(
        self, members: Sequence[FoldModel], inputs: Sequences, sentences: np.ndarray
    ) -> np.ndarray:
        everything = np.arange(len(inputs.starts))
        pairs = zip(members, sentences, strict=True)
        return np.stack([_of_subjects(one, inputs, everything, own) for one, own in pairs])

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return run.folds * (0.04 * (inputs.subjects.max() + 1) + 4e-6 * inputs.lengths.sum())

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        from dyslexcore.models.networks.probes import AdditiveProbe

        return AdditiveProbe(fitted, inputs)

    def input_names(self, inputs: Sequences) -> tuple[str, ...]:
        return channel_names(inputs)


def _of_subjects(
    fitted: FoldModel, inputs: Sequences, chosen: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """From the mean over all of a subject's words."""
    owners = np.unique(inputs.subjects[chosen], return_inverse=True)[1]
    lengths = inputs.lengths[chosen]
    outputs = scores if fitted.regression else logit(scores.clip(1e-15, 1 - 1e-15))
    slope, offset = fitted.weights["subject_line"]
    means = np.bincount(owners, outputs * lengths) / np.bincount(owners, lengths)
    return fitted.score_of(slope * means + offset)
