"""The Subjects page's views of one subject."""

import streamlit as st

from dyslexcore.data.dataset import word_labels
from dyslexcore.data.languages import isolated
from dyslexcore.evaluation.results import Run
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
    if clicked := widgets.table(shown, "sentences", data=ranked, opens="sentence") or on_chart:
        selection.go_to("words", sentence=clicked)


def scanpath(run: Run, subject: str) -> None:
    dataset = loading.dataset_of(run)
    if dataset.fixations is None:
        st.info("This dataset was imported as measures of words. A scanpath needs fixations.")
        return
    scores = word_views.subject_sentences(run, subject).sort_values("score", ascending=False)
    labels = {
        row.sentence: f"{row.sentence} · score {row.score:.2f} · {isolated(row.text[:70])}"
        for row in scores.itertuples()
    }
    sentence = selection.choose("sentence", "Sentence", list(labels), describe=labels.__getitem__)
    fixations, words = (
        word_views.choose_reading(
            rows[(rows["subject"] == subject) & (rows["sentence"] == sentence)], asks
        )
        for rows, asks in ((dataset.fixations, True), (dataset.words, False))
    )
    fixations = fixations.sort_values("index")
    aid = "Each circle is a fixation, larger when longer. A line back in the text is a regression."
    widgets.chart(
        plots.scanpath(fixations, words.assign(word=word_labels(words))), fixations, "scanpath", aid
    )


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
