"""The one interface of all models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import fact_table
from dyslexcore.execution.work import Work
from dyslexcore.models import fitting
from dyslexcore.models.fitted import FoldModel, Scores, Settings, Tested
from dyslexcore.models.folds import Fold
from dyslexcore.models.protocols import RECOMMENDED
from dyslexcore.models.sequences import Sequences, choose_measures
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.models.probe import Probe


@dataclass(frozen=True)
class Info:
    """What a model says of itself.

    Attributes:
        name: Short, for the names of runs.
        title: For pages and tables.
        summary: One sentence, for choosing among models.
        description: Completes "we classified dyslexia with …" in the methods paragraph.
        revision: Raise it whenever a change of the code changes the scores.
        measures: The measures that it reads unless others are asked for. Under the recommended
            protocol, `paper` and `all` give way to `reading`.
        untuned: Its settings without a search.
        space: The values that a search tries for each setting.
        candidates: How many a random search draws; with 0, all combinations are tried.
        tasks: `classification`, `regression`, or both.
        explains: What its attributions are for, `words` or `features`, if it has any.
        reads: What it takes besides the measures: the words' `traits` (length and frequency), a
            `stimulus`, a dataset for `pretraining`, the user's `table`, the subjects'
            `facts`, or `departures` from the words' norms. A model that does not read the facts
            gets measures that are adjusted for them.
        learns: False for scores that were made elsewhere.
    """

    name: str
    title: str
    summary: str = ""
    description: str = "a model of our own"
    revision: int = 1
    measures: str = "paper"
    untuned: Settings = field(default_factory=dict)
    space: dict[str, tuple] = field(default_factory=dict)
    candidates: int = 0
    tasks: tuple[str, ...] = ("classification",)
    explains: Literal["words", "features"] | None = None
    reads: tuple[str, ...] = ()
    learns: bool = True

    def usual_measures(self, protocol: str) -> str:
        """Return the request for measures that stands when the user makes none."""
        if protocol == RECOMMENDED and self.measures in ("paper", "all"):
            return "reading"
        return self.measures


class Method(ABC):
    """A model. Give it `info`, `fit` and `score`; everything else has a default.

    Example:
        >>> class Slowness(dyslexcore.Method):
        ...     info = dyslexcore.Info("slowness", "Slowness", measures="total_duration")
        ...
        ...     def fit(self, inputs, fold, settings, seed):
        ...         usual = inputs.means(fold.training).median().to_numpy()
        ...         return dyslexcore.FoldModel(settings, {"usual": usual})
        ...
        ...     def score(self, fitted, inputs, chosen):
        ...         time = inputs.means(chosen)["total_duration"].to_numpy()
        ...         return dyslexcore.Scores(time / (time + fitted.weights["usual"]))
        >>> dyslexcore.evaluate("study", model=Slowness(), folds=3).name
        'study-slowness-3folds'
    """

    info: Info

    @abstractmethod
    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        """Learn from the sequences `fold.training`. All others' labels are hidden."""

    @abstractmethod
    def score(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> Scores:
        """Score the sequences whose numbers, in rising order, are `chosen`."""

    def choose_measures(self, dataset: Dataset, request: str) -> tuple[str, ...]:
        """The measures that it reads, if asked for a set such as `reading`, or for a list."""
        return choose_measures(dataset, request)

    def prepare(self, dataset: Dataset, run: RunSettings) -> Sequences:
        """The inputs of all subjects. Nothing may be fitted here."""
        keep_lost = run.unit == "trial" and run.splits_digest is not None
        inputs = Sequences.of(dataset, run.measures, keep_lost)
        facts = fact_table(dataset, run.adjust)
        return replace(inputs, facts=facts, equal_groups=run.protocol == RECOMMENDED)

    def fit_folds(
        self, run: RunSettings, inputs: Sequences, folds: list[Fold], work: Work
    ) -> tuple[list[Tested], pd.DataFrame]:
        """Each fold's model and test scores, and the inner scores of any search."""
        settings, search = self.choose_settings(run, folds, work)
        return fitting.fit_each(self, run, folds, settings, work), search

    def choose_settings(
        self, run: RunSettings, folds: list[Fold], work: Work
    ) -> tuple[list[Settings], pd.DataFrame]:
        """Each fold's settings, chosen without its test subjects, and the inner scores."""
        if run.search == "none":
            return [self.info.untuned] * len(folds), pd.DataFrame()
        return fitting.search_space(self, run, folds, work)

    def score_subjects(
        self, members: Sequence[FoldModel], inputs: Sequences, sentences: np.ndarray
    ) -> np.ndarray:
        """[member, subject], given all sequences' scores as [member, sentence].

        Scoring new subjects calls this on many resamples, so a model may know a quicker way.
        """
        everything = np.arange(len(inputs.starts))
        scored = (self.score(member, inputs, everything) for member in members)
        return np.stack([fitting.of_subjects(scores, inputs, everything) for scores in scored])

    def with_local_norms(
        self, members: Sequence[FoldModel], inputs: Sequences, controls: np.ndarray
    ) -> list[FoldModel]:
        """The fold models for a new site, where the sequences `controls` are typical readers'.

        No other sequence may be read. By default they stay as they are, so that local controls
        set only the threshold.
        """
        return list(members)

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        """About how long one repeat takes on one core."""
        return run.folds * (0.03 + 3e-5 * len(inputs.lengths))

    def explain_features(
        self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray
    ) -> tuple[pd.DataFrame, np.ndarray, float]:
        """Where it explains `features`: each subject's features, their SHAP values in the same
        shape, and the output that those start from."""
        raise NotImplementedError

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        """Where it explains `words`: the model as a function that can be differentiated."""
        raise NotImplementedError

    def input_names(self, inputs: Sequences) -> tuple[str, ...]:
        """What each word's attribution is divided among."""
        return (*inputs.measures, *(inputs.stimulus.features if inputs.stimulus else ()))

    def __repr__(self) -> str:
        return f"<Method {self.info.name}: {self.info.title}>"
