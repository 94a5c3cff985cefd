"""Jobs: their progress and outcome, and buttons that start one."""

from typing import Any

import streamlit as st

from dyslexcore.api.jobs import recipes
from dyslexcore.api.pages import jobs
from dyslexcore.ui.shared import selection
from dyslexcore.ui.shared.widgets import plain
from dyslexcore.ui.shared.wording import worded

TRAINING_VERBS = ("evaluate", "table", "resume")


def job_list() -> None:
    """Show the queue, the jobs that need a decision, and how the latest ones ended."""
    # One place whatever it holds: a form that moved down the page would be drawn anew.
    with st.container():
        if jobs.running():
            _queue()
        states = jobs.states()
        _endings(list(states.values()))
        for each, state in states.items():
            if state.status in (*jobs.STOPPED, "damaged"):
                _unfinished(each, state)


def offer(label: str, title: str, verb: str, **arguments: Any) -> None:
    """Show a button that starts work which the page needs. The page redraws when it ends."""
    state = next((s for s in jobs.states().values() if _does(s, verb, arguments)), None)
    if state and state.status in jobs.ACTIVE:
        now = "is under way" if state.status == "running" else "is waiting for earlier jobs"
        st.info(f"Work {now}; this page will update. It can be cancelled on the Train page.")
        return
    if state and state.status == "failed":
        st.error(plain(worded(state.message)))
    if st.button(label, type="primary"):
        recipes.one_step(title, verb, **arguments)
        st.rerun()


def _does(state: jobs.State, verb: str, arguments: dict[str, Any]) -> bool:
    """Say whether a job is this work. For work on a run, only the run must match."""
    names = ["run"] if "run" in arguments else list(arguments)
    return [step["verb"] for step in state.steps] == [verb] and all(
        state.steps[0]["arguments"].get(name) == arguments[name] for name in names
    )


def _endings(newest_first: list[jobs.State]) -> None:
    """Show the newest job's success, and every failure since the queue was last empty."""
    for at, state in enumerate(s for s in newest_first if s.status != "damaged"):
        if state.status == "failed":
            st.error(f"{plain(state.title)} failed. {plain(worded(state.message))}")
        elif state.status == "complete" and at == 0:
            st.success(f"{plain(state.title)} has finished.")
            if any(step["verb"] in TRAINING_VERBS for step in state.steps):
                selection.link("results", "See the results", "monitoring")
        if state.place == 0:
            return


def _unfinished(each: jobs.Job, state: jobs.State) -> None:
    name = each.folder.name
    with st.container(horizontal=True, vertical_alignment="center", key=f"job_{name}"):
        if state.status == "damaged":
            st.warning("A job's record is damaged. Removing it keeps all runs and data.")
        else:
            left = f"{len(state.steps) - state.finished_steps} of {len(state.steps)}"
            st.warning(
                f"{plain(state.title)} was {state.status}. Its finished work is kept. "
                f"Steps left: {left}."
            )
            if st.button("Resume", key=f"resume_{name}", icon=":material/resume:"):
                jobs.resume(each)
                st.rerun()
        if st.button("Remove the job", key=f"remove_{name}", icon=":material/close:"):
            each.delete()
            st.rerun()


@st.fragment(run_every=1)
def _queue() -> None:
    for active in jobs.running():
        state = active.state()
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.progress(state.done, f"**{plain(state.title)}** · {plain(state.message)}")
            if st.button("Cancel", key=f"cancel_{active.folder.name}", icon=":material/stop:"):
                active.cancel()
                st.rerun()
