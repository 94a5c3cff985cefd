"""The Subjects page's first view of one subject: how they read, beside comparable controls."""

import streamlit as st

from dyslexcore.analyses.profile import of_run
from dyslexcore.analyses.profile.wording import comparison
from dyslexcore.evaluation.results import Run
from dyslexcore.plots.profile_plot import percentiles
from dyslexcore.ui.shared import loading, widgets


def summary(run: Run, subject: str) -> None:
    st.markdown(widgets.plain(loading.from_run(run, _summary, subject)))


def profile(run: Run, subject: str) -> None:
    found = loading.from_run(run, of_run.profile_in, subject)
    widgets.notes(found.notes)
    table = of_run.profile_table(found)
    if len(rows := of_run.main_rows(run.settings, found.table)):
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
    return of_run.summary(run, loading.from_run(run, of_run.profile_in, subject))
