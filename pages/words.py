import streamlit as st

from dyslexcore.models.catalogue import MODELS
from dyslexcore.notices import NO_DIAGNOSIS
from dyslexcore.plots.attributions import colour_limit
from dyslexcore.ui import loading, ranking_views, selection, shell, widgets, word_views

dataset = shell.need_dataset(
    shell.open_page("Words", f"Which words and sentences drive the decision? {NO_DIAGNOSIS}")
)
run = shell.need_run(dataset)
if not MODELS[run.settings.model].is_network:
    st.info("This model reads averages, not words. Word attributions need a network.")
    for name in shell.network_runs(shell.finished_runs(dataset)):
        st.button(f"Show {widgets.plain(name)}", on_click=selection.select, args=("run", name))
    st.page_link("pages/train.py", label="Train a network", icon=":material/arrow_forward:")
    st.stop()

if st.session_state.pop("show_sentence", False):
    st.session_state["words_tab"] = "One sentence"
one, ranked, kinds = st.tabs(
    ["One sentence", "Ranked words and sentences", "Kinds of words"],
    key="words_tab",
    on_change="rerun",
)
whole = loading.attributions(run)
if not one.open and whole is None:
    ranking_views.offer_attributions(run)
elif ranked.open:
    with ranked:
        ranking_views.rankings(run)
elif kinds.open:
    with kinds:
        ranking_views.kinds_of_words(run)
else:
    with one:
        left, right = st.columns([2, 3])
        with left:
            subject = word_views.choose_subject(run)
        read = loading.subject_attributions(run, subject)
        with right:
            words = word_views.choose_sentence(run, subject, read)
        word_views.sentence(run, words, colour_limit(read if whole is None else whole))
