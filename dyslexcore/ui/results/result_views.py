"""The parts of the Results page."""

import pandas as pd
import streamlit as st

from dyslexcore.api.paper_table import stored_rows
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.evaluation import metrics as search_summary
from dyslexcore.evaluation import table_one
from dyslexcore.evaluation.intervals import run_intervals
from dyslexcore.evaluation.metrics import (
    METRICS,
    REGRESSION_METRICS,
    fold_curves,
    metric_tables,
    with_error,
)
from dyslexcore.evaluation.results import Run
from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.evaluation.verdict import runs_tried, verdict
from dyslexcore.plots import result_plots
from dyslexcore.plots.statistics import estimates
from dyslexcore.plots.style import literal
from dyslexcore.ui.shared import loading, selection, shell, threshold, widgets
from dyslexcore.ui.shared.wording import worded
from dyslexcore.workspace.names import suggest_name

LEVELS = ("subject", "sentence")


def all_runs(dataset: Dataset) -> None:
    runs = shell.finished_runs(dataset)
    for target, rows in runs.groupby(runs["target"].astype("str").fillna("")):
        metric, title, chance = (
            ("r", f"Correlation with {target}", 0)
            if target
            else ("auc", "Subject AUC, pooled", 0.5)
        )
        table = pd.DataFrame(_estimate(loading.run(name), metric) for name in rows["name"]).assign(
            run=list(rows["name"])
        )
        aid = (
            "On subjects that the model never saw, with 95% intervals. The dotted line is chance, "
            "and 1 is perfect."
        )
        widgets.chart(
            estimates(table, table["run"], "value", literal(title), chance),
            table,
            f"all_runs_{suggest_name(target)}" if target else "all_runs",
            aid,
        )


def headline(run: Run) -> None:
    first, *rest = map(widgets.plain, loading.from_run(run, _verdict, runs_tried(run)))
    st.markdown(" ".join([f"**{first}**", *rest]))


def metrics_table(run: Run) -> None:
    metrics = loading.from_run(run, _metrics)
    shown = pd.DataFrame(index=metrics["metric"].unique())
    for level, rows in metrics.set_index("metric").groupby("level", sort=False):
        name = f"{_level_name(run, level)}s"
        shown[f"{name}, pooled"] = rows.apply(
            lambda r: "{value:.2f} [{low:.2f}, {high:.2f}]".format(**r), axis=1
        )
        shown[f"{name}, mean of folds"] = list(
            map(with_error, rows["mean"], rows["standard_error"])
        )
    shown = shown.rename(
        METRICS | REGRESSION_METRICS | {"brier": "Brier score", "specificity": "Specificity"}
    )
    widgets.table(
        shown.reset_index(names="metric"),
        "metrics",
        "Pooled over all held-out scores, with a 95% interval from resampling subjects; and, as in "
        "the paper, the folds' mean ± standard error."
        + ("" if run.settings.target else f" Scores are {threshold.phrase(run)}."),
        data=metrics,
    )


def regression(run: Run) -> None:
    outcomes = loading.from_run(run, subject_outcomes)
    figure = result_plots.predicted_against_true(outcomes, run.settings.target or "")
    aid = (
        "One point a held-out subject; the nearer the dotted line, the better. Click one "
        "to open it."
    )
    if clicked := widgets.chart(figure, outcomes, "predictions", aid, clickable=True):
        selection.open_subject(clicked)
    metrics_table(run)


def roc_curve(run: Run, level: str) -> None:
    if (curves := loading.from_run(run, _curves, level)).empty:
        st.info("No test fold has both groups, so none has a ROC curve.")
        return
    aid = (
        f"For {_level_name(run, level)}s. The nearer the top left corner, the better. Each grey "
        "line is one test fold."
    )
    figure = result_plots.roc(curves).update_layout(height=340)
    widgets.chart(figure, curves, f"roc_{level}", aid)


def paper_table(run: Run) -> None:
    table = stored_rows(run.settings)
    if (found := len(table) // len(LEVELS)) < len(table_one.ROWS):
        st.info(f"{found} of the table's nine rows are trained on this dataset with like settings.")
        selection.link("train", "Train the whole table")
    if not found:
        return
    if table["difference_low"].notna().any():
        st.markdown(f"**{table_one.verdict(table)}**")
    widgets.table(table_one.readable(table), "table_1", table_one.CAPTION, data=table, whole=True)
    for used in filter(None, table["sources"].unique()):
        st.caption(widgets.plain(used))
    st.caption("For LaTeX or Word, include these runs in the Publish tab.")


def search(run: Run) -> None:
    levels = list(run.search["level"].unique())
    level = selection.switch("search_level", "Level", levels) if len(levels) > 1 else levels[0]
    scores = run.search[run.search["level"] == level]
    candidates = search_summary.candidate_scores(scores)
    st.markdown("**Each fold's choice**")
    widgets.table(
        search_summary.fold_choices(scores).drop(columns="level"),
        "search_choices",
        "F1 is the mean over the fold's inner splits, which never hold its test subjects.",
    )
    names = search_summary.setting_names(scores)
    first = "learning_rate" if "learning_rate" in names else None
    setting = selection.choose(
        "setting", "How a setting relates to the score", names, default=first
    )
    widgets.chart(
        result_plots.setting_scores(candidates, setting),
        candidates,
        "search_candidates",
        "One point a candidate, over all folds' first round. Other settings vary too.",
    )
    widgets.table(
        candidates, "inner_scores", "No F1: it diverged. The CSV has each fit.", data=scores
    )


def _metrics(run: Run) -> pd.DataFrame:
    """From the scores, since the threshold may have been moved."""
    of_folds, _ = metric_tables({level: run.scores(level) for level in LEVELS})
    return run_intervals(run).merge(of_folds, "left")


def _curves(run: Run, level: str) -> pd.DataFrame:
    return fold_curves(run.scores(level))


def _estimate(run: Run, metric: str) -> pd.Series:
    return (
        loading.from_run(run, run_intervals).set_index(["level", "metric"]).loc[("subject", metric)]
    )


def _verdict(run: Run, tried: int) -> list[str]:
    """The number of runs tried is here for the cache's key."""
    return list(map(worded, verdict(run)))


def _level_name(run: Run, level: str) -> str:
    return run.settings.unit if level == "sentence" else level
