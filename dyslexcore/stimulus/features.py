"""Compute the text's features from their sources. A model is loaded only for what is not cached."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import TEXT_KEY
from dyslexcore.errors import InputError
from dyslexcore.progress import Progress, Reporter
from dyslexcore.stimulus import syntax
from dyslexcore.stimulus.frequency import frequencies
from dyslexcore.stimulus.sources import CATEGORICAL, SYNTAX, Sources
from dyslexcore.stimulus.text import text_table, word_lists

PASSAGES_PER_SAVE = 128


class Cache(Protocol):
    def load(self, shelf: str, keys: Collection[str]) -> dict[str, np.ndarray]: ...
    def save(self, shelf: str, arrays: dict[str, np.ndarray]) -> None: ...


@dataclass(frozen=True, eq=False)
class Stimulus:
    """The text as numbers for a network.

    `values` has a row for each word of the text, and `rows` points there from the word table.
    `features` names the feature that each column belongs to.
    """

    kind: str
    values: np.ndarray
    features: tuple[str, ...]
    rows: np.ndarray


def bert_stimulus(
    dataset: Dataset, kind: str, sources: Sources, cache: Cache, report: Reporter
) -> Stimulus:
    text = text_table(dataset)
    name = sources["bert"].removeprefix("model:")
    values = np.concatenate(
        _model_outputs("bert", name, word_lists(text, "sentence"), cache, report)
    )
    return Stimulus(kind, values, ("text",) * values.shape[1], _rows(dataset, text))


def categories_of(table: pd.DataFrame) -> dict[str, list]:
    return {
        name: sorted(table[name].dropna().unique().tolist())
        for name in CATEGORICAL
        if name in table
    }


def linguistic_stimulus(
    dataset: Dataset, table: pd.DataFrame, categories: dict[str, list] | None = None
) -> Stimulus:
    """Turn a table from `linguistic_features` into numbers, with a column for each category."""
    known = categories_of(table) if categories is None else categories
    parts = {
        name: pd.get_dummies(table[name]).reindex(columns=known[name], fill_value=False)
        if name in known
        else table[[name]]
        for name in table.columns.drop(TEXT_KEY)
    }
    values = pd.concat(parts, axis=1)
    features = tuple(values.columns.get_level_values(0))
    return Stimulus("linguistic", values.to_numpy("float32"), features, _rows(dataset, table))


def linguistic_features(
    dataset: Dataset, sources: Sources, cache: Cache, report: Reporter
) -> pd.DataFrame:
    """Return a row for each word of the text, with a column for each of the `sources`."""
    text = text_table(dataset)
    table = text[TEXT_KEY].copy()
    # The quickest first, so that a missing file is not reported after a long download.
    for feature, source in reversed(sources.items()):
        kind, _, name = source.partition(":")
        if kind == "column":
            table[feature] = column_of_text(dataset, text, name, feature)
        elif kind == "model":
            trials = word_lists(text, "trial")
            table[feature] = np.concatenate(
                _model_outputs("surprisal", name, trials, cache, report)
            )
        elif kind == "spacy":
            parsed = _model_outputs("syntax", name, word_lists(text, "sentence"), cache, report)
            table[feature] = [row[SYNTAX.index(feature)] for row in syntax.unpack(parsed)]
        else:
            table[feature] = frequencies(feature, source, text["word"])
    return table[[*TEXT_KEY, *sources]]


def column_of_text(dataset: Dataset, text: pd.DataFrame, column: str, feature: str) -> pd.Series:
    """Return a column of the word table for each word of `text`, to stand in for `feature`."""
    by_word = dataset.words.groupby(TEXT_KEY)[column]
    if by_word.nunique().max() > 1:
        raise InputError(
            f"Column '{column}' differs between readers of one word, so it cannot stand in for "
            f"{feature}. Choose a column that describes the text."
        )
    if feature not in CATEGORICAL and dataset.words[column].dtype.kind not in "fi":
        raise InputError(f"Column '{column}' must hold numbers to stand in for {feature}.")
    return text.join(by_word.first().rename("value"), on=TEXT_KEY)["value"]


def _rows(dataset: Dataset, text: pd.DataFrame) -> np.ndarray:
    keys = pd.MultiIndex.from_frame(text[TEXT_KEY])
    return keys.get_indexer(pd.MultiIndex.from_frame(dataset.words[TEXT_KEY]))


def _model_outputs(
    task: str, name: str, passages: Sequence[list[str]], cache: Cache, report: Reporter
) -> list[np.ndarray]:
    """Return each passage's result from the cache, or else from the model."""
    # A folder's contents can change under the same name.
    files = sorted(p for p in Path(name).rglob("*") if p.is_file()) if Path(name).is_dir() else []
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    shelf = f"{task}-{_digest([name, stamps])}"
    keys = [_digest(words) for words in passages]
    results = cache.load(shelf, set(keys))
    missing = {key: words for key, words in zip(keys, passages, strict=True) if key not in results}
    if missing:
        compute = _load(task, name, report)
        waiting = sorted(missing, key=lambda key: len(missing[key]))
        for start in range(0, len(waiting), PASSAGES_PER_SAVE):
            report(Progress(f"Reading the text with {name}: {start} of {len(waiting)} passages", 0))
            batch = waiting[start : start + PASSAGES_PER_SAVE]
            computed = dict(zip(batch, compute([missing[key] for key in batch]), strict=True))
            cache.save(shelf, computed)
            results |= computed
    return [results[key] for key in keys]


def _load(task: str, name: str, report: Reporter) -> Callable[[list[list[str]]], list[np.ndarray]]:
    if task == "syntax":
        return syntax.Parser(name)
    from dyslexcore.stimulus.language_models import Embedder, Surprisal

    return (Embedder if task == "bert" else Surprisal)(name, report)


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]
