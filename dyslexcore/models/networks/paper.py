"""The LSTM and the CNN under the paper's protocol, with their search spaces."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dyslexcore.execution.work import Work
from dyslexcore.models.fitted import FoldModel, Scores, Settings, Tested
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info, Method, of_subjects
from dyslexcore.models.networks import paper_search
from dyslexcore.models.networks.paper_plan import stage_costs
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.models.networks.network import Network
    from dyslexcore.models.probe import Probe

TRAINING = {"batch_size": 32, "learning_rate": 0.001, "boundary": 0.5}
BATCH_SIZES = (8, 16, 32, 64, 128)
READS = ("stimulus", "pretraining")


class PaperNetwork(Method):
    """What the two share. Only workers load torch, so it is imported where it is needed.

    `path_steps` are the steps of integrated gradients, at the first try and at each further one.
    """

    path_steps: tuple[int, ...]

    @property
    def network(self) -> "type[Network]":
        from dyslexcore.models.networks.architectures import ARCHITECTURES

        return ARCHITECTURES[self.info.name]

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        return paper_search.fit_one(self.info, inputs, fold, settings, seed)

    def fit_folds(
        self, run: RunSettings, inputs: Sequences, folds: list[Fold], work: Work
    ) -> tuple[list[Tested], pd.DataFrame]:
        return paper_search.fit_folds(self.info, run, folds, work)

    def score(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> Scores:
        from dyslexcore.models.networks.paper_network import network_scores

        return Scores(network_scores(self.network, fitted, inputs, chosen))

    def score_subjects(
        self, members: Sequence[FoldModel], inputs: Sequences, sentences: np.ndarray
    ) -> np.ndarray:
        everything = np.arange(len(inputs.starts))
        return np.stack([of_subjects(Scores(row), inputs, everything) for row in sentences])

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        training_share = 1 - 2 / max(run.folds, 4)
        return sum(stage_costs(self.info, run)) * inputs.lengths.sum() * training_share

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        from dyslexcore.models.networks.paper_network import PaperProbe

        return PaperProbe(self.network, self.path_steps, fitted, inputs)


class PaperLSTM(PaperNetwork):
    info = Info(
        "lstm",
        "LSTM",
        "The paper's bidirectional LSTM over the words of a sentence.",
        "the bidirectional LSTM of Haller et al. (2022)",
        untuned=TRAINING | {"hidden_size": 50},
        space={"batch_size": BATCH_SIZES, "hidden_size": tuple(range(10, 71, 10))},
        candidates=50,
        explains="words",
        reads=READS,
    )
    path_steps = (20, 80, 320, 1280)


class PaperCNN(PaperNetwork):
    info = Info(
        "cnn",
        "CNN",
        "The paper's convolutional network over the words of a sentence.",
        "the convolutional network of Haller et al. (2022)",
        untuned=TRAINING
        | {"channels_1": 20, "kernel_1": 3, "pooling_1": "max"}
        | {"channels_2": 50, "kernel_2": 5, "pooling_2": "max"}
        | {"dense_size": 20, "dropout": 0.3},
        space={
            "batch_size": BATCH_SIZES,
            "channels_1": tuple(range(5, 31, 5)),
            "kernel_1": (3, 5),
            "pooling_1": ("average", "max"),
            "channels_2": tuple(range(10, 51, 10)),
            "kernel_2": (3, 5),
            "pooling_2": ("average", "max"),
            "dense_size": tuple(range(10, 61, 10)),
            "dropout": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7),
        },
        candidates=100,
        explains="words",
        reads=READS,
    )
    # Its gradient jumps at every ReLU and maximum, so it needs a fine path.
    path_steps = (100, 300, 900, 2700)
