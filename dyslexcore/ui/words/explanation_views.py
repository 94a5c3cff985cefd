"""The Words page's comparisons and checks, and its views of SHAP values."""

import streamlit as st

from dyslexcore import api
from dyslexcore.attribution.baselines import PEERS, stored_as
from dyslexcore.attribution.words import group_average
from dyslexcore.data.schema import GROUP_NAMES
from dyslexcore.evaluation.results import Run
from dyslexcore.models.own_models import info_of
from dyslexcore.plots import shap_plots
from dyslexcore.plots.attributions import coloured_text
from dyslexcore.statistics.subject_errors import subject_outcomes
from dyslexcore.store.runs import RunFolder
from dyslexcore.ui.shared import job_views, loading, widgets
from dyslexcore.ui.words import word_views
from dyslexcore.workflows import comparing


def side_by_side(run: Run) -> None:
    left, right = st.columns([2, 3])
    with left:
        subject = word_views.choose_subject(run)
    read = loading.subject_attributions(run, subject)
    with right:
        words = word_views.choose_sentence(run, subject, read)
    sentence, limit = words["sentence"].iloc[0], word_views.colour_limit(run, read)
    word_views.coloured(run, words, limit)

    outcomes = loading.from_run(run, subject_outcomes).sort_values("score").set_index("subject")
    readers = set(run.predictions.loc[run.predictions["sentence"] == sentence, "subject"])
    options = {
        f"{name} · {row['group']} · score {row['score']:.2f}": (run.name, name)
        for name, row in outcomes.iterrows()
        if name in readers - {subject}
    }
    options = {
        f"The same subject in the run {name}": (name, subject) for name in _word_runs(run)
    } | options
    if options:
        first_subject = next(
            (at for at, (name, _) in enumerate(options.values()) if name == run.name), 0
        )
        name, other = options[
            st.selectbox("Beside another subject or model", list(options), first_subject, width=520)
        ]
        theirs = loading.subject_attributions(beside := loading.run(name), other)
        theirs = word_views.choose_reading(theirs[theirs["sentence"] == sentence], False)
        word_views.coloured(beside, theirs, limit)
    if (whole := loading.attributions(run)) is not None:
        for label, rows in whole[whole["sentence"] == sentence].groupby("label"):
            st.markdown(
                f"**Average of the {GROUP_NAMES[label]} group** "
                f"({rows['subject'].nunique()} readers)"
            )
            st.html(coloured_text(group_average(rows), limit))
    st.caption(f"{word_views.colour_key(run.settings.target, limit)} All rows share that scale.")


def trust(run: Run) -> None:
    if not RunFolder(run.name).has_table(stored_as("checks", PEERS)):
        st.markdown(
            "Five checks: completeness, deleting words, another seed, random weights, and length "
            "and time alone."
        )
        job_views.offer(
            "Check the attributions", f"Checking {run.name}", "check", run=run.name, baseline=PEERS
        )
        return
    checks = api.check_attributions(run, baseline=PEERS)
    for row in checks.itertuples():
        show, icon = (st.success, "check") if row.passed else (st.warning, "warning")
        show(f"**{row.verdict}** {row.evidence}", icon=f":material/{icon}:")
    widgets.download(checks, "checks")


def shap_values(run: Run) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        own = loading.subject_attributions(run, word_views.choose_subject(run))
        aid = "SHAP values, from the mean training subject to this one; + is towards dyslexia."
        widgets.chart(shap_plots.waterfall(own), own, "waterfall", aid)
    with right:
        if (whole := loading.attributions(run)) is None:
            word_views.offer_attributions(run, "Compute them for every subject")
        else:
            widgets.chart(
                shap_plots.summary(whole),
                whole,
                "shap",
                "The strongest features; one point a held-out subject.",
            )


def _word_runs(run: Run) -> list[str]:
    others = {
        name: RunFolder(name).settings()
        for name in comparing.on_same_folds(run.settings)
        if name != run.name
    }
    return [
        name
        for name, own in others.items()
        if info_of(own).explains == "words" and own.shares_data_with(run.settings)
    ]
