import streamlit as st

from dyslexcore import api
from dyslexcore.jobs import recipes
from dyslexcore.ui import job_views, selection, shell, training, widgets

dataset = shell.open_page("Train", "Cross-validate by subject: no model sees whom it scores.")
job_views.job_list()
dataset = shell.need_dataset(dataset)
training.training_form(dataset)

runs = api.list_runs().query("dataset == @dataset.name")
if len(runs):
    st.subheader("Runs on this dataset", anchor=False)
    for name in runs.loc[runs["status"] == "interrupted", "name"]:
        if st.button(f"Resume {widgets.plain(name)}", icon=":material/resume:"):
            recipes.resume(name)
            st.rerun()
    shown = runs.drop(columns=["dataset", "simulated", "started"])
    aid = "AUCs are pooled over the folds. Click a finished run to see its results."
    if clicked := widgets.table(shown, "runs", aid, opens="name"):
        selection.go_to("results", run=clicked)
