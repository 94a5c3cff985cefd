"""The tab ‘Threshold and ROC’: what a classifier would mean as a screening."""

import streamlit as st

from dyslexcore.api import Run
from dyslexcore.api.pages.results import (
    LEVELS,
    Confusion,
    calibration,
    has_one_group,
    meaning_of_a_flag,
    precision_recall,
)
from dyslexcore.errors import InputError
from dyslexcore.plots import results
from dyslexcore.plots.runs import roc_chart
from dyslexcore.ui.results.summary import level_name, metrics_table
from dyslexcore.ui.shared import layout, selection, threshold, widgets


def threshold_and_roc(run: Run) -> None:
    cut = threshold.applied(run)
    left, right = st.columns(2, gap="large")
    with left:
        threshold.slider(run)
        confusion = Confusion.at(cut.subject_scores)
        st.markdown(
            f"**{confusion.found:.3g} of {confusion.found + confusion.missed:.3g} with dyslexia "
            f"are found, and "
            f"{confusion.false_alarms:.3g} of {confusion.false_alarms + confusion.cleared:.3g} "
            f"controls are flagged.**"
        )
        widgets.table(confusion.table(), "confusion", f"Scores are {threshold.phrase(run)}.")
    with right:
        _roc_curve(run, "subject")
    views = {
        "What a flag would mean in a school": lambda: _in_a_school(confusion),
        "All metrics": lambda: metrics_table(cut),
        f"ROC of single {run.settings.unit}s": lambda: _roc_curve(run, "sentence"),
        "Calibration": lambda: _calibration(run),
    }
    layout.sections(views)


def _roc_curve(run: Run, level: str) -> None:
    try:
        figure, curves = roc_chart([run], level)
    except InputError:
        st.info("No test fold has both groups, so none has a ROC curve.")
        return
    aid = (
        f"For {level_name(run, level)}s. The nearer the top left corner, the better. Each grey "
        "line is one test fold."
    )
    figure.update_layout(height=340)
    widgets.chart(figure, curves, f"roc_{level}", aid)


def _in_a_school(confusion: Confusion) -> None:
    label = "Prevalence: 3 to 7% in a school"
    share = selection.choose_number("prevalence", label, 1, 50, 5, format="%d%%", width=380) / 100
    st.markdown(f"**{meaning_of_a_flag(confusion, share)}**")
    pupils = confusion.in_population(share).table().round()
    widgets.table(pupils, "flags_in_a_school", "The same rates among 1,000 pupils.")


def _calibration(run: Run) -> None:
    scores = run.scores(selection.switch("calibration_level", "Level", LEVELS))
    if has_one_group(run):
        st.info("This needs test subjects from both groups.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        bins, brier = (
            calibration(scores),
            ((scores["score"] - scores["label"]) ** 2).mean(),
        )
        share = scores["label"].mean()
        aid = (
            f"On the diagonal, a score is a probability. Brier score {brier:.3f}; lower is better, "
            f"and always guessing the base rate gives {share * (1 - share):.3f}."
        )
        widgets.chart(results.calibration(bins), bins, "calibration", aid)
    with right:
        curve = precision_recall(scores)
        aid = "Precision at each recall, in this sample. The nearer the top right, the better."
        widgets.chart(results.precision_recall(curve, share), curve, "precision_recall", aid)
