"""Word and mean character frequency on the Zipf scale: log10 of occurrences per billion."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import wordfreq

from dyslexcore.errors import InputError
from dyslexcore.importing import cells
from dyslexcore.importing.tables import read_table
from dyslexcore.stimulus.text import split_punctuation

# wordfreq would segment these again, against the dataset's own words.
UNSEGMENTED = ("zh", "ja", "ko")
SUBTLEX_FILES = {
    "word_frequency": ("SUBTLEX-CH-WF", "Word", "WCount"),
    "character_frequency": ("SUBTLEX-CH-CHR", "Character", "CHRCount"),
}


def has_wordfreq(language: str) -> bool:
    return language in wordfreq.available_languages()


def frequencies(feature: str, source: str, words: pd.Series) -> pd.Series:
    """What a list lacks counts as its rarest entry. A bare sign has no frequency."""
    kind, _, which = source.partition(":")
    shares = _subtlex(feature, Path(which)) if kind == "subtlex" else _wordfreq(feature, which)
    rarest = min(shares.values())

    def zipf(word: str) -> float:
        word = split_punctuation(word)[1].casefold()
        if not (characters := [character for character in word if character.isalnum()]):
            return np.nan
        if feature == "character_frequency":
            found = [shares.get(character, 0) for character in characters]
        elif kind == "wordfreq" and which not in UNSEGMENTED:
            found = [wordfreq.word_frequency(word, which)]
        else:
            found = [shares.get(word, 0)]
        return 9 + float(np.log10(np.maximum(found, rarest)).mean())

    return words.map({word: zipf(word) for word in words.unique()}).astype(float)


@cache
def _wordfreq(feature: str, language: str) -> Mapping[str, float]:
    if not has_wordfreq(language):
        raise InputError(
            f"wordfreq has no list for the language '{language}'. Give your own column with "
            f"--feature {feature}=COLUMN, or use --without word_frequency,character_frequency."
        )
    words = wordfreq.get_frequency_dict(language)
    if feature == "word_frequency":
        return words
    counts: dict[str, float] = defaultdict(float)
    for word, share in words.items():
        for character in word:
            counts[character] += share
    total = sum(counts.values())
    return {character: count / total for character, count in counts.items()}


def _subtlex(feature: str, folder: Path) -> Mapping[str, float]:
    stem, entry, count = SUBTLEX_FILES[feature]
    found = sorted(path for path in folder.glob("*") if path.stem.upper() == stem)
    if not found:
        raise InputError(f"{folder} has no file {stem}. Give --subtlex the folder that holds it.")
    table = read_table(found[0], [entry, count])
    counts = cells.numbers(table, table.require(count))
    counts = counts[counts > 0].groupby(table.cells[table.require(entry)].str.casefold()).sum()
    return (counts / counts.sum()).to_dict()
