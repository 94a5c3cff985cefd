"""Jobs: their progress and outcome, and buttons that start one."""

from typing import Any

import streamlit as st

from dyslexcore.jobs import job, recipes
from dyslexcore.ui.shared.widgets import plain
from dyslexcore.ui.shared.wording import worded

TRAINING_VERBS = ("evaluate", "table", "resume")


def job_list() -> None:
    """Running jobs, and how the latest one ended."""
    if job.running():
        _running_jobs()
    for latest in job.recent(1):
        state, title = latest.state(), plain(latest.record()["title"])
        if state["status"] == "failed":
            st.error(f"{title} failed. {plain(worded(state['message']))}")
        elif state["status"] == "complete":
            st.success(f"{title} has finished.")
            if any(step["verb"] in TRAINING_VERBS for step in latest.steps()):
                st.page_link(
                    "pages/results.py", label="See the results", icon=":material/monitoring:"
                )
        elif state["status"] != "running":
            st.warning(f"{title} was {state['status']}. Its finished work is kept.")


def offer(label: str, title: str, verb: str, **arguments: Any) -> None:
    """A button for work that the page lacks. The page redraws when it ends."""
    latest = next((each for each in job.recent() if _does(each, verb, arguments)), None)
    state: dict[str, Any] = latest.state() if latest else {"status": None}
    if state["status"] == "running":
        st.info("Work is under way; this page will update. It can be cancelled on the Train page.")
        return
    if state["status"] == "failed":
        st.error(plain(worded(state["message"])))
    if st.button(label, type="primary"):
        recipes.one_step(title, verb, **arguments)
        st.rerun()


def _does(started: job.Job, verb: str, arguments: dict[str, Any]) -> bool:
    """Work on a run is the same work whatever its other arguments, which a control may change."""
    names = ["run"] if "run" in arguments else list(arguments)
    steps = started.steps()
    return [step["verb"] for step in steps] == [verb] and all(
        steps[0]["arguments"].get(name) == arguments[name] for name in names
    )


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
