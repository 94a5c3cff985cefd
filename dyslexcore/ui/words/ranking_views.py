"""The Words page's view of a whole dataset: what tells the groups apart."""

import pandas as pd
import streamlit as st

from dyslexcore import api
from dyslexcore.attribution import ranking, relations
from dyslexcore.data.languages import isolated
from dyslexcore.data.schema import TEXT_KEY
from dyslexcore.data.textless import needs_text
from dyslexcore.evaluation.results import Run
from dyslexcore.plots import attributions as plots
from dyslexcore.plots.relation_plots import PROPERTY_TITLES, contrast_by
from dyslexcore.ui.shared import loading, selection, widgets
from dyslexcore.ui.words import word_views
from dyslexcore.workflows.ranking import RANKING, contrast_name
from dyslexcore.workflows.word_properties import word_properties

SHOWN_RANKS = 15


def rankings(run: Run) -> None:
    if loading.dataset_of(run).textless:
        st.info(needs_text(RANKING))
        return
    if loading.attributions(run) is None:
        word_views.offer_attributions(run, "Compute attributions for every subject")
        return
    headline, (left, right) = st.container(), st.columns([3, 2], gap="large")
    title = f"Contrast: {contrast_name(run)}"
    with right:
        kinds = loading.from_run(run, _ranked, "kind")
        figure = plots.contrast_bars(kinds, kinds["kind"], title)
        widgets.chart(figure, kinds, "contrast_by_kind_of_word", ranking.kinds_verdict(kinds))
        with st.container(horizontal=True, gap="large"):
            level = st.radio("Rank", ["word", "sentence"], format_func="{}s".format)
            weakest = st.radio("Show the", ["strongest", "weakest"]) == "weakest"
            least = ranking.FEWEST_READERS
            fewest = st.number_input("Readers in each group, at least", least, 1000, width=200)
    ranked = loading.from_run(run, _ranked, level)
    is_steady, said = ranking.verdict(ranked, level)
    (headline.success if is_steady else headline.warning)(said)
    with left:
        _strongest(run, ranked.iloc[:: -1 if weakest else 1], level, fewest, title)
    more = st.expander("More on kinds of words", key="more_kinds", on_change="rerun")
    if more.open:
        with more:
            _by_properties(loading.from_run(run, _with_properties))


def _strongest(run: Run, ranked: pd.DataFrame, level: str, fewest: int, title: str) -> None:
    top = ranked[ranked[["upper_readers", "lower_readers"]].min(axis=1) >= fewest].head(SHOWN_RANKS)
    if top.empty:
        st.info(f"No {level} was read by that many subjects of each group. Lower the number.")
        return
    names = plots.with_glosses(top) if level == "word" else top["text"].map(isolated)
    aid = (
        f"How much more a {level} raises the score in one group than in the other, whatever the "
        "sentence's length, with a 95% interval over the held-out readers. Click a bar to open it."
    )
    figure = plots.contrast_bars(top, names, title, "sentence")
    if clicked := widgets.chart(figure, ranked, f"contrast_by_{level}", aid, clickable=True):
        _open_sentence(run, clicked)


def _by_properties(words: pd.DataFrame) -> None:
    known = [name for name in relations.PROPERTIES if name in words]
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
        relations.correlations(words),
        "correlations",
        "Spearman's correlation, over the text's words, with their contrast. These properties go "
        "together, so none is shown to be the cause. The CSV has every word.",
        data=words,
    )
    columns = st.columns(2, gap="large")
    for at, name in enumerate(known):
        with columns[at % 2]:
            groups = relations.by_property(words, name)
            widgets.chart(
                contrast_by(groups, name), groups, f"by_{name}", "Mean ± 1 SE over words."
            )


def _ranked(run: Run, level: str) -> pd.DataFrame:
    return api.rank(run, level=level)


def _with_properties(run: Run) -> pd.DataFrame:
    return loading.from_run(run, _ranked, "word").merge(word_properties(run), on=TEXT_KEY)


def _open_sentence(run: Run, clicked: str) -> None:
    """Stay with the chosen subject if they read it; otherwise take its highest score."""
    readers = run.predictions[run.predictions["sentence"] == clicked]
    if selection.get("subject") not in set(readers["subject"]):
        selection.select("subject", readers.loc[readers["score"].idxmax(), "subject"])
    selection.select("sentence", clicked)
    st.session_state["show_sentence"] = True
    st.rerun()
