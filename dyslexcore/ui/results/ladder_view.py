"""The Results page's answer to: what does gaze add?"""

import pandas as pd
import streamlit as st

from dyslexcore.dataset.facts import usual_adjustment
from dyslexcore.evaluation import comparison
from dyslexcore.evaluation.comparison import gains, ladder
from dyslexcore.evaluation.results import Run
from dyslexcore.plots.statistics import estimates
from dyslexcore.ui.results import certainty_views, quality_view, result_views
from dyslexcore.ui.shared import layout, loading, widgets


def what_gaze_adds(run: Run) -> None:
    dataset = loading.dataset_of(run)
    if len(rungs := loading.from_run(run, _rungs)) > 1:
        _ladder(run, rungs)
    else:
        st.caption("There is no simpler model to compare this one with.")
    if not run.settings.adjust and (facts := usual_adjustment(dataset)):
        st.info(
            f"These subjects differ in {widgets.plain(facts[0])}, which this run ignores. Train "
            "with it to see what gaze adds."
        )
    quality_view.with_and_without_flagged(run)
    views = {"Compare with any run on these folds": certainty_views.comparison}
    if not run.settings.target:
        views["The paper's Table 1"] = result_views.paper_table
    layout.sections(views, run)


def _rungs(run: Run) -> pd.DataFrame:
    return ladder([*comparison.rivals_below(run), run])


def _ladder(run: Run, rungs: pd.DataFrame) -> None:
    metric, title, chance = (
        ("r", "Correlation", 0) if run.settings.target else ("auc", "Subject AUC", 0.5)
    )
    st.markdown("  \n".join(map(widgets.plain, gains(rungs))))
    widgets.chart(
        estimates(rungs, rungs["rung"], metric, title, chance),
        rungs,
        "what_gaze_adds",
        "The same subjects and folds, with 95% intervals; the differences above are paired. The "
        "dotted line is chance.",
    )
