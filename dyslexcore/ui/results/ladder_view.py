"""The Results page's answer to: what does gaze add?"""

import streamlit as st

from dyslexcore.data.facts import suggested
from dyslexcore.evaluation.results import Run
from dyslexcore.plots.statistics import estimates
from dyslexcore.statistics.ladder import gains, ladder
from dyslexcore.ui.results import certainty_views
from dyslexcore.ui.shared import job_views, loading, widgets
from dyslexcore.workflows import comparing


def what_gaze_adds(run: Run) -> None:
    dataset = loading.dataset_of(run)
    names = comparing.rungs_below(run.settings, dataset)
    if None in names:
        st.caption("The simpler models are not yet trained on these folds.")
        job_views.offer("Train them", f"Simpler models for {run.name}", "speed", run=run.name)
    elif names:
        _ladder(run, [*filter(None, names), run.name])
    if not run.settings.adjust and (facts := suggested(dataset)):
        st.info(
            f"These subjects differ in {widgets.plain(facts[0])}, which this run ignores. Train "
            "with it to see what gaze adds."
        )
    if st.toggle("Compare with any run on these folds"):
        certainty_views.comparison(run)


def _ladder(run: Run, names: list[str]) -> None:
    rungs = loading.from_runs(names, ladder)
    metric, title, chance = (
        ("r", "Correlation", 0) if run.settings.target else ("auc", "Subject AUC", 0.5)
    )
    st.markdown("  \n".join(map(widgets.plain, gains(rungs))))
    widgets.chart(
        estimates(rungs, rungs["rung"], metric, title, chance),
        rungs,
        "ladder",
        "The same subjects and folds, with 95% intervals; the differences above are paired. The "
        "dotted line is chance.",
    )
