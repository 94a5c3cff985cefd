"""The tab ‘Luck and chance’: shuffled labels, folds, held-out parts and the search."""

import pandas as pd
import streamlit as st

from dyslexcore.api import Run
from dyslexcore.api.pages.results import (
    PARTS_TITLES,
    by_repeat,
    candidate_scores,
    fold_choices,
    part_results,
    parts_readable,
    pooling_note,
    setting_names,
    stored_permutations,
)
from dyslexcore.plots import results
from dyslexcore.plots.runs import folds_chart
from dyslexcore.ui.shared import job_views, layout, loading, selection, widgets


def luck_and_chance(run: Run) -> None:
    _luck(run)
    if len(run.search):
        layout.sections({"The search for settings": _search}, run)


def _luck(run: Run) -> None:
    metric, title = run.task.main_metric, run.task.main_title
    if run.settings.hold_out:
        held_out_parts(run)
        if pd.isna(run.pooled(metric)):  # with one group tested, there is nothing to shuffle
            return
    st.markdown("**Could it be chance?**")
    if (shuffles := stored_permutations(run)) is not None:
        aid = (
            f"**p = {shuffles['p'][0]:.3g}**, the lowest possible being "
            f"{1 / (len(shuffles) + 1):.3g}. Each of "
            f"{len(shuffles)} shuffles swaps labels between subjects and trains every fold again."
        )
        widgets.chart(
            results.shuffles(shuffles, f"Pooled subject {title}"), shuffles, "shuffles", aid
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
    if not run.task.has_groups or run.fold_aucs("subject").isna().all():
        return
    for level, column in zip(("subject", "sentence"), st.columns(2, gap="large"), strict=True):
        with column:
            rows = run.fold_metrics[run.fold_metrics["level"] == level]
            aid = (
                f"{level.capitalize()}s. A wide spread means that the result depends on "
                f"who is tested."
            )
            widgets.chart(folds_chart([run], level).figure, rows, f"folds_{level}", aid)


def held_out_parts(run: Run) -> None:
    fact, by_part = run.settings.hold_out, loading.from_run(run, _part_results)
    st.markdown(f"**Does it carry over to another {widgets.plain(fact)}?**")
    widgets.table(
        parts_readable(by_part),
        "held_out_parts",
        "Each part was scored by a model trained on the others. In brackets, 95% intervals; a "
        "cell is empty where a part lacks the subjects for it. " + widgets.plain(pooling_note(run)),
        data=by_part,
        whole=True,
    )
    metric, chance = run.task.main_metric, run.task.chance
    if len(rows := by_part[by_part["metric"] == metric]) > 1:
        figure = results.estimates(
            rows, f"{fact} " + rows["part"], "value", PARTS_TITLES[metric], chance
        )
        widgets.chart(figure, rows, f"held_out_{metric}", "The dotted line is chance.")


def _search(run: Run) -> None:
    levels = list(run.search["level"].unique())
    level = selection.switch("search_level", "Level", levels) if len(levels) > 1 else levels[0]
    scores = run.search[run.search["level"] == level]
    candidates = candidate_scores(scores)
    st.markdown("**Each fold's choice**")
    widgets.table(
        fold_choices(scores).drop(columns="level"),
        "search_choices",
        "F1 is the mean over the fold's inner splits, which never hold its test subjects.",
    )
    names = setting_names(scores)
    first = "learning_rate" if "learning_rate" in names else None
    setting = selection.choose(
        "setting", "How a setting relates to the score", names, default=first
    )
    widgets.chart(
        results.setting_scores(candidates, setting),
        candidates,
        "search_candidates",
        "One point a candidate, over all folds' first round. Other settings vary too.",
    )
    widgets.table(
        candidates, "inner_scores", "No F1: it diverged. The CSV has each fit.", data=scores
    )


def _part_results(run: Run) -> pd.DataFrame:
    return part_results(run, loading.dataset_of(run))
