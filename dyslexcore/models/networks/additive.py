"""The additive model: a network that scores each word in its context, against simple norms."""

from typing import TYPE_CHECKING

import numpy as np

from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info
from dyslexcore.models.norms.word_models import MeanOfWords
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.models.probe import Probe


class Additive(MeanOfWords):
    """The network is imported where it is needed, since torch is slow to load."""

    info = Info(
        "additive",
        "Additive",
        "A small network that scores each word in its context.",
        "an additive network, whose output is the mean of a score for each word",
        revision=3,
        measures="all",
        untuned={"members": 5, "hidden_size": 24, "window": 3, "passage": 32, "steps": 500}
        | {"learning_rate": 0.01, "weight_decay": 0.1},
        tasks=("classification", "regression"),
        explains="words",
        reads=("traits",),
    )

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        from dyslexcore.models.networks.additive_network import fit_additive
        from dyslexcore.models.networks.training import configure_worker

        configure_worker("cpu")
        return fit_additive(settings, inputs, fold.training, seed + fold.final.key)

    def outputs(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> np.ndarray:
        from dyslexcore.models.networks.additive_network import additive_outputs

        return additive_outputs(fitted, inputs, chosen)

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return run.folds * (0.04 * (inputs.subjects.max() + 1) + 4e-6 * inputs.lengths.sum())

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        from dyslexcore.models.networks.additive_network import AdditiveProbe

        return AdditiveProbe(fitted, inputs)
