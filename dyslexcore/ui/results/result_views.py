"""The parts of the Results page."""

import pandas as pd
import streamlit as st

from dyslexcore.evaluation.results import Run
from dyslexcore.plots import result_plots
from dyslexcore.plots.statistics import estimates
from dyslexcore.plots.style import literal
from dyslexcore.reporting.methods import threshold_phrase
from dyslexcore.statistics import search_summary, table_one
from dyslexcore.statistics.intervals import run_intervals
from dyslexcore.statistics.metrics import METRICS, REGRESSION_METRICS, fold_curves, with_error
from dyslexcore.statistics.subject_errors import subject_outcomes
from dyslexcore.store.names import suggest_name
from dyslexcore.ui.shared import loading, selection, widgets
from dyslexcore.ui.shared.wording import worded
from dyslexcore.workflows.paper_table import stored_rows
from dyslexcore.workflows.verdict import runs_tried, verdict

LEVELS = ("subject", "sentence")


def all_runs(runs: pd.DataFrame) -> None:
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
            f"runs_{suggest_name(target)}",
            aid,
        )


def headline(run: Run) -> None:
    first, *rest = map(widgets.plain, loading.from_run(run, _verdict, runs_tried(run)))
    with st.container(border=True):
        st.markdown(" ".join([f"**{first}**", *rest]))


def metrics_table(run: Run) -> None:
    metrics = loading.from_run(run, run_intervals).merge(run.metrics, "left")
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
        + ("" if run.settings.target else f" Scores are {threshold_phrase(run.settings)}."),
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
        selection.go_to("subjects", subject=clicked)
    metrics_table(run)


def roc_curves(run: Run) -> None:
    for level, column in zip(LEVELS, st.columns(2, gap="large"), strict=True):
        with column:
            st.markdown(f"**{_level_name(run, level).capitalize()}s**")
            if (curves := fold_curves(run.scores(level))).empty:
                st.info("No test fold has both groups, so none has a ROC curve.")
                continue
            aid = "The nearer the top left corner, the better. Each grey line is one test fold."
            widgets.chart(result_plots.roc(curves), curves, f"roc_{level}", aid)
    metrics_table(run)


def paper_table(run: Run) -> None:
    table = stored_rows(run.settings)
    if (found := len(table) // len(LEVELS)) < len(table_one.ROWS):
        st.info(f"{found} of the table's nine rows are trained with this run's folds and settings.")
        st.page_link(
            "pages/train.py", label="Train the whole table", icon=":material/arrow_forward:"
        )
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
    level = st.radio("Level", levels, horizontal=True) if len(levels) > 1 else levels[0]
    scores = run.search[run.search["level"] == level]
    candidates = search_summary.candidate_scores(scores)
    st.markdown("**Each fold's choice**")
    widgets.table(
        search_summary.fold_choices(scores).drop(columns="level"),
        "choices",
        "F1 is the mean over the fold's inner splits, which never hold its test subjects.",
    )
    names = search_summary.setting_names(scores)
    first = names.index("learning_rate") if "learning_rate" in names else 0
    setting = st.selectbox("How a setting relates to the score", names, first)
    widgets.chart(
        result_plots.setting_scores(candidates, setting),
        candidates,
        "candidates",
        "One point a candidate, over all folds' first round. Other settings vary too.",
    )
    widgets.table(
        candidates, "inner_scores", "No F1: it diverged. The CSV has each fit.", data=scores
    )


def _estimate(run: Run, metric: str) -> pd.Series:
    return (
        loading.from_run(run, run_intervals).set_index(["level", "metric"]).loc[("subject", metric)]
    )


def _verdict(run: Run, tried: int) -> list[str]:
    """The number of runs tried is here for the cache's key."""
    return list(map(worded, verdict(run)))


def _level_name(run: Run, level: str) -> str:
    return run.settings.unit if level == "sentence" else level
