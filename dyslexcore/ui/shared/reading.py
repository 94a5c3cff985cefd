"""Choose a subject and a sentence, and show that reading with its downloads."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dyslexcore import api
from dyslexcore.api import Dataset, Model, Run
from dyslexcore.api.pages import words as explained
from dyslexcore.api.pages.data import isolated
from dyslexcore.api.pages.subjects import subject_outcomes
from dyslexcore.api.pages.words import sentence_texts
from dyslexcore.messages import signed
from dyslexcore.plots import attributions as plots
from dyslexcore.plots.reading import html_of, player, scene_of, svg_of
from dyslexcore.ui.shared import (
    loading,
    selection,
    threshold,
    widgets,
)

HOVER = "Hover over a word to see why."


def choose_subject(run: Run) -> str:
    """Offer the run's subjects, with the worst errors first."""
    outcomes = loading.from_run(threshold.applied(run), subject_outcomes)
    labels = {
        row.subject: f"{row.subject} · {row.group} · score {row.score:.2f} · {row.outcome}"
        for row in outcomes.itertuples()
    }
    return selection.choose("subject", "Subject", list(labels), describe=labels.__getitem__)


def choose_sentence(dataset: Dataset, words: pd.DataFrame) -> pd.DataFrame:
    """Return the words of the chosen reading; at first the one that moved the score most."""
    return choose_among(dataset, words, explained.sentences_by_strength(words).map(signed))


def choose_among(dataset: Dataset, rows: pd.DataFrame, remarks: pd.Series) -> pd.DataFrame:
    """Return the `rows` of the chosen reading. `remarks` has a few words for each sentence."""
    if not dataset.supports("text"):
        labels = {name: f"{name} · {remark}" for name, remark in remarks.items()}
    else:  # by number, since an id is often a file's name
        known = loading.from_dataset(dataset, _numbered_openings)
        labels = {
            name: "No. {} · {remark} · {}".format(*known[name], remark=remark)
            for name, remark in remarks.items()
        }
    title = "Sentence" if dataset.supports("text") else "Recording"
    chosen = selection.choose("sentence", title, list(labels), describe=labels.__getitem__)
    rows = rows[rows["sentence"] == chosen]
    if len(readings := rows["reading"].unique()) < 2:
        return rows
    return rows[rows["reading"] == selection.switch("reading", "Reading", list(readings))]


def _numbered_openings(dataset: Dataset) -> dict[str, tuple[int, str]]:
    texts = loading.from_dataset(dataset, sentence_texts).items()
    return {name: (number, isolated(text[:90])) for number, (name, text) in enumerate(texts, 1)}


def show_reading(run: Run, rows: pd.DataFrame, read: pd.DataFrame | None, **options: Any) -> None:
    """Show the reading that `rows` belong to, coloured by the attributions `read`."""
    subject, sentence, reading = rows[["subject", "sentence", "reading"]].iloc[0]
    options |= {"target": run.settings.target, "adjust": run.settings.adjust}
    show(loading.dataset_of(run), subject, sentence, reading, read, **options)


def with_others(run: Run, read: pd.DataFrame) -> pd.DataFrame:
    """Return everyone's attributions if stored, so that the control is coloured too."""
    return read if (whole := loading.attributions(run)) is None else whole


def colour_limit(run: Run, fallback: pd.DataFrame) -> float:
    """Return one scale for a whole run, once all its attributions are there."""
    if loading.attributions(run) is None:
        return plots.colour_limit(fallback)
    return loading.from_run(run, _whole_limit)


def _whole_limit(run: Run) -> float:
    return plots.colour_limit(loading.attributions(run))


def uncoloured_reading(dataset: Dataset, subject: str, chooser: DeltaGenerator) -> None:
    words = dataset.words[dataset.words["subject"] == subject]
    lengths = words.groupby("sentence", sort=False)["position"].max()
    remarks = lengths.astype("str") + f" {dataset.terms.word}s"
    with chooser:
        chosen = choose_among(dataset, words, remarks).iloc[0]
    show(dataset, subject, chosen["sentence"], chosen["reading"])


def show(
    dataset: Dataset,
    subject: str,
    sentence: str,
    reading: int = 1,
    attributions: pd.DataFrame | None = None,
    **options: Any,
) -> None:
    """Draw the reading view with its downloads. The options are those of `scene_of`."""
    whole = selection.is_on("whole_trial")
    scene = scene_of(dataset, subject, sentence, reading, attributions, whole=whole, **options)
    view = st.components.v2.component(
        "reading_view",
        html='<div class="stage"></div>',
        css=player.asset("player.css"),
        js=player.asset("player.js"),
    )
    view(data=player.markup_of(scene), key="reading_view")

    words = scene.panels[0].words
    text = words["trial"].iloc[0] if scene.whole else sentence
    name = widgets.file_stem(subject, text, f"reading {reading}")
    dark = st.context.theme.type == "dark"
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if dataset.supports("text"):
            selection.toggle(
                "whole_trial", "Whole trial", help="Every sentence shown with this one."
            )
        widgets.file_button(
            "Picture (SVG)",
            lambda: svg_of(scene, dark),
            f"{name}.svg",
            type="tertiary",
        )
        widgets.file_button(
            "Player for a talk (HTML)",
            lambda: html_of(scene, name, dark),
            f"{name}.html",
            type="tertiary",
        )


def print_button(model: Run | Model, subject: str, **options: Any) -> None:
    """Offer one subject's printable page. The options are those of `report`."""
    widgets.file_button(
        "Print this subject",
        lambda: api.report(model, subject=subject, **options),
        f"{widgets.file_stem(subject, 'report')}.html",
        help="One page of A4. Open it in a browser to print it.",
    )
