"""The tab ‘One sentence’: a coloured reading, and what is shown beside it."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from dyslexcore.api import Run
from dyslexcore.api.pages import words as explained
from dyslexcore.api.pages.data import GROUP_NAMES, isolated
from dyslexcore.api.pages.score import sentence_totals
from dyslexcore.api.pages.subjects import subject_outcomes
from dyslexcore.api.pages.words import PEERS, WORD_SHARES
from dyslexcore.messages import signed
from dyslexcore.plots import attributions as plots
from dyslexcore.plots.reading import Beside
from dyslexcore.ui.shared import (
    layout,
    loading,
    reading,
    selection,
    widgets,
)


def one_sentence(run: Run) -> None:
    dataset, comparisons = loading.dataset_of(run), explained.baseline_labels(run)
    columns = st.columns([3, 4, 1.4], vertical_alignment="bottom")
    with columns[0]:
        subject = reading.choose_subject(run)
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
        words = reading.choose_sentence(dataset, read)
    limit = reading.colour_limit(run, read) if baseline == PEERS else plots.colour_limit(read)
    total = sentence_totals(words).iloc[0]
    if own_terms:
        terms = read.assign(attribution=read["contribution"], baseline_logit=0.0)
        reading.show_reading(run, words, terms, limit=limit)
        st.caption(
            f"These sum to {signed(total['logit'])} exactly, compared with nothing. A word's term "
            "also depends on its neighbours."
        )
    else:
        with menu:
            beside = _choose_companion(run, words, baseline)
        colours = reading.with_others(run, read) if baseline == PEERS else read
        if dataset.supports("text"):
            _strongest_word(explained.with_explanations(run, words))
        reading.show_reading(run, words, colours, limit=limit, beside=beside)
        _compared(run, total, baseline)
    if not total["converged"]:
        st.warning("This sentence's attributions did not converge, so read them with care.")
    if dataset.supports("text"):
        views = {
            "What if a word had been read otherwise?": lambda: _what_if(run, words, baseline),
            "Which measures of each word": lambda: _by_measure(words, baseline, limit),
        }
        layout.sections(views)


def _choose_companion(run: Run, words: pd.DataFrame, baseline: str) -> Beside | bool:
    """Offer readings to show beside this one, and compute only the chosen one."""
    subject, trial, sentence = words[["subject", "trial", "sentence"]].iloc[0]

    def reader(title: str, name: str, who: str) -> Beside:
        return Beside(title, who, loading.subject_attributions(loading.run(name), who, baseline))

    def average(title: str, whole: pd.DataFrame, label: int) -> Beside:
        means, readers = explained.average_reading(whole, trial, sentence, label)
        return Beside(f"{title} · {readers} readers", None, means)

    options: dict[str, Callable[[], Beside | bool]] = {
        "A typical control": lambda: True,
        "Nobody": lambda: False,
    }
    whole = loading.attributions(run) if baseline == PEERS else None
    if whole is not None and loading.dataset_of(run).supports("text"):
        for label in sorted(run.subject_scores["label"].dropna().unique()):
            title = f"Average of the {GROUP_NAMES[label]} group"
            options[title] = partial(average, title, whole, label)
    for name in explained.other_word_runs(run):
        title = f"The same subject in the run {name}"
        options[title] = partial(reader, title, name, subject)
    readers = set(run.predictions.loc[run.predictions["sentence"] == sentence, "subject"])
    for row in loading.from_run(run, subject_outcomes).sort_values("score").itertuples():
        if row.subject in readers and row.subject != subject:
            title = f"{row.subject} · {row.group}"
            label_with_score = f"{title} · score {row.score:.2f}"
            options[label_with_score] = partial(reader, title, run.name, row.subject)
    return options[selection.choose("beside", "Show beside it", list(options))]()


def _strongest_word(words: pd.DataFrame) -> None:
    strongest = words.iloc[words["attribution"].abs().argmax()]
    st.markdown(
        f"**{widgets.plain(isolated(strongest['word']))}** "
        f"{'raises' if strongest['attribution'] > 0 else 'lowers'} the score most: "
        f"{widgets.plain(strongest['why'])}."
    )


def _compared(run: Run, total: pd.Series, baseline: str) -> None:
    if not loading.dataset_of(run).supports("text"):
        st.caption("Each fixation is coloured by what it adds to the score.")
        return
    name = explained.compared_with(run, baseline)
    st.caption(
        f"Compared with {name}. {reading.HOVER}",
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
        was, becomes = run.task.score_of([before, after[at]])
        st.markdown(
            f"The {run.settings.unit}'s score goes from **{was:.3f}** to **{becomes:.3f}**."
        )


def _by_measure(words: pd.DataFrame, baseline: str, limit: float) -> None:
    name = "{subject}_{sentence}".format(**words.iloc[0])
    aid = "Each column sums to its word's attribution above."
    widgets.chart(plots.heat_map(words, limit), words, f"{name}_word_by_measure", aid)
    if WORD_SHARES[0] in words and baseline != PEERS:
        st.markdown("**From the gaze, or from the text?**")
        aid = "Each word's two shares sum to its attribution above."
        widgets.chart(plots.shares(words), words, f"{name}_gaze_and_text", aid)
