"""The Results page's views of how sure a result is."""

import pandas as pd
import streamlit as st

from dyslexcore.evaluation import comparison as comparing
from dyslexcore.evaluation import permutation
from dyslexcore.evaluation.intervals import paired_differences
from dyslexcore.evaluation.metrics import by_repeat
from dyslexcore.evaluation.results import Run
from dyslexcore.plots import result_plots, statistics
from dyslexcore.ui.results import result_views
from dyslexcore.ui.results.parts_view import held_out_parts
from dyslexcore.ui.shared import job_views, layout, loading, selection, widgets
from dyslexcore.workspace.runs import RunFolder


def comparison(run: Run) -> None:
    names = list(comparing.on_same_folds(run))
    if len(names) < 2:
        st.info("No other run has these folds. Train another model with the same folds and seed.")
        return
    speed = (comparing.stored_rival(run) or run).name
    with st.container(horizontal=True, gap="large"):
        reference = selection.choose("comparison", "Compare with", names, default=speed, width=320)
        level = selection.switch("level", "Level", result_views.LEVELS)
    units = {name: RunFolder(name).settings().unit for name in names}
    names = [name for name in names if level == "subject" or units[name] == units[reference]]
    table = loading.from_runs([reference, *names], _paired, level)
    shown = table.assign(low=table["difference_low"], high=table["difference_high"])
    title = f"Difference in pooled {'correlation' if run.settings.target else 'AUC'}"
    aid = "Paired 95% intervals. One that crosses the dotted line shows no clear difference."
    widgets.chart(
        statistics.estimates(shown, shown["run"], "difference", title, 0),
        table,
        "paired_differences",
        aid,
    )
    widgets.table(
        table.drop(columns="reference"),
        "comparison",
        "The intervals are not adjusted for comparing several runs.",
    )


def luck_and_search(run: Run) -> None:
    _luck(run)
    if len(run.search):
        layout.sections({"The search for settings": result_views.search}, run)


def _luck(run: Run) -> None:
    metric, title = ("r", "correlation") if run.settings.target else ("auc", "AUC")
    if run.settings.hold_out:
        held_out_parts(run)
        if pd.isna(run.pooled(metric)):  # with one group tested, there is nothing to shuffle
            return
    st.markdown("**Could it be chance?**")
    if (shuffles := permutation.stored_permutations(run)) is not None:
        aid = (
            f"**p = {shuffles['p'][0]:.3g}**, the lowest possible being "
            f"{1 / (len(shuffles) + 1):.3g}. Each of "
            f"{len(shuffles)} shuffles swaps labels between subjects and trains every fold again."
        )
        widgets.chart(
            statistics.shuffles(shuffles, f"Pooled subject {title}"), shuffles, "shuffles", aid
        )
    done = 0 if shuffles is None else len(shuffles)
    if counts := [count for count in (19, 99, 999) if count > done]:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            count = st.selectbox("Shuffles; each takes as long as the run", counts, width=280)
            job_views.offer(
                "Run the permutation test",
                f"Shuffling {run.name}",
                "permute",
                run=run.name,
                permutations=count,
            )
    if run.settings.hold_out:  # its folds are not drawn
        return
    st.markdown("**How much is the luck of the split?**")
    if run.settings.repeats > 1:
        repeats = by_repeat(run.subject_scores)
        aid = (
            f"With new folds, the pooled subject {title} ranges from {repeats[metric].min():.2f} "
            f"to {repeats[metric].max():.2f}."
        )
        widgets.table(repeats.reset_index(names="repeat"), "repeats", aid)
    else:
        st.caption("This run has one split. Train it with Repeats above 1 to see others.")
    if run.settings.target:
        return
    for level, column in zip(("subject", "sentence"), st.columns(2, gap="large"), strict=True):
        with column:
            rows = run.fold_metrics[run.fold_metrics["level"] == level]
            aid = (
                f"{level.capitalize()}s. A wide spread means that the result depends on "
                f"who is tested."
            )
            widgets.chart(result_plots.fold_spread(rows), rows, f"folds_{level}", aid)


def _paired(runs: list[Run], level: str) -> pd.DataFrame:
    return paired_differences(runs[1:], runs[0], level)
