"""What the paper's two networks share: a trainer, a search, the stimuli and pre-training."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dyslexcore.execution.work import Work
from dyslexcore.models.fitted import FoldModel, Scores, Settings, Tested
from dyslexcore.models.fitting import of_subjects
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Method
from dyslexcore.models.networks import costs, nested_search
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.models.networks.network import Network
    from dyslexcore.models.probe import Probe

TRAINING = {"batch_size": 32, "learning_rate": 0.001, "boundary": 0.5}
BATCH_SIZES = (8, 16, 32, 64, 128)
READS = ("stimulus", "pretraining")


class NetworkMethod(Method):
    """Only workers load torch, so the network is imported where it is needed.

    `path_steps` are the steps of integrated gradients, at the first try and at each further one.
    """

    path_steps: tuple[int, ...]

    @property
    @abstractmethod
    def network(self) -> "type[Network]": ...

    @abstractmethod
    def members_per_unit(self, settings: Settings) -> int:
        """Enough to spread each step's overhead, few enough to stay in the processor's cache."""

    @abstractmethod
    def epoch_cost(self, settings: Settings, members: int) -> float:
        """Seconds for one epoch of a unit, for each word of a training set."""

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        return nested_search.fit_one(self, inputs, fold, settings, seed)

    def fit_folds(
        self, run: RunSettings, inputs: Sequences, folds: list[Fold], work: Work
    ) -> tuple[list[Tested], pd.DataFrame]:
        return nested_search.fit_folds(self, run, folds, work)

    def score(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> Scores:
        from dyslexcore.models.networks.inference import network_scores

        return Scores(network_scores(self.network, fitted, inputs, chosen))

    def score_subjects(
        self, members: Sequence[FoldModel], inputs: Sequences, sentences: np.ndarray
    ) -> np.ndarray:
        everything = np.arange(len(inputs.starts))
        return np.stack([of_subjects(Scores(own), inputs, everything) for own in sentences])

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        training_share = 1 - 2 / max(run.folds, 4)
        return sum(costs.stage_costs(self, run)) * inputs.lengths.sum() * training_share

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        from dyslexcore.models.networks.probes import NetworkProbe

        return NetworkProbe(self.network, self.path_steps, fitted, inputs)
