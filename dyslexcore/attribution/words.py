"""Tables of word attributions, and their sums over sentences and the dataset."""

import numpy as np
import pandas as pd
from scipy import stats

from dyslexcore.data.dataset import Dataset, is_fixated, word_labels
from dyslexcore.data.schema import FIXATION_TIMES, SENTENCE_KEY, TEXT_KEY, WORD_KEY
from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.sequences import Sequences
from dyslexcore.stimulus.text import Passage

SHARES = ("gaze_attribution", "text_attribution")
TOLERANCE = 0.01
PART = "attribution_"  # before a measure's name: that measure's part of the word's attribution
SENTENCE_COLUMNS = ["logit", "baseline_logit", "completeness_error", "steps"]


def converged(error: np.ndarray, difference: np.ndarray) -> np.ndarray:
    return np.abs(error) < TOLERANCE * np.maximum(np.abs(difference), 1)


def word_table(
    dataset: Dataset,
    sequences: Sequences,
    chosen: np.ndarray,
    names: tuple[str, ...],
    result: Arrays,
) -> pd.DataFrame:
    words = dataset.words.iloc[sequences.word_rows(chosen)]
    table = words[["subject", "sentence", "position"]].assign(
        word=word_labels(words), attribution=result["attributions"].sum(axis=1, dtype=float)
    )
    table = table.join(words.filter(["trial", "reading", "label", "gloss"]))
    features = sequences.stimulus.features if sequences.stimulus else ()
    if features:
        for name, part in zip(
            SHARES, np.hsplit(result["attributions"], [len(sequences.measures)]), strict=True
        ):
            table[name] = part.sum(axis=1, dtype=float)
    table[[PART + name for name in dict.fromkeys(names)]] = result["attributions"]
    table = table.assign(
        **{n: result[n] for n in ("contribution", "logit_if_typical") if n in result}
    )
    for name in SENTENCE_COLUMNS:
        table[name] = np.repeat(result[name], sequences.lengths[chosen])
    return table


def measure_parts(words: pd.DataFrame) -> pd.DataFrame:
    parts = words[[name for name in words if name.startswith(PART)]]
    return parts.rename(columns=lambda name: name.removeprefix(PART))


def sentence_totals(words: pd.DataFrame) -> pd.DataFrame:
    totals = words.groupby(SENTENCE_KEY, sort=False).agg(
        attribution=("attribution", "sum"),
        **{name: (name, "first") for name in ("label", *SENTENCE_COLUMNS)},
    )
    difference = totals["logit"] - totals["baseline_logit"]
    return totals.assign(
        converged=converged(totals["completeness_error"], difference)
    ).reset_index()


def rank_words(words: pd.DataFrame) -> pd.DataFrame:
    """Each word of the text by its mean signed attribution over the subjects in `words`."""
    text = words.drop_duplicates(TEXT_KEY).filter([*TEXT_KEY, "word", "gloss"])
    ranked = text.merge(_over_subjects(words, TEXT_KEY), on=TEXT_KEY)
    return ranked.sort_values("attribution", ascending=False, ignore_index=True)


def rank_sentences(words: pd.DataFrame) -> pd.DataFrame:
    ranked = _over_subjects(sentence_totals(words), ["sentence"])
    return ranked.sort_values("attribution", ascending=False, ignore_index=True)


def _over_subjects(rows: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """The mean with its 95% t interval. A subject counts once, however often they read it."""
    means = rows.groupby([*key, "subject"], sort=False)["attribution"].mean()
    table = means.groupby(key, sort=False).agg(attribution="mean", error="sem", subjects="size")
    quantiles = stats.t.ppf(0.975, np.arange(table["subjects"].to_numpy().max(initial=1)))
    margin = table.pop("error") * quantiles[table["subjects"] - 1]
    return table.assign(
        low=table["attribution"] - margin, high=table["attribution"] + margin
    ).reset_index()


def with_gaze(words: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Add whether each word was `skipped`, and the `time` on it where that is known."""
    read = dataset.words[dataset.words["subject"].isin(words["subject"].unique())]
    read = words[WORD_KEY].merge(read, on=WORD_KEY).set_axis(words.index)
    times = read.filter(FIXATION_TIMES[:2])
    words = words.assign(skipped=~is_fixated(read, dataset.measures))
    return words.assign(time=times.iloc[:, 0]) if len(times.columns) else words


def group_average(words: pd.DataFrame) -> pd.DataFrame:
    """One sentence's words, with their mean over its readers."""
    return rank_words(words).sort_values("position")


def sentence_texts(dataset: Dataset) -> pd.Series:
    """With the glosses after them, where there are any."""
    text = dataset.words.drop_duplicates(TEXT_KEY)

    def joined(words: pd.Series) -> pd.Series:
        lists = (
            words.astype(object).groupby(text["sentence"].loc[words.index], sort=False).agg(list)
        )
        return lists.map(lambda own: Passage.of(own).text).astype("str")

    texts = joined(word_labels(text))
    if "gloss" not in text:
        return texts
    return (texts + " " + joined(text["gloss"].dropna()).reindex(texts.index)).fillna(texts)
