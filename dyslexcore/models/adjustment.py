"""Adjust any model for facts: scale each reading to what it would be at average facts."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import fact_table
from dyslexcore.execution.arrays import Arrays, under_prefix, with_prefix
from dyslexcore.execution.work import Unit, Work
from dyslexcore.execution.workers import Tick
from dyslexcore.models.fact_effects import effects_of, facts_of, fit_effects, training_subjects
from dyslexcore.models.fitted import FoldModel, Scores, Settings, Tested
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Method, fit_each
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

if TYPE_CHECKING:
    from dyslexcore.models.probe import Probe

PREFIX = "adjustment"
SMALLEST_RATIO = 0.1  # a control who never regresses must not have a logarithm of minus infinity


def with_adjustment(method: Method, run: RunSettings) -> Method:
    """Wrap a model in the run's adjustment, unless it reads the facts itself."""
    return Adjusted(method) if run.adjust and "facts" not in method.info.reads else method


def fit_adjustment(inputs: Sequences, train: np.ndarray) -> Arrays:
    """Fit the facts' effects among the training controls.

    A measure gets a factor, which keeps zeros, signs and units. A user's feature gets a shift.
    """
    firsts, owners, is_control = training_subjects(inputs, train)
    sizes = pd.DataFrame(np.abs(inputs.values[inputs.word_rows(train)]))
    sizes = sizes.groupby(np.repeat(owners, inputs.lengths[train])).mean()
    outcomes = np.log((sizes / sizes[is_control].mean()).clip(SMALLEST_RATIO, 1 / SMALLEST_RATIO))
    if inputs.table is not None:
        outcomes = np.c_[outcomes, inputs.table.loc[inputs.starts[train]].groupby(owners).mean()]
    return fit_effects(facts_of(inputs, firsts), np.asarray(outcomes, float), is_control)


def adjusted(inputs: Sequences, adjustment: Arrays) -> Sequences:
    """Return the inputs with the effects of each subject's facts taken out."""
    distinct = np.unique(inputs.starts, return_index=True)[1]  # a resample repeats sequences
    effects, count = effects_of(adjustment, facts_of(inputs, distinct)), len(inputs.measures)
    factors = np.ones_like(inputs.values)
    factors[inputs.word_rows(distinct)] = np.exp(-effects[:, :count]).repeat(
        inputs.lengths[distinct], axis=0
    )
    table = inputs.table
    if table is not None:
        table = table.loc[inputs.starts[distinct]] - effects[:, count:]
    peers = inputs.peers and inputs.peers._replace(values=inputs.peers.values * factors)
    return dataclasses.replace(inputs, values=inputs.values * factors, table=table, peers=peers)


class Adjusted(Method):
    """A model on adjusted inputs. Each fold model carries the adjustment fitted for it."""

    def __init__(self, inner: Method) -> None:
        self.inner, self.info = inner, inner.info

    def prepare(self, dataset: Dataset, run: RunSettings) -> Sequences:
        inputs = self.inner.prepare(dataset, run)
        return dataclasses.replace(inputs, facts=fact_table(dataset, run.adjust))

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        adjustment = fit_adjustment(inputs, fold.training)
        model = self.inner.fit(adjusted(inputs, adjustment), fold, settings, seed)
        return _with_weights(model, adjustment)

    def fit_folds(
        self, run: RunSettings, inputs: Sequences, folds: list[Fold], work: Work
    ) -> tuple[list[Tested], pd.DataFrame]:
        if run.search == "none" and work.device == "cpu":
            settings, search = self.inner.choose_settings(run, folds, work)
            return fit_each(self, run, folds, settings, work), search
        # A search shares work between folds, but their inputs differ, so it gets one at a time.
        tested, searches = [], []
        for fold in folds:
            adjustment = fit_adjustment(inputs, fold.training)
            part = _FoldWork(work, fold.number, 1 / len(folds), adjustment)
            fold_inputs = adjusted(inputs, adjustment)
            [(model, scores)], search = self.inner.fit_folds(run, fold_inputs, [fold], part)
            tested.append(Tested(_with_weights(model, adjustment), scores))
            searches.append(search)
        return tested, pd.concat(searches, ignore_index=True)

    def score(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> Scores:
        return self.inner.score(fitted, _adjusted_for(fitted, inputs), chosen)

    def score_subjects(
        self, members: Sequence[FoldModel], inputs: Sequences, sentences: np.ndarray
    ) -> np.ndarray:
        scores = [
            self.inner.score_subjects([member], _adjusted_for(member, inputs), row[None])
            for member, row in zip(members, sentences, strict=True)
        ]
        return np.concatenate(scores)

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return 2 * self.inner.seconds(run, inputs)

    def explain_features(
        self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray
    ) -> tuple[pd.DataFrame, np.ndarray, float]:
        return self.inner.explain_features(fitted, _adjusted_for(fitted, inputs), chosen)

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        return self.inner.probe(fitted, _adjusted_for(fitted, inputs))

    def input_names(self, inputs: Sequences) -> tuple[str, ...]:
        return self.inner.input_names(inputs)


class _FoldWork(Work):
    """One fold's part of the work, whose units see that fold's adjusted inputs."""

    def __init__(self, whole: Work, fold: int, share: float, adjustment: Arrays) -> None:
        super().__init__(whole.workers, whole.checkpoints, whole.report, None, whole.device)
        self._whole, self._fold, self._share, self._adjustment = whole, fold, share, adjustment

    def run(self, stage: str, share: float, units: Sequence[Unit]) -> list[Arrays]:
        wrapped = [
            Unit(
                f"adjusted-{self._fold}-{unit.name}",
                _on_adjusted,
                (self._adjustment, unit.function, *unit.arguments),
                unit.cost,
            )
            for unit in units
        ]
        self.done += share
        return self._whole.run(stage, share * self._share, wrapped)


def _on_adjusted(
    inputs: Sequences, tick: Tick, adjustment: Arrays, function: Callable, *arguments: object
) -> Arrays:
    return function(adjusted(inputs, adjustment), tick, *arguments)


def _with_weights(model: FoldModel, adjustment: Arrays) -> FoldModel:
    return dataclasses.replace(model, weights=model.weights | with_prefix(PREFIX, adjustment))


def _adjusted_for(fitted: FoldModel, inputs: Sequences) -> Sequences:
    return adjusted(inputs, under_prefix(PREFIX, fitted.weights))
