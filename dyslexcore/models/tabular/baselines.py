"""What a model must beat: reading speed alone, and the subjects' facts alone."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge

from dyslexcore.dataset import textless
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.execution.arrays import Arrays
from dyslexcore.messages import Option
from dyslexcore.models.calibration import platt
from dyslexcore.models.fact_effects import coded, facts_of, fit_coding, training_subjects
from dyslexcore.models.fitted import FoldModel, Scores, Settings
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info, Method
from dyslexcore.models.sequences import MEASURE_SETS, Sequences, choose_measures
from dyslexcore.models.settings import RunSettings
from dyslexcore.models.tabular.summaries import Summaries, SummaryMethod, word_values

TIMES = ("total_duration", "gaze_duration")


class ReadingSpeed(SummaryMethod):
    is_linear = True
    info = Info(
        "speed",
        "Reading speed",
        "Reading time per word alone: the bar to beat.",
        "a model of log reading time per word alone",
        tasks=("classification", "regression"),
    )

    def choose_measures(self, dataset: Dataset, request: str) -> tuple[str, ...]:
        chosen = choose_measures(dataset, "all" if request in MEASURE_SETS else request)
        usable = (textless.DURATION,) if dataset.textless else TIMES
        if not (times := [name for name in usable if name in chosen]):
            raise InputError("Reading speed needs the measure total_duration or gaze_duration.")
        return (times[0],)

    def features(self, inputs: Sequences, chosen: np.ndarray, owners: np.ndarray) -> pd.DataFrame:
        values, fixated = word_values(inputs, chosen, owners)
        values.loc[~fixated] = 0
        return np.log1p(values.groupby(level=0).mean()).add_prefix("log time per word: ")

    def fit_level(self, rows: Summaries, settings: Settings, seed: int) -> Arrays:
        time = rows.features.iloc[:, 0].to_numpy()
        if rows.task.has_groups:
            slope, offset = platt(time, rows.labels, rows.weights)
        else:
            slope, offset = np.polyfit(time, rows.labels, 1)
        return {"coefficients": np.array([slope]), "intercept": np.array([offset])}

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return super().seconds(run, inputs) / 10


class Facts(Method):
    info = Info(
        "facts",
        "Facts alone",
        "Only the facts, such as grade, with no gaze at all.",
        "a linear model with a ridge penalty on facts about the subjects alone",
        tasks=("classification", "regression"),
        reads=("facts",),
    )

    def choose_measures(self, dataset: Dataset, request: str) -> tuple[str, ...]:
        return ()

    def prepare(self, dataset: Dataset, run: RunSettings) -> Sequences:
        if not run.adjust:
            raise InputError(
                "Name the facts that this model reads with {adjust}.", adjust=Option("adjust")
            )
        return super().prepare(dataset, run)

    def fit(self, inputs: Sequences, fold: Fold, settings: Settings, seed: int) -> FoldModel:
        firsts, _, _ = training_subjects(inputs, fold.training)
        coding = fit_coding(facts := facts_of(inputs, firsts), facts)
        weighting = "balanced" if inputs.equal_groups else None
        line = LogisticRegression(class_weight=weighting) if inputs.task.has_groups else Ridge()
        line.fit(coded(coding, facts), inputs.truth[firsts])
        weights = {"coefficients": line.coef_.ravel(), "intercept": np.ravel(line.intercept_)}
        return FoldModel(settings, coding | weights, regression=not inputs.task.has_groups)

    def score(self, fitted: FoldModel, inputs: Sequences, chosen: np.ndarray) -> Scores:
        weights = fitted.weights
        outputs = coded(weights, facts_of(inputs, chosen)) @ weights["coefficients"]
        scores = fitted.score_of(outputs + weights["intercept"])
        # Not the mean, whose rounding would part equal facts by their number of sentences.
        return Scores(scores, scores[np.unique(inputs.subjects[chosen], return_index=True)[1]])

    def score_subjects(
        self, members: Sequence[FoldModel], inputs: Sequences, sentences: np.ndarray
    ) -> np.ndarray:
        return sentences[:, np.unique(inputs.subjects, return_index=True)[1]]

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return run.folds * 0.01
