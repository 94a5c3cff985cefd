"""The choice of dataset, and the sidebar's list of what is damaged."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.ui.shared import loading, removal, selection
from dyslexcore.ui.shared.widgets import plain, showing_mistakes
from dyslexcore.workspace import datasets, model_files, runs
from dyslexcore.workspace.jobs import job


def choose(label: str) -> Dataset | None:
    """A deleted dataset is on offer for as long as it has runs."""
    stored = [name for name in datasets.names() if not datasets.fault(name)]
    if not job.running() and (awaited := st.session_state.pop("awaited_dataset", None)) in stored:
        selection.select("dataset", awaited)
        selection.forget(*selection.FOR_ANY_DATASET)
    deleted = _deleted()
    if not (names := [*stored, *deleted]):
        return None
    name = selection.choose(
        "dataset", label, names, describe=lambda own: own + " (deleted)" * (own in deleted)
    )
    return loading.version(*deleted[name]) if name in deleted else loading.dataset(name)


def damaged() -> None:
    kinds: list[tuple[str, list[str], Callable, Callable]] = [
        (
            "dataset",
            datasets.names(),
            datasets.fault,
            partial(removal.ask_dataset, with_runs=False),
        ),
        ("run", runs.names(), lambda name: runs.RunFolder(name).fault(), removal.ask_run),
        ("model file", model_files.names(), model_files.fault, removal.ask_model),
    ]
    for kind, names, fault_of, ask in kinds:
        for name in names:
            if fault := fault_of(name):
                st.warning(f"The {kind} **{plain(name)}** is {fault}, and cannot be opened.")
                if st.button(f"Delete the {kind}", key=f"damaged_{kind}_{name}"):
                    with showing_mistakes():
                        ask(name)


def _deleted() -> dict[str, tuple[str, str, str]]:
    """Each one's name, id and digest, under a label that no other dataset has."""
    living = {pointer["id"] for pointer in datasets.pointers()}
    orphans = [run for run in runs.readable() if run.data()["dataset"][0] not in living]
    versions = {
        own.dataset_id: own for own in (run.settings() for run in orphans if not run.fault())
    }
    taken, found = datasets.names(), {}
    for dataset_id, own in versions.items():
        is_taken = own.dataset in taken or own.dataset in found
        label = f"{own.dataset} #{dataset_id[-4:]}" if is_taken else own.dataset
        found[label] = (own.dataset, dataset_id, own.dataset_digest)
    return found
