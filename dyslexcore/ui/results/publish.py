"""The tab ‘Publish’: one zip for a paper, and the report."""

import streamlit as st

from dyslexcore import api
from dyslexcore.api import Run
from dyslexcore.api.pages import results
from dyslexcore.api.pages.results import methods_paragraph, settings_table
from dyslexcore.ui.shared import loading, selection, widgets


def publish(run: Run) -> None:
    others = [name for name in results.units_on_same_folds(run) if name != run.name]
    names = [run.name, *selection.choose_many("with", "Other runs to include", others)]
    paper, report = st.columns(2, gap="large")
    with paper:
        _for_a_paper(run, names)
    with report:
        st.markdown("**For your team**")
        st.caption(
            "One page that opens offline, with the subjects' real ids. It includes the "
            "attributions, checks and shuffles computed so far."
        )
        widgets.file_button(
            "Report (HTML)",
            lambda: results.report_so_far(list(map(api.load_run, names))),
            f"{widgets.file_stem('report')}.html",
        )
    st.markdown("**Methods text**")
    st.code(methods_paragraph(run), None, wrap_lines=True)
    widgets.table(settings_table(run), "settings")


def _for_a_paper(run: Run, names: list[str]) -> None:
    st.markdown("**For a paper**")
    st.caption(
        "Tables for Word and LaTeX, figures, methods, references, the TRIPOD+AI checklist, every "
        "score, and a script that makes the numbers again. Subjects get codes."
    )
    real_ids = st.checkbox("Keep the subjects' real ids")
    if run.info.explains == "words" and loading.attributions(run) is None:
        st.caption("For a figure of the words, first compute the attributions on the Words page.")
    if not st.button("Make the publication", type="primary"):
        return
    with st.spinner("Making the tables and figures", show_time=True):
        content, notes = results.publication_zip(list(map(loading.run, names)), real_ids)
    name = f"{widgets.file_stem('publication')}.zip"
    widgets.file_button("Publication (zip)", content, name, type="primary")
    widgets.notes(notes)
