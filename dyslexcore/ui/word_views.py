"""The parts of the Words page, and the choice of subject that it shares with Subjects."""

import pandas as pd
import streamlit as st

from dyslexcore.attribution import words as tables
from dyslexcore.data.dataset import is_fixated
from dyslexcore.data.schema import GROUP_NAMES, WORD_KEY
from dyslexcore.evaluation.records import Run
from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.jobs import job, recipes
from dyslexcore.plots import attributions as plots
from dyslexcore.ui import loading, selection, widgets

SHOWN_RANKS = 15


def choose_subject(run: Run) -> str:
    """Worst errors first, so that the default is the subject most worth a look."""
    outcomes = loading.from_run(run, subject_outcomes)
    labels = {
        row.subject: f"{row.subject} · {row.group} · score {row.score:.2f} · {row.outcome}"
        for row in outcomes.itertuples()
    }
    return selection.choose("subject", "Subject", list(labels), describe=labels.__getitem__)


def subject_sentences(run: Run, subject: str) -> pd.DataFrame:
    texts = loading.from_dataset(loading.dataset_of(run), tables.sentence_texts)
    scores = run.predictions[run.predictions["subject"] == subject]
    return scores.assign(text=scores["sentence"].map(texts))


def choose_sentence(run: Run, subject: str, words: pd.DataFrame) -> pd.DataFrame:
    """The words of one reading; at first the one that moved the score most."""
    totals = tables.sentence_totals(words).sort_values("attribution", key=abs, ascending=False)
    texts = (
        subject_sentences(run, subject).drop_duplicates("sentence").set_index("sentence")["text"]
    )
    labels = {
        row.sentence: f"{row.sentence} · {row.attribution:+.2f} · {texts[row.sentence][:60]}"
        for row in totals.drop_duplicates("sentence").itertuples()
    }
    chosen = selection.choose("sentence", "Sentence", list(labels), describe=labels.__getitem__)
    words = words[words["sentence"] == chosen]
    if len(readings := words["reading"].unique()) > 1:
        words = words[words["reading"] == st.radio("Reading", readings, horizontal=True)]
    return words


def sentence(run: Run, words: pd.DataFrame, limit: float) -> None:
    dataset = loading.dataset_of(run)
    read = dataset.words[dataset.words["subject"] == words["subject"].iloc[0]]
    read = words[WORD_KEY].merge(read, on=WORD_KEY)
    skipped = ~is_fixated(read, dataset.measures).to_numpy()
    st.html(plots.coloured_text(words.assign(skipped=skipped), limit))
    total = tables.sentence_totals(words).iloc[0]
    st.caption(
        f"Orange and + push towards dyslexia, blue and − towards control; full colour is ±{limit} "
        "logits. A dashed word was skipped. Integrated gradients of the fold model that never saw "
        f"this subject. **Baseline:** {tables.BASELINE}. The words sum to "
        f"{total['attribution']:+.2f}, from the baseline's logit of {total['baseline_logit']:+.2f} "
        f"to this sentence's {total['logit']:+.2f} (completeness error "
        f"{total['completeness_error']:+.4f})."
    )
    if not total["converged"]:
        st.warning("This sentence's attributions did not converge, so read them with care.")
    st.subheader("Which measures of each word", anchor=False)
    aid = "Each column sums to its word's attribution above."
    widgets.chart(plots.heat_map(words, limit), words, "word_by_measure", aid)


def rankings(run: Run) -> None:
    if loading.attributions(run) is None:
        if job.running():
            st.info("Rankings need every subject's attributions. Work is under way.")
        elif st.button("Compute attributions for every subject", type="primary"):
            recipes.explain(run.name)
            st.rerun()
        return
    with st.container(horizontal=True, gap="large"):
        group = st.radio("Readers", ["dyslexia", "control", "all"], horizontal=True)
        towards = st.radio("Pushing towards", ["dyslexia", "control"], horizontal=True)
        fewest = st.number_input("Read by at least", 1, 1000, 3, width=160)
    words, sentences = (
        ranked[ranked["subjects"] >= fewest].iloc[:: 1 if towards == "dyslexia" else -1]
        for ranked in loading.from_run(run, _ranked, group)
    )
    if words.empty:
        st.info("No word was read by that many subjects of this group. Lower the number.")
        return
    left, right = st.columns(2, gap="large")
    aid = "Mean over the held-out readers; + is towards dyslexia. Click a bar to open its sentence."
    clicks = []
    for column, title, ranked in ((left, "Words", words), (right, "Sentences", sentences)):
        with column:
            st.markdown(f"**{title}**")
            top = ranked.head(SHOWN_RANKS)
            names = plots.with_glosses(top) if "word" in top else top["text"]
            figure = plots.ranked_bars(top, names, opens="sentence")
            clicks.append(widgets.chart(figure, ranked, title.lower(), aid, clickable=True))
    for clicked in filter(None, clicks):
        _open_sentence(run, clicked)


def _ranked(run: Run, group: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    words = loading.attributions(run)
    assert words is not None
    words = words[
        words["label"].isin([k for k, name in GROUP_NAMES.items() if group in (name, "all")])
    ]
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
