import streamlit as st

from dyslexcore.notices import NO_DIAGNOSIS
from dyslexcore.ui.shared import selection, shell, subject_page, widgets
from dyslexcore.ui.subjects import error_views, profile_view, subject_views
from dyslexcore.ui.words import word_views

run = shell.need_run(
    shell.open_page("Subjects", f"Who is misclassified, by which models, and why? {NO_DIAGNOSIS}")
)
overview = st.container()

st.subheader("One subject", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    subject = word_views.choose_subject(run)
    if st.button("See their words", type="primary", icon=":material/ink_highlighter:"):
        selection.go_to("words")
    subject_page.print_button(run, subject)

with overview:
    error_views.overview(run, subject)

views = {
    "Reading": subject_views.reading,
    "Reading profile": profile_view.profile,
    "Sentences": subject_views.sentences,
    "Note": subject_views.note,
}
widgets.tabs("subject_tab", views, run, subject)
