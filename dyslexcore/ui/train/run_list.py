"""A dataset's runs on the Train page."""

import streamlit as st

from dyslexcore import api
from dyslexcore.data.dataset import Dataset
from dyslexcore.jobs import recipes
from dyslexcore.store.runs import RunFolder
from dyslexcore.ui.data import changes
from dyslexcore.ui.score import scoring
from dyslexcore.ui.shared import selection, widgets


def resume_buttons(dataset: Dataset) -> None:
    runs = api.list_runs()
    for name in runs.loc[
        (runs["dataset"] == dataset.name) & (runs["status"] == "interrupted"), "name"
    ]:
        if st.button(f"Resume {widgets.plain(name)}", icon=":material/resume:"):
            recipes.resume(name)
            st.rerun()


def runs_of(dataset: Dataset) -> None:
    runs = api.list_runs()
    if (runs := runs[runs["dataset"] == dataset.name]).empty:
        st.info("This dataset has no runs yet. Start one under New training.")
        return
    shown = runs.drop(columns=["dataset", "simulated", "started"]).dropna(axis="columns", how="all")
    current = [RunFolder(name).settings().dataset_digest == dataset.digest for name in runs["name"]]
    shown["data"] = ["current" if same else "changed since" for same in current]
    aid = "AUCs are pooled over the folds. Click a finished run to see its results."
    if clicked := widgets.table(shown, "runs", aid, opens="name"):
        selection.go_to("results", run=clicked)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Run", runs["name"][::-1], width=360)
        if RunFolder(name).status() == "complete":
            scoring.save_button(name)
    changes.rename_or_delete("run", name, api.rename_run, lambda: api.delete_run(name))
