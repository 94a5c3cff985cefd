"""The chosen dataset, run, subject and sentence: kept between pages, and in the URL."""

from collections.abc import Callable, Sequence
from typing import NoReturn

import streamlit as st

KEYS = ("dataset", "run", "subject", "sentence")


def read_url() -> None:
    """A link or the back button wins; a change of page clears the URL and must not."""
    written = st.session_state.setdefault("written_to_url", {})
    chosen = st.session_state.setdefault("chosen", {})
    if "upload" in st.query_params:
        st.session_state["data_tab"] = "Add data"
    for key in KEYS:
        if key in st.query_params and st.query_params[key] != written.get(key):
            chosen[key] = written[key] = st.session_state[f"linked_{key}"] = st.query_params[key]
    _write_url()


def get(key: str) -> str | None:
    return st.session_state["chosen"].get(key)


def select(key: str, value: str) -> None:
    """A choice belongs to its dataset, so another dataset starts afresh."""
    chosen = st.session_state["chosen"]
    if key == "dataset" and chosen.get(key, value) != value:
        chosen.clear()
    chosen[key] = value


def forget(key: str) -> None:
    st.session_state["chosen"].pop(key, None)


def go_to(page: str, **choices: str) -> None:
    for key, value in choices.items():
        select(key, value)
    st.switch_page(f"pages/{page}.py", query_params=st.session_state["chosen"])


def choose(
    key: str,
    label: str,
    options: Sequence[str],
    *,
    default: str | None = None,
    describe: Callable[[str], str] = str,
) -> str:
    """A select box for one of KEYS."""
    current, linked = get(key), st.session_state.pop(f"linked_{key}", None)
    if current is None or current not in options:
        if current is not None and (key in ("dataset", "run") or current == linked):
            st.toast(f"That {key} is not available here, so another is shown.")
        current = default or options[0]
        select(key, current)
    widget = f"choose_{key}"
    st.session_state[widget] = current
    st.selectbox(
        label,
        options,
        key=widget,
        format_func=describe,
        on_change=lambda: select(key, st.session_state[widget]),
    )
    _write_url()
    return current


def _write_url() -> None:
    chosen = st.session_state["chosen"]
    if st.query_params.to_dict() != chosen:
        st.query_params.from_dict(chosen)
    st.session_state["written_to_url"] = dict(chosen)


def show_dataset(name: str, message: str) -> NoReturn:
    """Open the Data page's summary of a dataset that was just stored."""
    select("dataset", name)
    st.session_state["stored_message"] = message
    st.rerun()
