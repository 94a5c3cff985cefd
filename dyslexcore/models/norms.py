"""A ridge regression on how far each word's reading is from the norm for that word and reader."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.word_keys import comparable_words
from dyslexcore.models.calibration import subject_line
from dyslexcore.models.departures import departures, fit_departures, group_sums, traits
from dyslexcore.models.fact_effects import training_subjects
from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.folds import Fold
from dyslexcore.models.mean_of_words import MeanOfWords
from dyslexcore.models.method import Info
from dyslexcore.models.options import RunSettings
from dyslexcore.models.sequences import Sequences

if TYPE_CHECKING:
    from torch import Tensor

    from dyslexcore.models.probe import Probe

Numbers = TypeVar("Numbers", np.ndarray, "Tensor")
HINGE = 0.7
CALIBRATION_FOLDS = 3
LEARNED = ("coefficients", "intercept", "subject_line")  # the weights that are not norms


class Norms(MeanOfWords):
    info = Info(
        "norms",
        "Word norms",
        "Judges each word against what is normal for it and for the reader's grade. Recommended.",
        "a linear model with a ridge penalty on each word's departures from the norms of the "
        "training controls",
        measures="all",
        untuned={"C": 30.0, "passage": 32},
        tasks=("classification", "regression"),
        explains="words",
        reads=("traits", "facts", "norms"),
    )

    def prepare(self, dataset: Dataset, run: RunSettings) -> Sequences:
        return dataclasses.replace(super().prepare(dataset, run), texts=comparable_words(dataset))

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        train, regression = fold.training, inputs.targets is not None
        norms, words = fit_departures(inputs, train)
        firsts, owners, _ = training_subjects(inputs, train)
        truth = inputs.truth[firsts].astype(float)
        parts = basis(words, traits(inputs, norms, train))
        passages = _Passages(parts, np.bincount(owners, inputs.lengths[train]), settings["passage"])

        def line_of(subjects: np.ndarray) -> tuple[np.ndarray, float]:
            return passages.fit(subjects, truth, settings["C"], regression)

        # Dealt in the order of the truth, each part is an even sample of it.
        part_of = np.argsort(np.argsort(truth, kind="stable")) % CALIBRATION_FOLDS
        unseen = np.zeros(len(truth))
        for part in np.unique(part_of):
            unseen[part_of == part] = passages.outputs(*line_of(part_of != part))[part_of == part]
        coefficients, intercept = line_of(np.full(len(truth), True))
        slope, offset = subject_line(unseen, truth, regression)
        if regression:  # so that a sentence and its words are in the target's unit too
            coefficients, intercept, slope, offset = (
                slope * coefficients,
                slope * intercept + offset,
                1,
                0,
            )
        learned = {
            "coefficients": coefficients.reshape(-1, words.shape[1]),
            "intercept": np.array([intercept]),
            "subject_line": np.array([slope, offset], float),
        }
        return FoldModel(settings, norms | learned, regression)

    def outputs(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> np.ndarray:
        weights, lengths = fitted.weights, inputs.lengths[chosen]
        parts = basis(departures(inputs, weights, chosen), traits(inputs, weights, chosen))
        words = sum(part @ own for part, own in zip(parts, weights["coefficients"], strict=True))
        return np.add.reduceat(words, np.cumsum(lengths) - lengths) / lengths + weights["intercept"]

    def with_local_norms(
        self, members: Sequence[FoldModel], inputs: Sequences, controls: np.ndarray
    ) -> list[FoldModel]:
        """What a departure means is kept; what it departs from is learned anew."""
        norms, _ = fit_departures(inputs, controls)
        return [
            dataclasses.replace(one, weights=norms | {name: one.weights[name] for name in LEARNED})
            for one in members
        ]

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return run.folds * (0.05 + 3e-6 * inputs.lengths.sum())

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        from dyslexcore.models.norms_probe import NormsProbe

        return NormsProbe(fitted, inputs)


def basis(words: Numbers, word_traits: Numbers) -> Iterator[Numbers]:
    """Functions of the departures, with channels on axis 1. Each is zero for a normal reading."""
    yield words
    yield (words - HINGE).clip(min=0)
    yield (words + HINGE).clip(max=0)
    yield words * word_traits[:, :1]
    yield words * word_traits[:, 1:]


class _Passages:
    """The basis' means over runs of about `size` words of one subject."""

    def __init__(self, parts: Iterator[np.ndarray], words_read: np.ndarray, size: int) -> None:
        counts = np.maximum(words_read // size, 1).astype(int)
        self.subjects = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(counts.sum()) - (np.cumsum(counts) - counts)[self.subjects]
        before = (np.cumsum(words_read) - words_read)[self.subjects]
        starts = (before + within * words_read[self.subjects] // counts[self.subjects]).astype(int)
        lengths = np.diff(starts, append=int(words_read.sum()))
        passages = np.repeat(np.arange(len(starts)), lengths)
        self.means = np.hstack([group_sums(part, passages) for part in parts]) / lengths[:, None]
        self.shares = lengths / words_read[self.subjects]

    def fit(
        self, subjects: np.ndarray, truth: np.ndarray, cost: float, regression: bool
    ) -> tuple[np.ndarray, float]:
        """Subjects count equally, and so do the groups. The weights sum to their number."""
        groups = np.unique(truth * (not regression), return_inverse=True)[1]
        sizes = np.bincount(groups, subjects)
        if not sizes.all():  # a part took a group's only subject
            return np.zeros(self.means.shape[1]), 0.0
        used = subjects[self.subjects]
        weights = (self.shares / sizes[groups][self.subjects] * sizes.mean())[used]
        # A logit's loss curves a quarter as much as a squared error, so the penalties are alike.
        line = (
            Ridge(4 / cost) if regression else LogisticRegression(C=cost, solver="newton-cholesky")
        )
        line.fit(self.means[used], truth[self.subjects][used], weights)
        return line.coef_.ravel(), np.ravel(line.intercept_)[0]

    def outputs(self, coefficients: np.ndarray, intercept: float) -> np.ndarray:
        """Each subject's."""
        return np.bincount(self.subjects, self.means @ coefficients * self.shares) + intercept
