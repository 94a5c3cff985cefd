"""The model `norms`: a ridge regression on each word's departures from the norms."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from dyslexcore.models.calibration import group_weights, rising_line, rising_platt
from dyslexcore.models.fact_effects import training_subjects
from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.folds import Fold, deal
from dyslexcore.models.method import Info
from dyslexcore.models.norms.departures import (
    basis,
    departures,
    fit_departures,
    group_sums,
    time_channel,
    traits,
)
from dyslexcore.models.norms.word_models import OnDepartures
from dyslexcore.models.norms.word_norms import TRAITS, channel_names
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings
from dyslexcore.models.tasks import Task

if TYPE_CHECKING:
    from dyslexcore.models.probe import Probe

FUNCTIONS = 3 + TRAITS  # of each channel, in the `basis`
CALIBRATION_FOLDS = 3


class Norms(OnDepartures):
    info = Info(
        "norms",
        "Word norms",
        "A linear model on the same departures from the norms that the networks read.",
        "a linear model with a ridge penalty on each word's departures from the norms of the "
        "training controls",
        measures="all",
        untuned={"C": 30.0, "C_per_passage": 0.5, "C_share_of_products": 0.05, "passage": 32},
        tasks=("classification", "regression"),
        explains="words",
        reads=("traits", "facts", "departures"),
    )

    learned = ("coefficients", "intercept", "subject_line")

    def freedoms(self, inputs: Sequences, passages: "_Passages", settings: Settings) -> np.ndarray:
        """Return each coefficient's C, the inverse of its penalty.

        Reading time is hardly penalised. All else is, but less so the more words were read.
        """
        freedom = settings["C_per_passage"] * passages.per_subject
        freedoms = np.full((FUNCTIONS, len(channel_names(inputs))), freedom)
        # Or it would recognise a few hard words by their length and frequency, and then count
        # slowness on the hard words that differ from them as a sign of good reading.
        freedoms[-TRAITS:] *= settings["C_share_of_products"]
        if (time := time_channel(inputs)) is not None:
            freedoms[0, time] = max(freedom, settings["C"])
        return freedoms.ravel()

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        train, task = fold.training, inputs.task
        norms, words = fit_departures(inputs, train)
        firsts, owners, _ = training_subjects(inputs, train)
        truth = inputs.truth[firsts].astype(float)
        parts = basis(words, traits(inputs, norms, train))
        passages = _Passages(parts, np.bincount(owners, inputs.lengths[train]), settings["passage"])
        freedoms = self.freedoms(inputs, passages, settings)

        part_of = deal(inputs.persons[firsts], CALIBRATION_FOLDS, truth)
        unseen = np.zeros(len(truth))
        for part in np.unique(part_of):
            held = part_of == part
            unseen[held] = passages.outputs(*passages.fit(~held, truth, freedoms, task))[held]
        coefficients, intercept = passages.fit(np.full(len(truth), True), truth, freedoms, task)
        if task.has_groups:
            shares = group_weights(truth) if inputs.equal_groups else None
            slope, offset = rising_platt(unseen, truth, shares)
        else:  # calibrated in place, so that a sentence and its words are in the target's unit too
            slope, offset = rising_line(unseen, truth)
            coefficients, intercept = slope * coefficients, slope * intercept + offset
            slope, offset = 1, 0
        learned = {
            "coefficients": coefficients.reshape(-1, words.shape[1]),
            "intercept": np.array([intercept]),
            "subject_line": np.array([slope, offset], float),
        }
        return FoldModel(settings, norms | learned, regression=not task.has_groups)

    def outputs(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> np.ndarray:
        weights, lengths = fitted.weights, inputs.lengths[chosen]
        parts = basis(departures(inputs, weights, chosen), traits(inputs, weights, chosen))
        words = sum(part @ row for part, row in zip(parts, weights["coefficients"], strict=True))
        return np.add.reduceat(words, np.cumsum(lengths) - lengths) / lengths + weights["intercept"]

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return run.folds * (0.05 + 3e-6 * inputs.lengths.sum())

    def probe(self, fitted: FoldModel, inputs: Sequences) -> "Probe":
        from dyslexcore.models.norms.linear_probe import NormsProbe

        return NormsProbe(fitted, inputs)


class PaperNorms(Norms):
    """Under the paper's protocol, one penalty holds for every coefficient and every study."""

    info = dataclasses.replace(Norms.info, untuned={"C": 30.0, "passage": 32})

    def freedoms(self, inputs: Sequences, passages: "_Passages", settings: Settings) -> np.ndarray:
        return np.full(passages.means.shape[1], settings["C"])


class _Passages:
    """The basis' means over runs of about `size` words of one subject."""

    def __init__(self, parts: Iterator[np.ndarray], words_read: np.ndarray, size: int) -> None:
        counts = np.maximum(words_read // size, 1).astype(int)
        self.per_subject = counts.mean()
        self.subjects = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(counts.sum()) - (np.cumsum(counts) - counts)[self.subjects]
        before = (np.cumsum(words_read) - words_read)[self.subjects]
        starts = (before + within * words_read[self.subjects] // counts[self.subjects]).astype(int)
        lengths = np.diff(starts, append=int(words_read.sum()))
        passages = np.repeat(np.arange(len(starts)), lengths)
        self.means = np.hstack([group_sums(part, passages) for part in parts]) / lengths[:, None]
        self.shares = lengths / words_read[self.subjects]

    def fit(
        self, subjects: np.ndarray, truth: np.ndarray, freedoms: np.ndarray, task: Task
    ) -> tuple[np.ndarray, float]:
        """Return coefficients and intercept, fitted on the `subjects` that are True.

        Subjects count equally, and so do the groups. The weights sum to the number of subjects.
        """
        groups = np.unique_inverse(truth)[1] if task.has_groups else np.zeros(len(truth), int)
        sizes = np.bincount(groups, subjects)
        if not sizes.all():  # a part took a group's only subject
            return np.zeros(self.means.shape[1]), 0.0
        used = subjects[self.subjects]
        weights = (self.shares / sizes[groups][self.subjects] * sizes.mean())[used]
        # The libraries take one C, so a coefficient is held tighter by shrinking its input.
        cost = freedoms.max()
        scales = np.sqrt(freedoms / cost).astype(self.means.dtype)
        if task.has_groups:
            line = LogisticRegression(C=cost, solver="newton-cholesky")
        else:
            # A logit's loss curves a quarter as much as a squared error, so this penalty is alike.
            line = Ridge(4 / cost)
        line.fit(self.means[used] * scales, truth[self.subjects][used], weights)
        return line.coef_.ravel() * scales, np.ravel(line.intercept_)[0]

    def outputs(self, coefficients: np.ndarray, intercept: float) -> np.ndarray:
        return np.bincount(self.subjects, self.means @ coefficients * self.shares) + intercept
