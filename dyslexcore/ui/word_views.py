"""The parts of the Words page, and the choice of subject that it shares with Subjects."""

import pandas as pd
import streamlit as st

from dyslexcore.attribution import words as tables
from dyslexcore.data.dataset import is_fixated
from dyslexcore.data.schema import WORD_KEY
from dyslexcore.evaluation.records import Run
from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.plots import attributions as plots
from dyslexcore.ui import loading, selection, widgets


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
        f"this subject. **Baseline:** {tables.baseline_name(words)}. The words sum to "
        f"{total['attribution']:+.2f}, from the baseline's logit of {total['baseline_logit']:+.2f} "
        f"to this sentence's {total['logit']:+.2f} (completeness error "
        f"{total['completeness_error']:+.4f})."
    )
    if not total["converged"]:
        st.warning("This sentence's attributions did not converge, so read them with care.")
    if tables.SHARES[0] in words:
        st.subheader("From the gaze, or from the text?", anchor=False)
        aid = "Each word's two shares sum to its attribution above."
        widgets.chart(plots.shares(words), words, "gaze_and_text", aid)
    st.subheader("Which measures of each word", anchor=False)
    aid = "Each column sums to its word's attribution above."
    widgets.chart(plots.heat_map(words, limit), words, "word_by_measure", aid)
