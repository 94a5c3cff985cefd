"""Metrics from stored out-of-fold scores."""

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score, roc_curve

from dyslexcore.models.fitted import THRESHOLD
from dyslexcore.models.search import ranking

METRICS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "recall": "Recall",
    "precision": "Precision",
    "f1": "F1",
}
REGRESSION_METRICS = {
    "r": "Correlation r",
    "r2": "R²",
    "mae": "Mean absolute error",
    "rmse": "Root mean squared error",
}
ROC_GRID = np.linspace(0, 1, 201)


def is_flagged(scores: pd.DataFrame) -> pd.Series:
    """By the table's own column, which follows its model's threshold."""
    return scores["flagged"].astype(bool) if "flagged" in scores else scores["score"] >= THRESHOLD


def measure(scores: pd.DataFrame) -> dict[str, float]:
    """Precision is 0 if nobody is flagged. What a missing group leaves undefined is NaN."""
    if "target" in scores:
        return _measure_regression(scores["target"], scores["score"])
    labels, flagged = scores["label"].to_numpy(int), is_flagged(scores).to_numpy()
    precision, recall, f1, _ = precision_recall_fscore_support(
        labels, flagged, average="binary", zero_division=0
    )
    return {
        "auc": roc_auc_score(labels, scores["score"]) if len(set(labels)) == 2 else np.nan,
        "accuracy": float((labels == flagged).mean()),
        "recall": recall if labels.any() else np.nan,
        "precision": precision if labels.any() else np.nan,
        "f1": f1 if labels.any() else np.nan,
    }


def _measure_regression(true: pd.Series, predicted: pd.Series) -> dict[str, float]:
    errors, varied = predicted - true, true.nunique() > 1
    return {
        "r": true.corr(predicted) if varied and predicted.nunique() > 1 else np.nan,
        "r2": 1 - (errors**2).mean() / true.var(ddof=0) if varied else np.nan,
        "mae": errors.abs().mean(),
        "rmse": (errors**2).mean() ** 0.5,
    }


def by_repeat(scores: pd.DataFrame) -> pd.DataFrame:
    """The pooled metrics of each repeat."""
    return pd.DataFrame({repeat: measure(rows) for repeat, rows in scores.groupby("repeat")}).T


def metric_tables(scores: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each level: the mean of folds, its standard error and the pooled value; and each fold."""
    by_fold = pd.DataFrame(
        {"level": level, "fold": fold, "metric": name, "value": value}
        for level, table in scores.items()
        for fold, rows in table.groupby("fold")
        for name, value in measure(rows).items()
    )
    values = by_fold.groupby(["level", "metric"], sort=False)["value"]
    summary = values.agg(mean="mean", standard_error="sem").reset_index()
    # Repeats test the same subjects again, so they must not shrink the standard error.
    summary["standard_error"] *= scores["subject"]["repeat"].nunique() ** 0.5
    pooled = [value for table in scores.values() for value in by_repeat(table).mean()]
    return summary.assign(pooled=pooled), by_fold


def with_error(mean: float, error: float) -> str:
    return f"{mean:.2f} ± {error:.2f}".replace(" ± nan", "").replace("nan", "")


def fold_curves(scores: pd.DataFrame) -> pd.DataFrame:
    """The ROC curve of each fold that has both groups."""
    curves = [
        pd.DataFrame(
            np.column_stack(roc_curve(rows["label"].to_numpy(int), rows["score"])[:2]),
            columns=["false_positive_rate", "true_positive_rate"],
        ).assign(fold=fold)
        for fold, rows in scores.groupby("fold")
        if rows["label"].nunique() == 2
    ]
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()


def mean_curve(curves: pd.DataFrame) -> pd.DataFrame:
    """The folds' curves averaged vertically, with the standard error."""
    heights = pd.DataFrame(
        np.interp(ROC_GRID, rows["false_positive_rate"], rows["true_positive_rate"])
        for _, rows in curves.groupby("fold")
    )
    return pd.DataFrame(
        {
            "false_positive_rate": ROC_GRID,
            "true_positive_rate": heights.mean(),
            "standard_error": heights.sem().fillna(0),
        }
    )


NOT_SETTINGS = [
    *("fold", "level", "round", "candidate", "inner"),
    *("f1", "loss", "best_epoch", "epochs", "chosen"),
]


def setting_names(search: pd.DataFrame) -> list[str]:
    return [name for name in search if name not in NOT_SETTINGS]


def fold_choices(search: pd.DataFrame) -> pd.DataFrame:
    best = ranking(search).drop_duplicates(["fold", "level"])
    return best.join(_settings(search), on="candidate").sort_values(["level", "fold"])


def candidate_scores(search: pd.DataFrame) -> pd.DataFrame:
    """Each candidate's mean F1 in the first round, the only one in which all met equally."""
    by_candidate = search[search["round"] == 1].groupby("candidate")["f1"]
    chosen = search[search["chosen"]].groupby("candidate")["fold"].nunique()
    scores = by_candidate.mean(skipna=False).to_frame()
    scores["folds_chosen"] = chosen.reindex(scores.index, fill_value=0)
    return scores.join(_settings(search)).sort_values("f1", ascending=False).reset_index()


def _settings(search: pd.DataFrame) -> pd.DataFrame:
    return search.drop_duplicates("candidate").set_index("candidate")[setting_names(search)]
