"""Tables of word attributions, and their sums over sentences and the dataset."""

import numpy as np
import pandas as pd

from dyslexcore.data.dataset import Dataset, word_labels
from dyslexcore.data.schema import SENTENCE_KEY, TEXT_KEY
from dyslexcore.models.records import Arrays
from dyslexcore.models.sequences import Sequences
from dyslexcore.stimulus.text import Passage

SHARES = ("gaze_attribution", "text_attribution")
TOLERANCE = 0.01
PART = "attribution_"  # before a measure's name: that measure's part of the word's attribution
SENTENCE_COLUMNS = ["logit", "baseline_logit", "completeness_error", "steps"]


def baseline_name(words: pd.DataFrame) -> str:
    text = " and the training mean of the text's features" if SHARES[1] in words else ""
    return f"the training controls' mean measures{text}, at every word"


def converged(error: np.ndarray, difference: np.ndarray) -> np.ndarray:
    return np.abs(error) < TOLERANCE * np.maximum(np.abs(difference), 1)


def word_table(
    dataset: Dataset, sequences: Sequences, chosen: np.ndarray, result: Arrays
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
    names = dict.fromkeys((*sequences.measures, *features))
    table[[PART + name for name in names]] = result["attributions"]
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
    ranked = words.groupby(TEXT_KEY, sort=False).agg(
        **{name: (name, "first") for name in words.filter(["word", "gloss"])},
        attribution=("attribution", "mean"),
        subjects=("subject", "nunique"),
    )
    return ranked.reset_index().sort_values("attribution", ascending=False, ignore_index=True)


def rank_sentences(words: pd.DataFrame) -> pd.DataFrame:
    by_sentence = sentence_totals(words).groupby("sentence", sort=False)
    ranked = by_sentence.agg(attribution=("attribution", "mean"), subjects=("subject", "nunique"))
    return ranked.reset_index().sort_values("attribution", ascending=False, ignore_index=True)


def sentence_texts(dataset: Dataset) -> pd.Series:
    text = dataset.words.drop_duplicates(TEXT_KEY)
    by_sentence = word_labels(text).groupby(text["sentence"], sort=False)
    return by_sentence.agg(lambda words: Passage.of(words.tolist()).text)
