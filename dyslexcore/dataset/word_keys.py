"""A number for each word of a text, by which the same word is found in others' readings."""

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import SENTENCE_KEY


def word_keys(words: pd.DataFrame) -> np.ndarray:
    """From the sentence's words and the position, since another study's `s1` is another sentence.

    The sentence's id stands in where its words are unknown.
    """
    shown = words["word"].fillna(words["sentence"]) if "word" in words else words["sentence"]
    places = pd.DataFrame({"shown": shown, "position": words["position"].astype("int64")})
    own = pd.util.hash_pandas_object(places, index=False).to_numpy()
    starts = np.flatnonzero(~words.duplicated(SENTENCE_KEY))
    sentences = np.add.reduceat(own, starts).repeat(np.diff(starts, append=len(words)))
    return (pd.util.hash_array(sentences) ^ own).view("int64")


def comparable_words(dataset: Dataset) -> np.ndarray:
    """The same number for the rows that norms may pool. Without a text, all fixations are alike:
    two readers' hundredth share nothing but that both recordings were that long."""
    return np.zeros(len(dataset.words), "int64") if dataset.textless else word_keys(dataset.words)


def places_in(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's index in `known`, or -1."""
    return pd.Index(known).get_indexer(keys)
