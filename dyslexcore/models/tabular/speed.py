"""Reading speed alone: the bar that every other model must beat."""

import numpy as np
import pandas as pd

from dyslexcore.dataset import textless
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.calibration import platt
from dyslexcore.models.fitted import Settings
from dyslexcore.models.method import Info
from dyslexcore.models.sequences import MEASURE_SETS, Sequences, choose_measures
from dyslexcore.models.settings import RunSettings
from dyslexcore.models.tabular.on_summaries import SummaryMethod
from dyslexcore.models.tabular.summaries import Summaries, word_values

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
            raise InputError(
                "Reading speed needs the measure total_duration or gaze_duration.",
                kind="no_reading_time",
            )
        return (times[0],)

    def features(self, inputs: Sequences, chosen: np.ndarray, owners: np.ndarray) -> pd.DataFrame:
        values, fixated = word_values(inputs, chosen, owners)
        values.loc[~fixated] = 0
        return np.log1p(values.groupby(level=0).mean()).add_prefix("log time per word: ")

    def fit_level(self, rows: Summaries, settings: Settings, seed: int, regression: bool) -> Arrays:
        time = rows.features.iloc[:, 0].to_numpy()
        if regression:
            slope, offset = np.polyfit(time, rows.labels, 1)
        else:
            slope, offset = platt(time, rows.labels, rows.weights)
        return {"coefficients": np.array([slope]), "intercept": np.array([offset])}

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return super().seconds(run, inputs) / 10
