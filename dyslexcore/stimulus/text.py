"""A dataset's text, and its words as running text with character offsets."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import TEXT_KEY
from dyslexcore.dataset.word_table import UNSPACED, in_text_order
from dyslexcore.errors import InputError
from dyslexcore.messages import Option


class Passage(NamedTuple):
    """Words as running text. `spans` has each word's first and one-past-last character."""

    text: str
    spans: np.ndarray

    @classmethod
    def of(cls, words: Sequence[str]) -> "Passage":
        text, spans = "", []
        for word in words:
            if text and not (UNSPACED.match(text[-1]) or UNSPACED.match(word)):
                text += " "
            spans.append((len(text), len(text) + len(word)))
            text += word
        return cls(text, np.array(spans))

    def overlaps(self, offsets: Sequence[tuple[int, int]]) -> np.ndarray:
        """Return how many characters each word shares with each token, as [word, token]."""
        starts, ends = np.array(offsets).reshape(-1, 2).T
        shared = np.minimum(self.spans[:, 1:], ends) - np.maximum(self.spans[:, :1], starts)
        return shared.clip(min=0)


def text_table(dataset: Dataset) -> pd.DataFrame:
    """Return one row for each word of the text, whoever read it."""
    text = dataset.words.drop_duplicates(TEXT_KEY).filter(["trial", *TEXT_KEY, "word"])
    return in_text_order(text)


def require_words(dataset: Dataset) -> None:
    if "word" not in dataset.words:
        problem = "has no column 'word'"
    elif len(unnamed := dataset.words[dataset.words["word"].isna()]):
        position, sentence = unnamed.iloc[0][["position", "sentence"]]
        problem = f"lacks the word at position {position} of sentence '{sentence}'"
    else:
        return
    raise InputError(
        "A stimulus needs every word, but '{dataset}' {problem}. Import it again with the words, "
        "in a column or with {words_option}, or use {stimulus_option}.",
        dataset=dataset.name,
        problem=problem,
        words_option=Option("words"),
        stimulus_option=Option("stimulus", "none"),
    )


def word_lists(text: pd.DataFrame, by: str) -> list[list[str]]:
    return [words.tolist() for _, words in text.groupby(by, sort=False)["word"]]


def split_punctuation(word: str) -> tuple[str, str, str]:
    """Return what comes before the word, the word, and what follows. A bare sign is a word."""
    parts = re.fullmatch(r"(\W*)(\w(?:.*\w)?)(\W*)", word, re.DOTALL)
    if not parts:
        return "", word, ""
    # To `re`, a vowel sign or an accent on the last letter is no part of the word.
    marks = "".join(takewhile(is_mark, parts[3]))
    return parts[1], parts[2] + marks, parts[3].removeprefix(marks)


def is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def word_length(word: str) -> int:
    """Count the characters that take room on the line: no marks above or below, and no joiners."""
    letters = unicodedata.normalize("NFC", split_punctuation(word)[1])
    return max(1, sum(unicodedata.category(letter) not in ("Mn", "Me", "Cf") for letter in letters))
