"""The parts of the Words page, and the choice of subject that it shares with Subjects."""

import pandas as pd
import streamlit as st
from scipy.special import expit

from dyslexcore.attribution import words as tables
from dyslexcore.attribution.baselines import PEERS, baseline_name
from dyslexcore.attribution.reasons import with_reasons
from dyslexcore.data.languages import isolated
from dyslexcore.evaluation.results import Run
from dyslexcore.plots import attributions as plots
from dyslexcore.statistics.subject_errors import subject_outcomes
from dyslexcore.ui.shared import job_views, loading, selection, widgets

COMPARISONS = {
    PEERS: "Controls on the same word",
    "controls": "Controls on an average word",
    "everyone": "All readers on an average word",
    "skipped": "Skipping the word",
}
HOVER = "Hover over a word to see why."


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
        .agg({"label": "first"} | dict.fromkeys(scores.filter(["score", "threshold"]), "mean"))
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
        f"Orange and + push towards dyslexia, blue and − towards control; full colour is ±{limit}."
    )


def offer_attributions(run: Run, label: str) -> None:
    baseline = loading.baseline_of(run)
    job_views.offer(label, f"Explaining {run.name}", "explain", run=run.name, baseline=baseline)


def explained(run: Run, words: pd.DataFrame) -> pd.DataFrame:
    return with_reasons(words, loading.dataset_of(run), run.settings.adjust)


def coloured(run: Run, words: pd.DataFrame, limit: float) -> None:
    longest = loading.from_dataset(loading.dataset_of(run), plots.time_limit)
    st.html(plots.coloured_text(explained(run, words), limit, longest=longest))


def one_sentence(run: Run) -> None:
    columns = st.columns([3, 4, 1.3], vertical_alignment="bottom")
    with columns[0]:
        subject = choose_subject(run)
    with columns[2].popover("Colours", width="stretch"):
        baseline = st.radio("Compare with", list(COMPARISONS), format_func=COMPARISONS.__getitem__)
        read = loading.subject_attributions(run, subject, baseline)
        own_terms = "contribution" in read and st.toggle("The model's own terms instead")
    with columns[1]:
        words = choose_sentence(run, subject, read)
    limit = colour_limit(run, read) if baseline == PEERS else plots.colour_limit(read)
    total = tables.sentence_totals(words).iloc[0]
    if own_terms:
        st.html(plots.coloured_text(words, limit, "contribution"))
        st.caption(
            f"{colour_key(run.settings.target, limit)} These sum to {total['logit']:+.2f} exactly, "
            "compared with nothing. A word's term also depends on its neighbours."
        )
    else:
        _compared(run, explained(run, words), total, baseline, limit)
    if not total["converged"]:
        st.warning("This sentence's attributions did not converge, so read them with care.")
    _what_if(run, words, baseline)
    if tables.SHARES[0] in words and baseline != PEERS:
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
        f"line starts with its sum. {HOVER}"
    )
    with st.container(height=560):
        st.html(plots.running_text(explained(run, words), limit))
    widgets.download(words, "whole_reading")


def _compared(run: Run, words: pd.DataFrame, total: pd.Series, baseline: str, limit: float) -> None:
    strongest = words.iloc[words["attribution"].abs().argmax()]
    st.markdown(
        f"**{widgets.plain(isolated(strongest['word']))}** "
        f"{'raises' if strongest['attribution'] > 0 else 'lowers'} the score most: "
        f"{widgets.plain(strongest['why'])}."
    )
    longest = loading.from_dataset(loading.dataset_of(run), plots.time_limit)
    st.html(plots.coloured_text(words, limit, longest=longest))
    bar = f" The bar is reading time, full at {longest:,.0f} ms" + (
        "; its mark is the controls' time." if "peer_time" in words else "."
    )
    st.caption(
        f"{colour_key(run.settings.target, limit)} Compared with {baseline_name(words, baseline)}."
        f"{bar if 'time' in words else ''} {HOVER}",
        help="Integrated gradients of the fold model that never saw this subject, in logits unless "
        f"it predicts a number. The words sum to {total['attribution']:+.2f}, from the baseline's "
        f"{total['baseline_logit']:+.2f} to this sentence's {total['logit']:+.2f} (completeness "
        f"error {total['completeness_error']:+.4f}).",
    )


def _what_if(run: Run, words: pd.DataFrame, baseline: str) -> None:
    done = {"everyone": "read as all readers do", "skipped": "skipped"}
    names, after = list(plots.with_glosses(words)), words["logit_if_typical"].to_numpy()
    before = words["logit"].iloc[0]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        at = st.selectbox(
            f"What if this word had been {done.get(baseline, 'read as controls do')}?",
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
