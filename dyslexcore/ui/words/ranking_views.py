"""The Words page's views of a whole dataset: rankings, and kinds of words."""

import pandas as pd
import streamlit as st

from dyslexcore import api
from dyslexcore.attribution import relations
from dyslexcore.attribution import words as tables
from dyslexcore.data.languages import isolated
from dyslexcore.data.schema import GROUP_NAMES
from dyslexcore.evaluation.results import Run
from dyslexcore.plots import attributions as plots
from dyslexcore.plots.relation_plots import PROPERTY_TITLES, attribution_by
from dyslexcore.ui.shared import job_views, loading, selection, widgets
from dyslexcore.workflows.word_properties import word_properties

SHOWN_RANKS = 15


def rankings(run: Run) -> None:
    if _lacks_attributions(run):
        return
    ends = ["higher", "lower"] if run.settings.target else ["dyslexia", "control"]
    with st.container(horizontal=True, gap="large"):
        kind = st.radio("Rank", ["words", "sentences"], horizontal=True)
        group = _choose_readers(run)
        towards = st.radio("Pushing towards", ends, horizontal=True)
        fewest = st.number_input("Read by at least", 1, 1000, 3, width=160)
    words, sentences = (
        ranked[ranked["subjects"] >= fewest].iloc[:: 1 if towards == ends[0] else -1]
        for ranked in loading.from_run(run, _ranked, group)
    )
    if words.empty:
        st.info("No word was read by that many subjects of this group. Lower the number.")
        return
    ranked = words if kind == "words" else sentences
    top = ranked.head(SHOWN_RANKS)
    names = plots.with_glosses(top) if kind == "words" else top["text"].map(isolated)
    figure = plots.ranked_bars(
        top, "n=" + top["subjects"].astype("str") + " · " + names, "sentence"
    )
    aid = "Mean over the held-out readers (n), with a 95% interval. Click a bar to open it."
    if kind == "words":
        aid += " A sentence's words share its output, so those of short sentences stand out."
    if clicked := widgets.chart(figure, ranked, kind, aid, clickable=True):
        _open_sentence(run, clicked)


def kinds_of_words(run: Run) -> None:
    if _lacks_attributions(run):
        return
    means = loading.from_run(run, _word_means, _choose_readers(run))
    known = [name for name in relations.PROPERTIES if name in means]
    if lacking := [
        PROPERTY_TITLES[name].split(" (")[0] for name in PROPERTY_TITLES if name not in known
    ]:
        st.caption(
            f"Not known for these words: {', '.join(lacking).lower()}. A run with the linguistic "
            "stimulus on this dataset adds what it used."
        )
    if not known:
        return
    widgets.table(
        relations.correlations(means),
        "correlations",
        "Spearman's correlation, over the text's words, with their mean attribution. These "
        "properties go together, so none is shown to be the cause. The CSV has every word.",
        data=means,
    )
    columns = st.columns(2, gap="large")
    for at, name in enumerate(known):
        with columns[at % 2]:
            groups = relations.by_property(means, name)
            aid = "Mean ± 1 SE over words; + raises the score."
            widgets.chart(attribution_by(groups, name), groups, f"by_{name}", aid)


def _lacks_attributions(run: Run) -> bool:
    if lacking := loading.attributions(run) is None:
        job_views.offer(
            "Compute attributions for every subject",
            f"Explaining {run.name}",
            "explain",
            run=run.name,
        )
    return lacking


def _choose_readers(run: Run) -> str:
    groups = [GROUP_NAMES[label] for label in (1, 0) if run.subjects["label"].eq(label).any()]
    return st.radio(
        "Readers", [*groups, "all"], len(groups) if run.settings.target else 0, horizontal=True
    )


def _of_readers(run: Run, group: str) -> pd.DataFrame:
    words = loading.from_run(run, api.explain)
    return words if group == "all" else words[words["label"].map(GROUP_NAMES) == group]


def _word_means(run: Run, group: str) -> pd.DataFrame:
    return relations.word_means(_of_readers(run, group), word_properties(run))


def _ranked(run: Run, group: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    words = _of_readers(run, group)
    sentences = tables.rank_sentences(words)
    texts = loading.from_dataset(loading.dataset_of(run), tables.sentence_texts)
    return tables.rank_words(words), sentences.assign(text=sentences["sentence"].map(texts))


def _open_sentence(run: Run, clicked: str) -> None:
    """Stay with the chosen subject if they read it; otherwise take its highest score."""
    readers = run.predictions[run.predictions["sentence"] == clicked]
    if selection.get("subject") not in set(readers["subject"]):
        selection.select("subject", readers.loc[readers["score"].idxmax(), "subject"])
    selection.select("sentence", clicked)
    st.session_state["show_sentence"] = True
    st.rerun()
