"""A run's AUC with and without the subjects whose recordings are doubtful."""

import streamlit as st

from dyslexcore.evaluation.results import Run
from dyslexcore.evaluation.verdict import without_flagged
from dyslexcore.plots.statistics import estimates
from dyslexcore.ui.shared import loading, widgets


def with_and_without_flagged(run: Run) -> None:
    """Shows nothing where there is nothing to compare."""
    if (rows := loading.from_run(run, without_flagged)) is None:
        return
    whole, sound = rows["dyslexia"] + rows["control"]
    st.markdown(
        f"The AUC is {rows['auc'][0]:.2f} for all {whole} subjects, and {rows['auc'][1]:.2f} "
        f"without the {whole - sound} whose recordings are doubtful."
    )
    names = rows["subjects"].map({"all": "All subjects", "unflagged": "Sound recordings"})
    widgets.chart(
        estimates(rows, names, "auc", "Subject AUC, with its 95% interval", 0.5),
        rows,
        "auc_without_doubtful_recordings",
        "The models still learned from the doubtful recordings. To train without them, store the "
        "subset under ‘Quality’ on the Data page.",
    )
