"""The Subjects page's first view of one subject: how they read, beside comparable controls."""

import streamlit as st

from dyslexcore.evaluation.results import Run
from dyslexcore.plots.profile_plot import percentiles
from dyslexcore.ui.shared import loading, widgets
from dyslexcore.workflows import profiling
from dyslexcore.workflows.profile_wording import comparison


def summary(run: Run, subject: str) -> None:
    st.markdown(widgets.plain(loading.from_run(run, _summary, subject)))


def profile(run: Run, subject: str) -> None:
    found = loading.from_run(run, profiling.profile_in, subject)
    widgets.notes(found.notes)
    table = profiling.profile_table(found)
    if len(rows := profiling.main_rows(run.settings, found.table)):
        aid = (
            f"Compared with {widgets.plain(comparison(found))}. Lines are 95% intervals. Nine in "
            f"ten {found.peers} fall in the band, so a mark or two outside it can be chance."
        )
        widgets.chart(percentiles(rows, found.peers), table, f"{subject}_reading_profile", aid)
    shown = found.table.drop(columns="measure").rename(columns={"title": "measure"})
    aid = (
        "Means over the words that they fixated. A cost is the extra time on such words, as "
        "a share of their own time. Percentiles are by Crawford and Garthwaite's method."
    )
    widgets.table(shown, f"{subject}_all_measures", aid, data=table, whole=True)


def _summary(run: Run, subject: str) -> str:
    return profiling.summary(run, loading.from_run(run, profiling.profile_in, subject))
