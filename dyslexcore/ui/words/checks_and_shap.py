"""The tab ‘Can I trust this?’, and the SHAP values of models that explain no words."""

import streamlit as st

from dyslexcore import api
from dyslexcore.api import Run
from dyslexcore.api.pages import words as explained
from dyslexcore.plots import attributions
from dyslexcore.ui.shared import job_views, loading, reading, widgets


def trust(run: Run) -> None:
    if not explained.is_checked(run):
        st.markdown(
            "Five checks: completeness, deleting words, another seed, random weights, and length "
            "and time alone."
        )
        job_views.offer("Check the attributions", f"Checking {run.name}", "check", run=run.name)
        return
    checks = api.check_attributions(run)
    for row in checks.itertuples():
        show, icon = (st.success, "check") if row.passed else (st.warning, "warning")
        show(f"**{row.verdict}** {row.evidence}", icon=f":material/{icon}:")
    widgets.download(checks, "attribution_checks")


def shap_values(run: Run) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        subject = reading.choose_subject(run)
        values = loading.subject_attributions(run, subject)
        aid = "SHAP values, from the mean training subject to this one; + is towards dyslexia."
        widgets.chart(attributions.shap_waterfall(values), values, f"{subject}_shap_values", aid)
    with right:
        if (whole := loading.attributions(run)) is None:
            job_views.offer(
                "Compute them for every subject", f"Explaining {run.name}", "explain", run=run.name
            )
        else:
            widgets.chart(
                attributions.shap_summary(whole),
                whole,
                "shap_values",
                "The strongest features; one point a held-out subject.",
            )
