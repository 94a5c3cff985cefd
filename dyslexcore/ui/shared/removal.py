"""Renaming, and what cannot be undone: deleting, and withdrawing a subject."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dyslexcore import api
from dyslexcore.api import Dataset
from dyslexcore.api.pages.stored import dataset_deletion, run_deletion
from dyslexcore.messages import OUTSIDE_WORKSPACE
from dyslexcore.ui.shared import loading, selection
from dyslexcore.ui.shared.widgets import plain, showing_mistakes


def dataset_controls(dataset: Dataset) -> None:
    with_runs = st.checkbox("Deleting also deletes its runs, and with them the last of its data")
    _controls(
        "dataset", dataset.name, api.rename_dataset, partial(ask_dataset, with_runs=with_runs)
    )


def run_controls(name: str) -> None:
    _controls("run", name, api.rename_run, ask_run)


def ask_dataset(name: str, with_runs: bool = False) -> None:
    lines = dataset_deletion(name, with_runs).lines()
    _ask("dataset", lines, lambda: api.delete_dataset(name, with_runs=with_runs))


def ask_run(name: str) -> None:
    _ask("run", run_deletion(name).lines(), lambda: api.delete_run(name))


def ask_model(name: str) -> None:
    _ask("model", [f"Goes: the model file '{name}'."], lambda: api.delete_model(name))


ASK_TO_DELETE: dict[str, Callable[[str], None]] = {
    "dataset": ask_dataset,
    "run": ask_run,
    "model file": ask_model,
}


def withdrawal_form(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        subject = st.selectbox(
            "Subject who withdraws",
            dataset.subjects["subject"],
            None,
            width=240,
            accept_new_options=True,
            help="Type the id of someone who is only in an earlier version.",
        )
        if st.button("Show what holds them", disabled=subject is None):
            _ask_withdrawal(dataset.name, str(subject))


def _controls(
    kind: str, name: str, rename: Callable[[str, str], None], ask: Callable[[str], None]
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        new_name = st.text_input(f"New name of the {kind}", name, width=360).strip()
        if st.button("Rename", key=f"rename_{kind}", disabled=new_name == name):
            rename(name, new_name)
            selection.select(kind, new_name)
            st.rerun()
        if st.button("Delete", key=f"delete_{kind}", icon=":material/delete:"):
            ask(name)


@st.dialog("Delete for good?")
def _ask(kind: str, lines: list[str], delete: Callable[[], object]) -> None:
    st.markdown("\n".join(f"- {plain(line)}" for line in lines))
    if st.button("Yes, delete it", type="primary"):
        with showing_mistakes():
            delete()
            selection.forget(kind)
            st.rerun()


@st.dialog("Withdraw for good?", width="medium")
def _ask_withdrawal(name: str, subject: str) -> None:
    with showing_mistakes():
        st.markdown(f"These hold **{plain(subject)}**:")
        found = api.withdraw(name, subject, dry_run=True)
        st.table(found.map(plain).rename(columns=str.capitalize), hide_index=True)
        st.caption(OUTSIDE_WORKSPACE)
        if st.button("Yes, withdraw them", type="primary"):
            api.withdraw(name, subject)
            loading.cached.clear()
            selection.forget("subject")
            selection.show_dataset(name, "The subject is withdrawn. Train again without them.")
