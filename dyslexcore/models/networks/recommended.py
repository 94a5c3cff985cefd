"""The recommended LSTM and CNN: the paper's two architectures, on departures from the norms."""

from typing import TYPE_CHECKING

import numpy as np

from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info
from dyslexcore.models.norms.word_models import OnDepartures
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.models.probe import Probe

TRAINING = {
    "members": 4,
    "sentences_per_subject": 4,
    "longest_excerpt": 12,
    "learning_rate": 0.02,
    # Both are divided by the number of passages in the training set.
    "decay": 150.0,
    "penalty": 10.0,
}
TASKS = ("classification", "regression")
READS = ("traits", "facts", "departures", "stimulus")
INPUTS = "over each word's departures from the norms of the training controls, added to a straight "
INPUTS += "line in the departure of reading time"


class RecommendedNetwork(OnDepartures):
    """What the two share. Only workers load torch, so it is imported where it is needed.

    `path_steps` are the steps of integrated gradients, at the first try and at each further one.
    """

    learned = ("parameters", "line", "output_unit", "subject_line", "text/")
    path_steps: tuple[int, ...]
    seconds_per_draw: float

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        from dyslexcore.models.networks.recommended_training import fit_network
        from dyslexcore.models.networks.training import configure_worker

        configure_worker("cpu")
        subjects = len(np.unique(inputs.subjects[fold.training]))
        steps, per_step = _step_count(subjects), _subjects_per_step(subjects)
        return fit_network(settings, inputs, fold.training, seed + fold.final.key, steps, per_step)

    def outputs(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> np.ndarray:
        from dyslexcore.models.networks.recommended_network import sentence_outputs

        return sentence_outputs(fitted, inputs, chosen)

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        subjects = int(inputs.subjects.max()) + 1
        draws = _step_count(subjects) * _subjects_per_step(subjects)
        return run.folds * (self.seconds_per_draw * draws + 3e-6 * inputs.lengths.sum())

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        from dyslexcore.models.networks.recommended_network import RecommendedProbe

        return RecommendedProbe(self.path_steps, fitted, inputs)

    def input_names(self, inputs: Sequences) -> tuple[str, ...]:
        features = inputs.stimulus.features if inputs.stimulus else ()
        return (*super().input_names(inputs), *features)


class LSTM(RecommendedNetwork):
    info = Info(
        "lstm",
        "LSTM",
        "Reads a sentence word by word, judging each against what is normal for it and for the "
        "reader's grade. The default.",
        f"a bidirectional LSTM {INPUTS}",
        untuned=TRAINING | {"architecture": "lstm", "hidden_size": 16, "recurrent_gain": 0.1},
        tasks=TASKS,
        explains="words",
        reads=READS,
    )
    path_steps = (10, 40, 160, 640)
    seconds_per_draw = 7e-4


class CNN(RecommendedNetwork):
    info = Info(
        "cnn",
        "CNN",
        "Reads each word with its neighbours, against the same norms as the LSTM.",
        f"a convolutional network {INPUTS}",
        untuned=TRAINING
        | {"architecture": "cnn", "dense_size": 20, "dropout": 0.0}
        | {"channels_1": 20, "kernel_1": 3, "pooling_1": "average"}
        | {"channels_2": 20, "kernel_2": 3, "pooling_2": "average"},
        tasks=TASKS,
        explains="words",
        reads=READS,
    )
    # Its gradient jumps at every ReLU, so it needs a finer path.
    path_steps = (30, 120, 480, 1920)
    seconds_per_draw = 4e-4


def _step_count(subjects: int) -> int:
    """Return how long to train: a larger study has more to teach."""
    return min(100 + 2 * subjects, 800)


def _subjects_per_step(subjects: int) -> int:
    """Return how many a member draws: larger batches let it learn a large study's finer points."""
    return min(max(subjects // 8, 12), 32)
