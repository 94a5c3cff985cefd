"""A dataset's runs on the Train page."""

import streamlit as st

from dyslexcore import api
from dyslexcore.api.jobs import recipes
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.models.registry import BASELINE, DEFAULT, WITHOUT_GAZE
from dyslexcore.ui.score import model_choice
from dyslexcore.ui.shared import removal, selection, widgets
from dyslexcore.ui.train import training_options
from dyslexcore.workspace.runs import RunFolder


def resume_buttons(dataset: Dataset | None) -> None:
    """For runs with no job behind them, such as those begun on the command line."""
    runs = api.list_runs()
    own = runs["dataset_id"] == (dataset and dataset.id)
    place = st.container()  # also when empty, so that the form below keeps its place
    for name in runs.loc[own & (runs["status"] == "interrupted"), "name"]:
        if recipes.job_behind(name):
            continue
        with place.container(horizontal=True, vertical_alignment="bottom"):
            clicked = st.button(f"Resume {widgets.plain(name)}", icon=":material/resume:")
            machine = training_options.machine_options(f"resume_{name}")
        if clicked:
            recipes.resume(name, **machine)
            st.rerun()


def runs_of(dataset: Dataset) -> None:
    runs = api.list_runs()
    if (runs := runs[runs["dataset_id"] == dataset.id]).empty:
        st.info("This dataset has no runs yet. Start one under New training.")
        return
    shown = runs.drop(columns=["dataset", "dataset_id", "simulated", "started"])
    shown = shown.dropna(axis="columns", how="all")
    current = [RunFolder(name).data()["dataset"][1] == dataset.digest for name in runs["name"]]
    shown["data"] = ["current" if same else "changed since" for same in current]
    aid = "AUCs are pooled over the folds. Click a finished run to see its results."
    if clicked := widgets.table(shown, "runs", aid, opens="name"):
        selection.go_to("results", run=clicked)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # With a key the choice stays when a job adds a run.
        newest = runs[::-1]
        ranks = newest["model"].map({DEFAULT: 0, BASELINE: 2, WITHOUT_GAZE: 3}).fillna(1)
        first = int(ranks.argmin())
        name = st.selectbox("Run", newest["name"], first, width=360, key=f"run_of_{dataset.name}")
        if RunFolder(name).status() == "complete":
            model_choice.save_button(name)
    removal.run_controls(name)
