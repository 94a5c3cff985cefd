import streamlit as st

from dyslexcore.models.own_models import info_of
from dyslexcore.notices import NO_DIAGNOSIS
from dyslexcore.ui.shared import layout, selection, shell, widgets
from dyslexcore.ui.words import explanation_views, ranking_views, word_views

dataset = shell.need_dataset(
    shell.open_page("Words", f"Which words and sentences drive the decision? {NO_DIAGNOSIS}")
)
run = shell.need_run(dataset)
if (explains := info_of(run.settings).explains) != "words":
    st.info("This model does not explain words. That takes Word norms or a network.")
    with st.container(horizontal=True, vertical_alignment="center"):
        for name in shell.word_runs(shell.finished_runs(dataset))[-4:]:
            st.button(f"Show {widgets.plain(name)}", on_click=selection.select, args=("run", name))
        selection.link("train", "Train one")
    if explains:
        explanation_views.shap_values(run)
    st.stop()

views = {
    "One sentence": word_views.one_sentence,
    "Whole reading": word_views.whole_reading,
    "What tells the groups apart": ranking_views.rankings,
    "Can I trust this?": explanation_views.trust,
}
if dataset.textless:
    views |= dict.fromkeys(["Whole reading", "What tells the groups apart"], word_views.needs_words)
layout.tabs("words", views, run)
