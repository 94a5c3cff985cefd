"""95% intervals from resampling subjects within their groups.

They allow for who happened to be tested. The scores stay fixed, so they leave out how the models
would change with other training subjects; repeated cross-validation shows part of that.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from dyslexcore.errors import InputError
from dyslexcore.evaluation.results import Run
from dyslexcore.messages import Option
from dyslexcore.statistics.metrics import is_flagged

RESAMPLES = 2000
SHARES = ("auc", "accuracy", "recall", "precision", "f1")


def resample(scores: pd.DataFrame, count: int = RESAMPLES) -> pd.DataFrame:
    """How often each subject (a column) is in each resample. The first row is the sample itself."""
    groups = scores.groupby("subject")["label"].first().fillna(-1) * ("target" not in scores)
    rng, weights = np.random.default_rng(0), np.ones((count + 1, len(groups)))
    for members in groups.groupby(groups).indices.values():
        weights[1:, members] = rng.multinomial(
            len(members), [1 / len(members)] * len(members), count
        )
    return pd.DataFrame(weights, columns=groups.index)


def resampled_metrics(scores: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    """The pooled metrics under each row of `weights`, averaged over repeats."""
    compute = _regression if "target" in scores else _classification
    repeats = [rows for _, rows in scores.groupby(scores.get("repeat", np.zeros(len(scores))))]
    with np.errstate(divide="ignore", invalid="ignore"):
        return sum(pd.DataFrame(compute(rows, weights)) for rows in repeats) / len(repeats)


def metric_intervals(scores: pd.DataFrame) -> pd.DataFrame:
    values = resampled_metrics(scores, resample(scores))
    labels = scores.groupby("subject")["label"].first()
    smaller_group = max(min((labels == 0).sum(), (labels == 1).sum()), 2)
    rows = [
        (name, values[name][0], *_interval(name, values[name], smaller_group)) for name in values
    ]
    return pd.DataFrame(rows, columns=["metric", "value", "low", "high"])


def run_intervals(run: Run) -> pd.DataFrame:
    tables = {level: metric_intervals(run.scores(level)) for level in ("subject", "sentence")}
    return pd.concat(tables, names=["level"]).reset_index("level").reset_index(drop=True)


def paired_differences(runs: Sequence[Run], reference: Run, level: str = "subject") -> pd.DataFrame:
    """Each run's AUC, or r, and its difference from the reference's under the same resamples."""
    metric, weights = "r" if reference.settings.target else "auc", resample(reference.scores(level))
    theirs, rows = resampled_metrics(reference.scores(level), weights)[metric], []
    for run in runs:
        if not run.settings.shares_folds_with(reference.settings):
            raise InputError(
                "'{run}' and '{reference}' have different subjects, labels, folds or targets, so "
                "they cannot be paired. Use the same {folds}, {seed} and {repeats}, or {splits}.",
                kind="runs_not_paired",
                run=run.name,
                reference=reference.name,
                **{name: Option(name) for name in ("folds", "seed", "repeats", "splits")},
            )
        own = metric_intervals(run.scores(level)).set_index("metric").loc[metric]
        differences = resampled_metrics(run.scores(level), weights)[metric] - theirs
        margin = stats.t.ppf(0.975, weights.shape[1] - 2) * differences[1:].std()
        difference = (differences[0], differences[0] - margin, differences[0] + margin)
        rows.append((run.name, *own, reference.name, *difference))
    columns = [
        "run",
        metric,
        "low",
        "high",
        "reference",
        "difference",
        "difference_low",
        "difference_high",
    ]
    return pd.DataFrame(rows, columns=columns)


def _interval(name: str, values: pd.Series, smaller_group: int) -> tuple[float, float]:
    value, resamples = values[0], values[1:]
    if name not in SHARES or np.isnan(value):
        return resamples.quantile(0.025), resamples.quantile(0.975)
    if not 1e-9 < value < 1 - 1e-9:
        # Every resample is as perfect as the sample, so take the exact bound for no error in n.
        bound = 0.025 ** (1 / smaller_group)
        return (bound, 1.0) if value > 0.5 else (0.0, 1 - bound)
    # Percentiles are too narrow near 1. On the logit scale the errors are close to normal.
    margin = stats.t.ppf(0.975, 2 * smaller_group - 2) * resamples.std() / (value * (1 - value))
    return expit(logit(value) - margin), expit(logit(value) + margin)


def _totals(rows: pd.DataFrame, weights: pd.DataFrame, **columns: object) -> pd.DataFrame:
    sums = pd.DataFrame(columns, rows.index).astype(float).groupby(rows["subject"]).sum()
    return weights @ sums.reindex(weights.columns, fill_value=0)


def _classification(rows: pd.DataFrame, weights: pd.DataFrame) -> dict[str, pd.Series]:
    true, flagged = rows["label"] == 1, is_flagged(rows)
    n = _totals(
        rows,
        weights,
        all=1,
        true=true,
        flagged=flagged,
        hits=true & flagged,
        right=true == flagged,
        squares=(rows["score"] - true) ** 2,
    )
    # wins[i, j] counts the pairs in which a score of subject i is above one of control j.
    owners, scores = weights.columns.get_indexer(rows["subject"]), rows["score"].to_numpy()
    true, wins = true.to_numpy(bool), np.zeros((weights.shape[1],) * 2)
    for control in np.unique(owners[~true]):
        theirs = np.sort(scores[owners == control])
        below = np.searchsorted(theirs, scores[true], "left") + np.searchsorted(
            theirs, scores[true], "right"
        )
        wins[:, control] = np.bincount(owners[true], below / 2, len(wins))
    pairs = ((weights.to_numpy() @ wins) * weights.to_numpy()).sum(axis=1)
    return {
        "auc": pairs / (n["true"] * (n["all"] - n["true"])),
        "accuracy": n["right"] / n["all"],
        "recall": n["hits"] / n["true"],
        "precision": (n["hits"] / n["flagged"]).fillna(0),
        "f1": 2 * n["hits"] / (n["true"] + n["flagged"]),
        "brier": n["squares"] / n["all"],
    }


def _regression(rows: pd.DataFrame, weights: pd.DataFrame) -> dict[str, pd.Series]:
    x, y = rows["score"] - rows["target"].mean(), rows["target"] - rows["target"].mean()
    sums = _totals(rows, weights, n=1, x=x, y=y, xx=x * x, yy=y * y, xy=x * y, off=(x - y).abs())
    mean = sums.div(sums["n"], axis=0)
    spread_x, spread_y = mean["xx"] - mean["x"] ** 2, mean["yy"] - mean["y"] ** 2
    squares = mean["xx"] - 2 * mean["xy"] + mean["yy"]
    return {
        "r": (mean["xy"] - mean["x"] * mean["y"]) / (spread_x * spread_y) ** 0.5,
        "r2": 1 - squares / spread_y,
        "mae": mean["off"],
        "rmse": squares**0.5,
    }
