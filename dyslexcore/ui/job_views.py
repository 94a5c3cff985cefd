"""Jobs on the Train page."""

import streamlit as st

from dyslexcore.jobs import job
from dyslexcore.ui.widgets import plain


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
