"""The form that starts training, and the list of jobs."""

import hashlib
from typing import Any

import streamlit as st

from dyslexcore import runner
from dyslexcore.data.dataset import Dataset
from dyslexcore.jobs import job, recipes
from dyslexcore.models.catalogue import MODELS
from dyslexcore.progress import rough_duration
from dyslexcore.store.workspace import home, write_bytes
from dyslexcore.timing import estimate_seconds
from dyslexcore.ui import loading
from dyslexcore.ui.widgets import plain, showing_mistakes

SEARCH_TITLES = {"none": "Untuned", "quick": "Tuned", "paper": "The paper's full search"}
SEARCH_CAPTIONS = [
    "Fixed settings. Start here.",
    "The paper's space; weak candidates drop out early.",
    "Every candidate on every inner fold.",
]


def training_form(dataset: Dataset) -> None:
    models = st.pills(
        "Models",
        list(MODELS),
        selection_mode="multi",
        default=["speed", "svm", "lstm", "cnn"],
        format_func=lambda model: MODELS[model].title,
        help="  \n".join(f"**{spec.title}**: {spec.summary}" for spec in MODELS.values()),
    )
    search = st.radio(
        "Settings",
        list(SEARCH_TITLES),
        format_func=SEARCH_TITLES.__getitem__,
        captions=SEARCH_CAPTIONS,
        horizontal=True,
    )
    with st.expander("Measures, folds and names"):
        options = _options(dataset, search)
        prefix = st.text_input("Run name (--name)", placeholder="from dataset, model and settings")
        replace = st.checkbox("Replace runs of the same name (--replace)")
    if not models:
        st.info("Choose at least one model.")
        return
    with showing_mistakes():
        runs, arguments, seconds = {}, {}, 0.0
        for model in models:
            own = options | ({"measures": "paper"} if model == "speed" else {})
            plan = loading.from_dataset(dataset, _plan, model, tuple(own.items()))
            name = runner.default_name(plan.settings)
            if prefix := prefix.strip():
                name = prefix if len(models) == 1 else f"{prefix}-{model}"
            if not replace:
                runner.require_free(name, plan.settings)
            runs[name], arguments[name] = model, own | {"replace": replace}
            seconds += estimate_seconds(plan.settings, plan.sequences)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Start training", type="primary", icon=":material/play_arrow:"):
                recipes.train(dataset.name, runs, arguments)
                st.rerun()
            st.caption(
                f"Roughly {rough_duration(seconds)}, then attributions. It goes on if you close "
                "this page, and what has already been trained is kept."
            )


def _options(dataset: Dataset, search: str) -> dict[str, Any]:
    choice = st.radio("Measures", ["paper", "all", "chosen"], horizontal=True)
    if choice == "chosen":
        choice = (
            ",".join(st.multiselect("Which", dataset.measures, dataset.measures[:1])) or "paper"
        )
    left, middle, right = st.columns(3)
    smaller_group = min(int((dataset.subjects["label"] == label).sum()) for label in (0, 1))
    folds = left.number_input("Folds (--folds)", 3, 100, max(min(10, smaller_group), 3))
    seed = middle.number_input("Seed", 0, 2**32 - 1, 0)
    candidates = right.number_input(
        "Candidates", 1, 1000, None, placeholder="50 LSTMs, 100 CNNs", disabled=search == "none"
    )
    upload = st.file_uploader("Your own folds: fold,subject,role and optionally trial")
    splits = None
    if upload:
        # The worker is another process, so it needs the file on disk.
        digest = hashlib.sha256(upload.getvalue()).hexdigest()[:20]
        splits = home() / "uploads" / digest / "splits.csv"
        write_bytes(splits, upload.getvalue())
    return {
        "measures": choice,
        "search": search,
        "candidates": None if search == "none" else candidates,
        "folds": folds,
        "splits": str(splits) if splits else None,
        "seed": seed,
    }


def _plan(dataset: Dataset, model: str, options: tuple) -> runner.Plan:
    return runner.plan(dataset.name, model=model, **dict(options))


def job_list() -> None:
    """Running jobs, and how the latest one ended."""
    if job.running():
        _running_jobs()
    for latest in job.recent(1):
        state, title = latest.state(), plain(latest.record()["title"])
        if state["status"] == "failed":
            st.error(f"{title} failed. {plain(state['message'])}")
        elif state["status"] == "complete":
            st.success(f"{title} has finished.")
            st.page_link("pages/results.py", label="See the results", icon=":material/monitoring:")
        elif state["status"] != "running":
            st.warning(f"{title} was {state['status']}. Its finished work is kept.")


@st.fragment(run_every=1)
def _running_jobs() -> None:
    for running in job.running():
        state = running.state()
        with st.container(border=True):
            st.markdown(f"**{plain(running.record()['title'])}**")
            st.progress(state["done"], plain(state["message"]))
            if st.button("Cancel", key=f"cancel_{running.folder.name}", icon=":material/stop:"):
                running.cancel()
                st.rerun()
