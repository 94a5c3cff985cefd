"""The result in each part of a run that held out one school, batch or grade at a time."""

import numpy as np
import pandas as pd
from scipy import stats

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import GROUP_NAMES
from dyslexcore.evaluation.hold_out import parts_of
from dyslexcore.evaluation.intervals import Estimate, metric_intervals, t_interval
from dyslexcore.evaluation.metrics import is_flagged
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.models.tasks import REGRESSION

TITLES = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "mean_score": "Mean score",
    **REGRESSION.metrics,
}
COUNTS = ["subjects", "dyslexia", "control"]


def part_results(run: Run, dataset: Dataset) -> pd.DataFrame:
    """Return `part`, its counts, and `metric, value, low, high` for each metric that it allows."""
    parts, rows = parts_of(dataset, run.settings.hold_out or ""), []
    for _, scores in run.subject_scores.groupby("fold"):
        counts = (len(scores), scores["label"].eq(1).sum(), scores["label"].eq(0).sum())
        # One model scored the whole part, so there are no folds to allow for.
        scores = scores.drop(columns="fold")
        found = _classification(scores) if run.task.has_groups else _regression(scores)
        part = parts[scores["subject"].iloc[0]]
        rows += [(part, *counts, metric, *estimate) for metric, estimate in found.items()]
    return pd.DataFrame(rows, columns=["part", *COUNTS, "metric", "value", "low", "high"])


def readable(results: pd.DataFrame) -> pd.DataFrame:
    """Format `part_results` as a row for each part. What cannot be computed stays empty."""
    cells = [
        f"{row.value:.2f}" + ("" if np.isnan(row.low) else f" [{row.low:.2f}, {row.high:.2f}]")
        for row in results.itertuples()
    ]
    wide = results.assign(cell=cells).pivot(index="part", columns="metric", values="cell")
    wide = wide[[name for name in TITLES if name in wide]].rename(columns=TITLES).fillna("")
    counts = results.drop_duplicates("part")[["part", *COUNTS]].reset_index(drop=True)
    return counts.join(wide, on="part").rename(columns=lambda name: name[0].upper() + name[1:])


def pooling_note(run: Run) -> str:
    """Say why the figure pooled over all parts misleads, or why there is none."""
    if has_one_group(run):
        group = GROUP_NAMES[run.subject_scores["label"].iloc[0]]
        return f"Everyone tested is in the group {group}, so this run has no AUC."
    return (
        f"The pooled {run.task.main_title} mixes the parts: it also compares subjects who differ "
        f"in {run.settings.hold_out} and were scored by different models. Judge by the figures of "
        "each part."
    )


def _classification(scores: pd.DataFrame) -> dict[str, Estimate]:
    found = {}
    if scores["label"].nunique() == 2:
        found["auc"] = tuple(metric_intervals(scores).set_index("metric").loc["auc"])
    is_right = is_flagged(scores) == (scores["label"] == 1)
    for name, label in (("sensitivity", 1), ("specificity", 0)):
        if len(in_group := is_right[scores["label"] == label]):
            exact = stats.binomtest(int(in_group.sum()), len(in_group)).proportion_ci()
            found[name] = (in_group.mean(), exact.low, exact.high)
    mean, low, high = _mean(scores["score"])
    return found | {"mean_score": (mean, np.clip(low, 0, 1), np.clip(high, 0, 1))}


def _regression(scores: pd.DataFrame) -> dict[str, Estimate]:
    """Use formulas, since resamples of a small part often hold only one true number."""
    found = {}
    if len(scores) > 3 and scores[["score", "target"]].nunique().min() > 1:
        r = stats.pearsonr(scores["score"], scores["target"])
        found["r"] = (r.statistic, *r.confidence_interval())
    mean, low, high = _mean((scores["score"] - scores["target"]).abs())
    return found | {"mae": (mean, np.maximum(low, 0), high)}


def _mean(values: pd.Series) -> Estimate:
    """Return the mean with its t interval, which is NaN for a single value."""
    return t_interval(values.mean(), values.sem(), len(values) - 1)
