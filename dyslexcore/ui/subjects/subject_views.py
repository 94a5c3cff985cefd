"""The Subjects page's views of one subject."""

import streamlit as st

from dyslexcore.data.languages import isolated
from dyslexcore.evaluation.results import Run
from dyslexcore.models.own_models import info_of
from dyslexcore.plots import subjects as plots
from dyslexcore.store import histories
from dyslexcore.ui.shared import loading, selection, widgets
from dyslexcore.ui.words import word_views


def sentences(run: Run, subject: str) -> None:
    read, on_chart = word_views.subject_sentences(run, subject), None
    if not run.settings.target:
        aid = (
            f"Each point is one {run.settings.unit} that this subject read. Click one to "
            f"see its words."
        )
        on_chart = widgets.chart(
            plots.sorted_scores(read, "sentence"), read, "sentence_scores", aid, clickable=True
        )
    ranked = read[["sentence", "score", "text"]].sort_values("score", ascending=False)
    shown = ranked.assign(text=ranked["text"].map(isolated))
    if loading.dataset_of(run).textless:
        shown = ranked = ranked.drop(columns="text")
    if clicked := widgets.table(shown, "sentences", data=ranked, opens="sentence") or on_chart:
        selection.go_to("words", sentence=clicked)


def reading(run: Run, subject: str) -> None:
    dataset = loading.dataset_of(run)
    if info_of(run.settings).explains == "words":
        read = loading.subject_attributions(run, subject)
        words, limit = word_views.choose_sentence(dataset, read), word_views.colour_limit(run, read)
        word_views.show_reading(run, words, word_views.with_others(run, read), limit=limit)
        return
    rows = run.predictions[run.predictions["subject"] == subject]
    scores = rows.groupby("sentence")["score"].mean().sort_values(ascending=False)
    rows = word_views.choose_among(dataset, rows, scores.map("score {:.2f}".format))
    word_views.show_reading(run, rows, None)
    st.caption("This model does not explain words, so they have no colour.")


def note(run: Run, subject: str) -> None:
    dataset = run.settings.dataset_id
    key = f"note_{dataset}_{subject}"
    st.text_area(
        "Your note on this subject. It is saved when you leave the field, and shows "
        "with every run.",
        histories.subject_note(dataset, subject),
        key=key,
        on_change=lambda: histories.save_subject_note(dataset, subject, st.session_state[key]),
    )
