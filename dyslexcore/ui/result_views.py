"""The parts of the Results page."""

import pandas as pd
import streamlit as st

from dyslexcore.evaluation import search_summary, table_one
from dyslexcore.evaluation.metrics import METRICS, fold_curves, with_error
from dyslexcore.evaluation.records import Run
from dyslexcore.paper_table import stored_rows
from dyslexcore.plots import results
from dyslexcore.stimulus.sources import describe_sources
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
    shown = metrics.assign(text=list(map(with_error, metrics["mean"], metrics["standard_error"])))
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
    st.download_button(
        "LaTeX",
        table_one.latex(table),
        "table_1.tex",
        on_click="ignore",
        icon=":material/download:",
    )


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
    shown["sources"] = describe_sources(run.settings.sources) or None
    rows = [
        (key.replace("_", " "), str(value)) for key, value in shown.items() if value is not None
    ]
    widgets.table(pd.DataFrame(rows, columns=["setting", "value"]), "settings")
    with st.container(horizontal=True):
        widgets.download(run.subjects, "subject_scores", "Subject scores")
        widgets.download(run.predictions, "sentence_scores", "Sentence scores")
        widgets.download(run.folds, "folds", "Folds")
