"""The Results page's views of what a classifier would mean as a screening."""

import streamlit as st

from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.plots import statistics
from dyslexcore.reporting.methods import threshold_phrase
from dyslexcore.statistics import screening
from dyslexcore.ui.shared import widgets


@st.fragment
def threshold(run: Run) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        own = round(float(run.subjects["threshold"].mean()), 2)
        cut = st.slider("Threshold: flag a subject from this score up", 0.0, 1.0, own, 0.01)
        confusion = screening.Confusion.at(run.subjects, None if cut == own else cut)
        st.markdown(
            f"**{confusion.found:.3g} of {confusion.found + confusion.missed:.3g} with dyslexia "
            f"are found, and "
            f"{confusion.false_alarms:.3g} of {confusion.false_alarms + confusion.cleared:.3g} "
            f"controls are flagged.**"
        )
        widgets.table(
            confusion.table(),
            "confusion",
            f"The model's scores are {threshold_phrase(run.settings)}. A threshold chosen here is "
            "chosen on test subjects, so it flatters; the Train page can choose one honestly.",
        )
    with right:
        prevalence = st.slider("Prevalence: 3 to 7% in a school", 1, 50, 5, format="%d%%") / 100
        st.markdown(f"**{screening.meaning_of_a_flag(confusion, prevalence)}**")
        widgets.table(
            confusion.in_population(prevalence).table().round(),
            "school",
            "The same rates among 1,000 pupils.",
        )


def calibration(run: Run) -> None:
    scores = run.scores(st.radio("Level", ["subject", "sentence"], horizontal=True))
    if has_one_group(run):
        st.info("This needs test subjects from both groups.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        bins, brier = (
            screening.calibration(scores),
            ((scores["score"] - scores["label"]) ** 2).mean(),
        )
        share = scores["label"].mean()
        aid = (
            f"On the diagonal, a score is a probability. Brier score {brier:.3f}; lower is better, "
            f"and always guessing the base rate gives {share * (1 - share):.3f}."
        )
        widgets.chart(statistics.calibration(bins), bins, "calibration", aid)
    with right:
        curve = screening.precision_recall(scores)
        aid = "Precision at each recall, in this sample. The nearer the top right, the better."
        widgets.chart(statistics.precision_recall(curve, share), curve, "precision_recall", aid)
