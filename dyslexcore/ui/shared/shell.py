"""What surrounds every page: its title, the choice of dataset and run, and running jobs."""

import runpy
from typing import NoReturn

import pandas as pd
import streamlit as st

from dyslexcore import api
from dyslexcore.data.dataset import Dataset
from dyslexcore.evaluation.results import Run
from dyslexcore.jobs import job, recipes
from dyslexcore.models.own_models import info_of
from dyslexcore.models.registry import RECOMMENDED
from dyslexcore.notices import SIMULATED
from dyslexcore.resources import APP
from dyslexcore.store import datasets
from dyslexcore.store.runs import RunFolder
from dyslexcore.ui.shared import loading, selection, stored_datasets
from dyslexcore.ui.shared.redrawing import redraw_when_idle
from dyslexcore.ui.shared.widgets import notes, plain, showing_mistakes


def route(pages: list) -> None:
    # An emoji, because the browser would fetch a Material icon for its tab from Google.
    st.set_page_config(page_icon="👁️", layout="wide")
    page = st.navigation(pages)
    st.session_state["routed"] = True
    st.html("<style>.stMainBlockContainer { padding-top: 3rem; max-width: 82rem }</style>")
    with showing_mistakes():
        recipes.greet_first_launch()
        selection.read_url()
        page.run()


def open_page(title: str, question: str) -> Dataset | None:
    """Start a page. Returns the chosen dataset, if any is stored."""
    if "routed" not in st.session_state:
        # A server's first request, if it is for a page, bypasses the router.
        runpy.run_path(str(APP))
        st.stop()
    st.title(title, anchor=False)
    st.caption(question)
    # Asked first: a result that arrives while the page is drawn then counts as new.
    shown = _workspace_state() if job.running() else None
    with st.sidebar:
        dataset = stored_datasets.choose()
        st.session_state["run_slot"] = st.container()
        if shown:
            _watch_jobs(shown)
        stored_datasets.damaged()
    st.session_state["simulated"] = False
    if dataset is not None and dataset.simulated:
        mark_simulated()
    if dataset is not None and not datasets.is_present(dataset):
        st.warning("This dataset was deleted. Its runs keep the data that they were trained on.")
    return dataset


def need_dataset(dataset: Dataset | None) -> Dataset:
    return dataset or _dead_end("No data is loaded yet.", "data", "Add data")


def need_stored(dataset: Dataset | None) -> Dataset:
    if not datasets.is_present(dataset := need_dataset(dataset)):
        _dead_end("Choose another dataset, or add this one again.", "data", "Add data")
    return dataset


def finished_runs(dataset: Dataset) -> pd.DataFrame:
    runs = api.list_runs()
    return runs[(runs["dataset_id"] == dataset.id) & (runs["status"] == "complete")]


def need_finished_runs(dataset: Dataset) -> pd.DataFrame:
    if (runs := finished_runs(dataset)).empty:
        _dead_end("No model has finished training on this dataset yet.", "train", "Train a model")
    return runs


def dataset_tiles(dataset: Dataset) -> None:
    counts = loading.from_dataset(dataset, Dataset.counts)
    tiles = {
        "Subjects": counts["subjects"],
        "With dyslexia": counts["dyslexia"],
        "Sentences": counts["sentences"],
        "Words shown": counts["words"],
    }
    if dataset.textless:
        tiles = dict(list(tiles.items())[:2])
        tiles |= {"Passages": counts["sentence_readings"], "Fixations": counts["words"]}
    for (label, count), column in zip(tiles.items(), st.columns(len(tiles)), strict=True):
        column.metric(label, f"{count:,}", border=True)
    lost = f"{counts['lost_readings']:,} of {counts['sentence_readings']:,}"
    st.caption(f"{plain(dataset.source)} {lost} sentence readings are lost data.")


def need_run(dataset: Dataset | None) -> Run:
    """The chosen run; at first the newest of the recommended model, or with word attributions."""
    dataset = need_dataset(dataset)
    runs = need_finished_runs(dataset)
    classifiers = runs[runs["target"].isna()]
    recommended = list(classifiers["name"][classifiers["model"] == RECOMMENDED])
    default = (recommended or word_runs(classifiers) or list(runs["name"]))[-1]
    with st.session_state["run_slot"]:
        run = loading.run(selection.choose("run", "Run", list(runs["name"]), default=default))
    notes(run.notes)
    if run.settings.dataset_digest != dataset.digest:
        st.warning("The dataset has changed since. This run shows the data it was trained on.")
        if run.settings.simulated and not dataset.simulated:
            mark_simulated()
    return run


def word_runs(runs: pd.DataFrame) -> list[str]:
    return [n for n in runs["name"] if info_of(RunFolder(n).settings()).explains == "words"]


def mark_simulated() -> None:
    st.session_state["simulated"] = True
    st.markdown(f":orange-badge[:material/science: Simulated] :small[{SIMULATED}]")


def _dead_end(message: str, page: str, action: str) -> NoReturn:
    st.info(message + (" Work is under way; this page will update." if job.running() else ""))
    st.page_link(f"pages/{page}.py", label=action, icon=":material/arrow_forward:")
    st.stop()


def _workspace_state() -> tuple:
    runs = api.list_runs()
    return datasets.names(), list(runs["name"][runs["status"] == "complete"]), job.running()


@st.fragment(run_every=1)
def _watch_jobs(shown: tuple) -> None:
    """Show progress, and redraw the page whenever a result arrives."""
    if _workspace_state() != shown:
        redraw_when_idle()
    for active in job.running():
        state = active.state()
        waiting = state.status == "waiting"
        st.progress(state.done, plain(f"Waiting: {state.title}" if waiting else state.message))
