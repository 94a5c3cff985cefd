"""The parts of the Results page."""

import pandas as pd
import streamlit as st

from dyslexcore.evaluation import search_summary
from dyslexcore.evaluation.metrics import METRICS, fold_curves
from dyslexcore.evaluation.records import Run
from dyslexcore.plots import results
from dyslexcore.store.runs import RunFolder
from dyslexcore.ui import widgets

LEVELS = ("subject", "sentence")


def headline(run: Run, runs: pd.DataFrame) -> None:
    tiles = st.columns(3)
    tiles[0].metric("Subject AUC, pooled", f"{run.pooled_auc():.2f}", border=True)
    tiles[1].metric("Sentence AUC, pooled", f"{run.pooled_auc('sentence'):.2f}", border=True)
    speeds = runs[runs["model"] == "speed"]
    alike = [
        row.subject_auc
        for row in speeds.itertuples()
        if RunFolder(row.name).settings().shares_folds_with(run.settings)
    ]
    tiles[2].metric(
        "Reading speed alone, subject AUC",
        f"{alike[0]:.2f}" if alike else "not trained",
        help="On the same folds. A model that does not beat it adds nothing to a stopwatch.",
        border=True,
    )


def metrics_table(run: Run) -> None:
    metrics = run.metrics
    error = metrics["standard_error"].map(" ± {:.2f}".format).replace(" ± nan", "")
    shown = metrics.assign(text=metrics["mean"].map("{:.2f}".format) + error)
    shown = shown.pivot(index="level", columns="metric", values="text")
    widgets.table(
        shown.loc[list(LEVELS), list(METRICS)].rename(columns=METRICS).reset_index(),
        "metrics",
        f"Mean ± standard error over {run.settings.folds} test folds, cutting scores at 0.5. "
        "Pooled AUC, above, ranks all folds' scores together instead.",
        data=metrics,
    )


def roc_curves(run: Run) -> None:
    for level, column in zip(LEVELS, st.columns(2, gap="large"), strict=True):
        with column:
            st.markdown(f"**{level.capitalize()}s**")
            if (curves := fold_curves(run.scores(level))).empty:
                st.info("No test fold has both groups, so none has a ROC curve.")
                continue
            aid = "The nearer the top left corner, the better. Each grey line is one test fold."
            widgets.chart(results.roc(curves), curves, f"roc_{level}", aid)


def spread(run: Run) -> None:
    for level, column in zip(LEVELS, st.columns(2, gap="large"), strict=True):
        with column:
            st.markdown(f"**{level.capitalize()}s**")
            rows = run.fold_metrics[run.fold_metrics["level"] == level]
            aid = "A wide spread means that the result depends on who is tested."
            widgets.chart(results.fold_spread(rows), rows, f"folds_{level}", aid)


def search(run: Run) -> None:
    if run.search.empty:
        st.info("This run has fixed settings. Choose Tuned on the Train page to search them.")
        return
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
        results.setting_scores(candidates, setting),
        candidates,
        "candidates",
        "One point a candidate, over all folds' first round. Other settings vary too.",
    )
    widgets.table(
        candidates, "inner_scores", "No F1: it diverged. The CSV has each fit.", data=scores
    )


def settings(run: Run) -> None:
    record = RunFolder(run.name).record()
    shown = record["settings"] | record["versions"]
    shown["measures"] = ", ".join(run.settings.measures)
    rows = [
        (key.replace("_", " "), str(value)) for key, value in shown.items() if value is not None
    ]
    widgets.table(pd.DataFrame(rows, columns=["setting", "value"]), "settings")
    with st.container(horizontal=True):
        widgets.download(run.subjects, "subject_scores", "Subject scores")
        widgets.download(run.predictions, "sentence_scores", "Sentence scores")
        widgets.download(run.folds, "folds", "Folds")
