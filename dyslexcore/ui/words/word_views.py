"""The parts of the Words page, and the choice of subject that it shares with Subjects."""

import pandas as pd
import streamlit as st
from scipy.special import expit

from dyslexcore.attribution import words as tables
from dyslexcore.attribution.baselines import BASELINES, baseline_name
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.languages import isolated
from dyslexcore.evaluation.results import Run
from dyslexcore.plots import attributions as plots
from dyslexcore.statistics.subject_errors import subject_outcomes
from dyslexcore.ui.shared import loading, selection, widgets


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
    scores = (
        scores.groupby(["sentence", "reading"], sort=False)
        .agg({"label": "first", "score": "mean"})
        .reset_index()
    )
    return scores.assign(text=scores["sentence"].map(texts))


def choose_sentence(run: Run, subject: str, words: pd.DataFrame) -> pd.DataFrame:
    """The words of one reading; at first the one that moved the score most."""
    totals = tables.sentence_totals(words).sort_values("attribution", key=abs, ascending=False)
    texts = (
        subject_sentences(run, subject).drop_duplicates("sentence").set_index("sentence")["text"]
    )
    labels = {
        row.sentence: f"{row.sentence} · {row.attribution:+.2f} · "
        + isolated(texts[row.sentence][:90])
        for row in totals.drop_duplicates("sentence").itertuples()
    }
    chosen = selection.choose("sentence", "Sentence", list(labels), describe=labels.__getitem__)
    return choose_reading(words[words["sentence"] == chosen])


def choose_reading(rows: pd.DataFrame, asks: bool = True) -> pd.DataFrame:
    if len(readings := rows["reading"].unique()) < 2:
        return rows
    return rows[
        rows["reading"] == (st.radio("Reading", readings, horizontal=True) if asks else readings[0])
    ]


def colour_limit(run: Run, fallback: pd.DataFrame) -> float:
    """One scale for a whole run, once all its attributions are there."""
    if loading.attributions(run) is None:
        return plots.colour_limit(fallback)
    return loading.from_run(run, _whole_limit)


def colour_key(target: str | None, limit: float) -> str:
    if target:
        return (
            f"Orange and + raise the predicted {widgets.plain(target)}, blue and − lower it; full "
            f"colour is ±{limit}, in its own unit."
        )
    return (
        f"Orange and + push towards dyslexia, blue and − towards control; full colour is "
        f"±{limit} logits."
    )


def coloured(
    words: pd.DataFrame, dataset: Dataset, limit: float, column: str = "attribution"
) -> None:
    st.html(plots.coloured_text(tables.with_gaze(words, dataset), limit, column))


def one_sentence(run: Run) -> None:
    columns = st.columns([3, 4, 2])
    with columns[0]:
        subject = choose_subject(run)
    baseline = columns[2].selectbox(
        "Baseline", list(BASELINES), help="What the reading is compared with."
    )
    read = loading.subject_attributions(run, subject, baseline)
    with columns[1]:
        words = choose_sentence(run, subject, read)
    limit, total = colour_limit(run, read), tables.sentence_totals(words).iloc[0]
    coloured(words, loading.dataset_of(run), limit)
    st.caption(
        f"{colour_key(run.settings.target, limit)} The grey bar is reading time, full at one "
        f"second. Integrated "
        f"gradients of the fold model that never saw this subject. **Baseline:** "
        f"{baseline_name(words, baseline)}. The words "
        f"sum to {total['attribution']:+.2f}, from the baseline's {total['baseline_logit']:+.2f} "
        f"to this sentence's {total['logit']:+.2f} (completeness error "
        f"{total['completeness_error']:+.4f})."
    )
    if not total["converged"]:
        st.warning("This sentence's attributions did not converge, so read them with care.")
    if "contribution" in words:
        st.markdown("**The model's own terms**")
        st.html(plots.coloured_text(words, limit, "contribution"))
        st.caption(
            f"These sum to {total['logit']:+.2f} exactly, with no baseline. A word's term also "
            "depends on its neighbours; the attributions above give that part back to them."
        )
    _what_if(run, words)
    if tables.SHARES[0] in words:
        st.markdown("**From the gaze, or from the text?**")
        aid = "Each word's two shares sum to its attribution above."
        widgets.chart(plots.shares(words), words, "gaze_and_text", aid)
    st.markdown("**Which measures of each word**")
    aid = "Each column sums to its word's attribution above."
    widgets.chart(plots.heat_map(words, limit), words, "word_by_measure", aid)


def whole_reading(run: Run) -> None:
    with st.container(horizontal=True, gap="large"):
        subject = choose_subject(run)
        ranked = (
            st.radio("Sentences", ["highest first", "in the text's order"], horizontal=True)
            == "highest first"
        )
    words = loading.subject_attributions(run, subject)
    limit = colour_limit(run, words)
    if ranked:
        totals = words.groupby(["sentence", "reading"])["attribution"].transform("sum")
        words = words.loc[totals.sort_values(ascending=False, kind="stable").index]
    st.caption(
        f"{colour_key(run.settings.target, limit)} Clearly positive words are underlined. Each "
        f"line starts with its sum."
    )
    with st.container(height=560):
        st.html(plots.running_text(words, limit))
    widgets.download(words, "whole_reading")


def _what_if(run: Run, words: pd.DataFrame) -> None:
    names, after = list(plots.with_glosses(words)), words["logit_if_typical"].to_numpy()
    before = words["logit"].iloc[0]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        at = st.selectbox(
            "What if this word had been read as controls do?",
            range(len(words)),
            int(abs(after - before).argmax()),
            format_func=lambda at: f"{at + 1}. {names[at]}",
            width=360,
        )
        was, becomes = (before, after[at]) if run.settings.target else expit([before, after[at]])
        st.markdown(
            f"The {run.settings.unit}'s score goes from **{was:.3f}** to **{becomes:.3f}**."
        )


def _whole_limit(run: Run) -> float:
    return plots.colour_limit(loading.attributions(run))
