"""The Subjects page's views of all subjects."""

import streamlit as st

from dyslexcore.evaluation.results import Run
from dyslexcore.plots import subjects as plots
from dyslexcore.plots.result_plots import predicted_against_true
from dyslexcore.statistics.subject_errors import by_fact, error_map, subject_outcomes
from dyslexcore.ui.shared import loading, selection, widgets
from dyslexcore.workflows import comparing

MOST_MAPPED = 80


def overview(run: Run, subject: str) -> None:
    outcomes = loading.from_run(run, subject_outcomes)
    views = {"All scores": _scores, "Errors": _errors}
    if run.settings.target:
        st.subheader(f"Predictions are off by {run.pooled('mae'):.2g} on average", anchor=False)
    else:
        wrong = (outcomes["outcome"] != "correct").sum()
        st.subheader(f"{wrong} of {len(outcomes)} subjects are misclassified", anchor=False)
        views |= {"Across models": _across_models, "By a fact": _by_fact}
    widgets.tabs("errors_tab", views, run, subject)


def open_subject(clicked: str | None) -> None:
    if clicked:
        selection.select("subject", clicked)
        st.rerun()


def _scores(run: Run, subject: str) -> None:
    outcomes = loading.from_run(run, subject_outcomes)
    if target := run.settings.target:
        figure, aid = (
            predicted_against_true(outcomes, target),
            "The nearer the dotted line, the better.",
        )
    else:
        figure, aid = (
            plots.sorted_scores(outcomes, "subject", subject),
            "Above the dotted line the model says dyslexia."
            + " Each fold has its own threshold; the line is their mean."
            * (outcomes["threshold"].nunique() > 1),
        )
    open_subject(
        widgets.chart(
            figure, outcomes, "scores", f"{aid} Click a subject to open them below.", clickable=True
        )
    )


def _errors(run: Run, subject: str) -> None:
    outcomes = loading.from_run(run, subject_outcomes)
    errors = outcomes[outcomes["outcome"] != "correct"].drop(columns="label")
    open_subject(
        widgets.table(
            errors, "errors", "Worst first. Click a subject to open them below.", opens="subject"
        )
    )


def _across_models(run: Run, subject: str) -> None:
    names = comparing.on_same_folds(run.settings)
    errors = loading.from_runs(names, error_map)
    counts = errors.drop_duplicates("subject")["runs_wrong"]
    always = counts[counts == len(names)]
    st.markdown(
        f"**{len(always)} subjects are missed by all {len(names)} runs on these folds**, "
        f"and make up "
        f"{always.sum() / max(counts.sum(), 1):.0%} of the errors."
    )
    shown = errors[errors["subject"].isin(errors["subject"].unique()[:MOST_MAPPED])]
    aid = (
        "A large mark is an error. Those whom most runs miss come first. Click a subject "
        "to open them."
    )
    open_subject(widgets.chart(plots.error_map(shown), errors, "error_map", aid, clickable=True))


def _by_fact(run: Run, subject: str) -> None:
    dataset = loading.dataset_of(run)
    if not dataset.facts:
        st.info("This dataset has no facts about subjects. Import them with a subjects file.")
        return
    fewest = min(dataset.facts, key=lambda name: abs(dataset.subjects[name].nunique() - 2))
    default = "native_speaker" if "native_speaker" in dataset.facts else fewest
    name = st.selectbox("Fact", dataset.facts, dataset.facts.index(default), width=360)
    table = by_fact(loading.from_run(run, subject_outcomes), dataset.subjects, name)
    widgets.table(
        table,
        "by_fact",
        "Flagged means taken for dyslexic, with an exact 95% interval for the share.",
    )
