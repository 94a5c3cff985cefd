"""The parts of the Words page, and the choice of subject that it shares with Subjects."""

from typing import Any

import pandas as pd
import streamlit as st
from scipy.special import expit
from streamlit.delta_generator import DeltaGenerator

from dyslexcore.attribution import words as tables
from dyslexcore.attribution.baselines import CONTROLS, PEERS, baseline_name
from dyslexcore.attribution.words import with_reasons
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.languages import isolated
from dyslexcore.evaluation.results import Run
from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.messages import signed
from dyslexcore.models.own_models import info_of
from dyslexcore.plots import attributions as plots
from dyslexcore.ui.shared import (
    job_views,
    layout,
    loading,
    reading_view,
    selection,
    threshold,
    widgets,
)
from dyslexcore.ui.words import companion_choice

COMPARISONS = {
    PEERS: "Controls on the same word",
    CONTROLS: "Controls on an average word",
    "everyone": "All readers on an average word",
    "skipped": "Skipping the word",
}
NO_COLOUR = "This model does not explain words, so they have no colour."
HOVER = "Hover over a word to see why."


def choose_subject(run: Run) -> str:
    """Worst errors first, so that the default is the subject most worth a look."""
    outcomes = loading.from_run(threshold.applied(run), subject_outcomes)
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


def by_strength(words: pd.DataFrame) -> pd.Series:
    """Each sentence's sum, the one that moved the score most first."""
    totals = words.groupby(["sentence", "reading"], sort=False)["attribution"].sum()
    totals = totals.sort_values(key=abs, ascending=False).droplevel("reading")
    return totals[~totals.index.duplicated()]


def choose_sentence(dataset: Dataset, words: pd.DataFrame) -> pd.DataFrame:
    """The words of one reading; at first the one that moved the score most."""
    return choose_among(dataset, words, by_strength(words).map(signed))


def choose_among(dataset: Dataset, rows: pd.DataFrame, remarks: pd.Series) -> pd.DataFrame:
    """The `rows` of one reading. `remarks` has a few words for each sentence, in their order."""
    if dataset.textless:
        labels = {name: f"{name} · {remark}" for name, remark in remarks.items()}
    else:  # by number, since an id is often a file's name
        known = loading.from_dataset(dataset, _numbered_openings)
        labels = {
            name: "No. {} · {remark} · {}".format(*known[name], remark=remark)
            for name, remark in remarks.items()
        }
    title = "Recording" if dataset.textless else "Sentence"
    chosen = selection.choose("sentence", title, list(labels), describe=labels.__getitem__)
    rows = rows[rows["sentence"] == chosen]
    if len(readings := rows["reading"].unique()) < 2:
        return rows
    return rows[rows["reading"] == selection.switch("reading", "Reading", list(readings))]


def _numbered_openings(dataset: Dataset) -> dict[str, tuple[int, str]]:
    texts = loading.from_dataset(dataset, tables.sentence_texts).items()
    return {name: (number, isolated(text[:90])) for number, (name, text) in enumerate(texts, 1)}


def show_reading(run: Run, rows: pd.DataFrame, read: pd.DataFrame | None, **options: Any) -> None:
    """The reading view of the sentence that `rows` belong to, coloured by `read`."""
    subject, sentence, reading = rows[["subject", "sentence", "reading"]].iloc[0]
    options |= {"target": run.settings.target, "adjust": run.settings.adjust}
    reading_view.show(loading.dataset_of(run), subject, sentence, reading, read, **options)


def with_others(run: Run, read: pd.DataFrame) -> pd.DataFrame:
    """Everyone's attributions if they are stored, so that the control is coloured too."""
    return read if (whole := loading.attributions(run)) is None else whole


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
    job_views.offer(label, f"Explaining {run.name}", "explain", run=run.name)


def explained(run: Run, words: pd.DataFrame) -> pd.DataFrame:
    return with_reasons(words, loading.dataset_of(run), run.settings.adjust)


def _comparisons(run: Run) -> dict[str, str]:
    """Return the baselines that differ for this run's model, with their labels."""
    labels = dict(COMPARISONS)
    if (
        "departures" in info_of(run.settings).reads
    ):  # it knows no average word, only each word's norm
        labels["everyone"] = "All readers on the same word"
        if run.settings.sources:
            labels[CONTROLS] = "Controls on the same word, and an average text"
        else:
            del labels[CONTROLS]
    return labels


def one_sentence(run: Run) -> None:
    dataset, comparisons = loading.dataset_of(run), _comparisons(run)
    columns = st.columns([3, 4, 1.4], vertical_alignment="bottom")
    with columns[0]:
        subject = choose_subject(run)
    with (menu := columns[2].popover("Compare", width="stretch")):
        baseline = selection.choose(
            "baseline",
            "Colours compare with",
            list(comparisons),
            describe=comparisons.__getitem__,
            widget=st.radio,
        )
        read = loading.subject_attributions(run, subject, baseline)
        own_terms = "contribution" in read and selection.toggle(
            "own_terms", "The model's own terms instead"
        )
    with columns[1]:
        words = choose_sentence(dataset, read)
    limit = colour_limit(run, read) if baseline == PEERS else plots.colour_limit(read)
    total = tables.sentence_totals(words).iloc[0]
    if own_terms:
        terms = read.assign(attribution=read["contribution"], baseline_logit=0.0)
        show_reading(run, words, terms, limit=limit)
        st.caption(
            f"These sum to {signed(total['logit'])} exactly, compared with nothing. A word's term "
            "also depends on its neighbours."
        )
    else:
        with menu:
            beside = companion_choice.choose(run, words, baseline)
        colours = with_others(run, read) if baseline == PEERS else read
        if not dataset.textless:
            _strongest_word(explained(run, words))
        show_reading(run, words, colours, limit=limit, beside=beside)
        _compared(run, total, baseline, dataset.textless)
    if not total["converged"]:
        st.warning("This sentence's attributions did not converge, so read them with care.")
    if not dataset.textless:
        views = {
            "What if a word had been read otherwise?": lambda: _what_if(run, words, baseline),
            "Which measures of each word": lambda: _by_measure(words, baseline, limit),
        }
        layout.sections(views)


def _by_measure(words: pd.DataFrame, baseline: str, limit: float) -> None:
    name = "{subject}_{sentence}".format(**words.iloc[0])
    aid = "Each column sums to its word's attribution above."
    widgets.chart(plots.heat_map(words, limit), words, f"{name}_word_by_measure", aid)
    if tables.SHARES[0] in words and baseline != PEERS:
        st.markdown("**From the gaze, or from the text?**")
        aid = "Each word's two shares sum to its attribution above."
        widgets.chart(plots.shares(words), words, f"{name}_gaze_and_text", aid)


def needs_words(run: Run) -> None:
    st.info(
        "This needs words, and these recordings have no text. The first tab shows what each "
        "fixation adds to the score."
    )


def whole_reading(run: Run) -> None:
    with st.container(horizontal=True, gap="large"):
        subject = choose_subject(run)
        orders = ["highest first", "in the text's order"]
        ranked = selection.switch("order", "Sentences", orders) == orders[0]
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
    widgets.download(words, f"{subject}_attributions")


def _strongest_word(words: pd.DataFrame) -> None:
    strongest = words.iloc[words["attribution"].abs().argmax()]
    st.markdown(
        f"**{widgets.plain(isolated(strongest['word']))}** "
        f"{'raises' if strongest['attribution'] > 0 else 'lowers'} the score most: "
        f"{widgets.plain(strongest['why'])}."
    )


def _compared(run: Run, total: pd.Series, baseline: str, textless: bool) -> None:
    if textless:
        st.caption("Each fixation is coloured by what it adds to the score.")
        return
    name = baseline_name(info_of(run.settings), baseline, stimulus=bool(run.settings.sources))
    st.caption(
        f"Compared with {name}. {HOVER}",
        help="Integrated gradients of the fold model that never saw this subject, in logits unless "
        f"it predicts a number. The words sum to {signed(total['attribution'])}, from the "
        f"baseline's {signed(total['baseline_logit'])} to this sentence's {signed(total['logit'])} "
        f"(completeness error {signed(total['completeness_error'], 4)}).",
    )


def _what_if(run: Run, words: pd.DataFrame, baseline: str) -> None:
    done = {"everyone": "read as all readers do", "skipped": "skipped"}
    names, after = list(plots.with_glosses(words)), words["logit_if_typical"].to_numpy()
    before = words["logit"].iloc[0]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        at = selection.choose(
            "what_if",
            f"What if this word had been {done.get(baseline, 'read as controls do')}?",
            range(len(words)),
            default=int(abs(after - before).argmax()),
            describe=lambda at: f"{at + 1}. {names[at]}",
            width=360,
        )
        was, becomes = (before, after[at]) if run.settings.target else expit([before, after[at]])
        st.markdown(
            f"The {run.settings.unit}'s score goes from **{was:.3f}** to **{becomes:.3f}**."
        )


def _whole_limit(run: Run) -> float:
    return plots.colour_limit(loading.attributions(run))


def uncoloured_reading(dataset: Dataset, subject: str, chooser: DeltaGenerator) -> None:
    words = dataset.words[dataset.words["subject"] == subject]
    lengths = words.groupby("sentence", sort=False)["position"].max()
    remarks = lengths.astype("str") + (" fixations" if dataset.textless else " words")
    with chooser:
        chosen = choose_among(dataset, words, remarks).iloc[0]
    reading_view.show(dataset, subject, chosen["sentence"], chosen["reading"])
