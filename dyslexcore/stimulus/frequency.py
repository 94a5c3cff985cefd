"""Word and mean character frequency on the Zipf scale: log10 of occurrences per billion."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import wordfreq

from dyslexcore.errors import InputError
from dyslexcore.importing.tables import cells
from dyslexcore.importing.tables.table import read_table
from dyslexcore.messages import Option
from dyslexcore.stimulus import lookup
from dyslexcore.stimulus.text import is_mark, split_punctuation

SUBTLEX_FILES = {
    "word_frequency": ("SUBTLEX-CH-WF", "Word", "WCount"),
    "character_frequency": ("SUBTLEX-CH-CHR", "Character", "CHRCount"),
}


def has_wordfreq(language: str) -> bool:
    return lookup.list_for(language) is not None


def frequencies(feature: str, source: str, words: pd.Series) -> pd.Series:
    """What a list lacks counts as its rarest entry. A bare sign has no frequency."""
    found, rarest = _look_up(feature, source, words)
    zipf = {word: 9 + np.log10(np.maximum(own, rarest)).mean() for word, own in found.items()}
    return words.map(zipf).astype(float)


def share_found(words: pd.Series, language: str) -> float | None:
    """The share of `words` that wordfreq knows, not counting bare signs and missing words.

    None if it has no list for the language, or there is no word to look up.
    """
    if not has_wordfreq(language):
        return None
    return share_listed("word_frequency", f"wordfreq:{language}", words)


def share_listed(feature: str, source: str, words: pd.Series) -> float | None:
    """As `share_found`, for any list. A word's characters count as found if all of them are."""
    found, _ = _look_up(feature, source, words)
    listed = words.map({word: float(all(own)) for word, own in found.items()}).astype(float)
    return float(listed.mean()) if found else None


def _look_up(feature: str, source: str, words: pd.Series) -> tuple[dict[str, list[float]], float]:
    """Each word's share or its characters' shares, 0 if unlisted; and the list's least share."""
    kind, _, which = source.partition(":")
    code = None if kind == "subtlex" else _require_list(feature, which)
    shares = _wordfreq(feature, code) if code else _subtlex(feature, Path(which))

    def in_subtlex(entry: str) -> float:
        # Some traditional characters are simplified ones too, with counts of their own.
        return shares.get(entry) or shares.get(lookup.simplified(entry), 0)

    def shares_of(word: str) -> list[float]:
        if feature == "word_frequency":
            return [lookup.word_share(word, code) if code else in_subtlex(word.casefold())]
        spelt = lookup.as_listed(word, code) if code else word.casefold()
        letters = [letter for letter in spelt if letter.isalnum() or is_mark(letter)]
        return [shares.get(letter, 0) if code else in_subtlex(letter) for letter in letters]

    distinct = (word for word in words.dropna().unique() if any(map(str.isalnum, word)))
    found = {word: own for word in distinct if (own := shares_of(split_punctuation(word)[1]))}
    return found, min(shares.values())


def _require_list(feature: str, language: str) -> str:
    if code := lookup.list_for(language):
        return code
    raise InputError(
        "wordfreq has no list for the language '{language}'. Give your own column with "
        "{features_option}, or use {without_option}.",
        kind="no_frequency_list",
        language=language,
        features_option=Option("features", f"{feature}=COLUMN"),
        without_option=Option("without", "word_frequency,character_frequency"),
    )


@cache
def _wordfreq(feature: str, code: str) -> Mapping[str, float]:
    words = wordfreq.get_frequency_dict(code)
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
        raise InputError(
            "{folder} has no file {stem}. Give {subtlex_option} the folder that holds it.",
            kind="subtlex_file_missing",
            folder=str(folder),
            stem=stem,
            subtlex_option=Option("subtlex"),
        )
    table = read_table(found[0], [entry, count])
    counts = cells.numbers(table, table.require(count))
    counts = counts[counts > 0].groupby(table.cells[table.require(entry)].str.casefold()).sum()
    return (counts / counts.sum()).to_dict()
