"""The Subjects page's views of one subject."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dyslexcore.dataset.languages import isolated
from dyslexcore.evaluation.results import Run
from dyslexcore.models.own_models import info_of
from dyslexcore.plots import subjects as plots
from dyslexcore.ui.shared import layout, loading, selection, subject_page, widgets
from dyslexcore.ui.subjects import profile_view
from dyslexcore.ui.words import word_views
from dyslexcore.workspace import histories


def one_subject(run: Run) -> None:
    subjects, sentences = st.columns(2)
    with subjects:
        subject = word_views.choose_subject(run)
    with widgets.showing_mistakes():
        profile_view.summary(run, subject)
    _reading(run, subject, sentences)
    with st.container(horizontal=True):
        if st.button("See their words", type="primary", icon=":material/ink_highlighter:"):
            selection.go_to("words")
        subject_page.print_button(run, subject)
    views = {"Reading profile": profile_view.profile, "Sentences": _sentences, "Note": _note}
    layout.sections(views, run, subject)


def _sentences(run: Run, subject: str) -> None:
    read, on_chart = word_views.subject_sentences(run, subject), None
    if not run.settings.target:
        aid = (
            f"Each point is one {run.settings.unit} that this subject read. Click one to "
            f"see its words."
        )
        figure = plots.sorted_scores(read, "sentence")
        on_chart = widgets.chart(figure, read, f"{subject}_sentence_scores", aid, clickable=True)
    ranked = read[["sentence", "score", "text"]].sort_values("score", ascending=False)
    shown = ranked.assign(text=ranked["text"].map(isolated))
    if loading.dataset_of(run).textless:
        shown = ranked = ranked.drop(columns="text")
    in_table = widgets.table(shown, f"{subject}_sentences", data=ranked, opens="sentence")
    if clicked := in_table or on_chart:
        selection.go_to("words", sentence=clicked)


def _reading(run: Run, subject: str, chooser: DeltaGenerator) -> None:
    dataset = loading.dataset_of(run)
    if info_of(run.settings).explains == "words":
        read = loading.subject_attributions(run, subject)
        with chooser:
            words = word_views.choose_sentence(dataset, read)
        limit = word_views.colour_limit(run, read)
        word_views.show_reading(run, words, word_views.with_others(run, read), limit=limit)
        return
    rows = run.predictions[run.predictions["subject"] == subject]
    scores = rows.groupby("sentence")["score"].mean().sort_values(ascending=False)
    with chooser:
        rows = word_views.choose_among(dataset, rows, scores.map("score {:.2f}".format))
    word_views.show_reading(run, rows, None)
    st.caption(word_views.NO_COLOUR)


def _note(run: Run, subject: str) -> None:
    dataset = run.settings.dataset_id
    key = f"note_{dataset}_{subject}"
    st.text_area(
        "Your note on this subject. It is saved when you leave the field, and shows "
        "with every run.",
        histories.subject_note(dataset, subject),
        key=key,
        on_change=lambda: histories.save_subject_note(dataset, subject, st.session_state[key]),
    )
