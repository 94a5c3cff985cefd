"""Codes in place of subject ids, also where an id hides in a fact or a trial's name.

The names of runs, datasets and files, and the notes on them, are never published at all.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import pandas as pd

from dyslexcore.dataset.dataset import Dataset, table_digest
from dyslexcore.dataset.facts import as_numbers, is_numeric, typed

HIDDEN = "[id]"  # not its code: the text around it may tell whose that is
MOST_VALUES = 8  # of a fact that is not a number
SHORTEST_TELLING = 3  # a shorter id, such as 2 or F1, is also an ordinary number or word
FILE_NAME = re.compile(
    r"(?i)[^\s'‘(]+\.(csv|tsv|txt|xlsx?|asc|ias|zip|gz|sav|rds|rda|rdata|dta|parquet)\b"
)


@dataclass(frozen=True, eq=False)
class Codes:
    """Without any, everything stays as it is. `names` are the user's, with what stands for each."""

    of: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)

    def label(self, text: str) -> str:
        """For what the user wrote: the name or value of a fact."""
        return self._telling.sub(HIDDEN, text)

    def prose(self, text: str) -> str:
        """For our own sentences, in which a plain number or word must not be taken for an id."""
        if not self.of:
            return text
        for name in sorted(self.names, key=len, reverse=True):
            text = self.names[name].join(re.split(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))
        return self._unmistakable.sub(HIDDEN, FILE_NAME.sub("[file]", text))

    def cells(self, table: pd.DataFrame) -> pd.DataFrame:
        coded = table.copy()
        for name in table.select_dtypes(include=["str", "object"]):
            texts = [text for text in table[name].dropna().unique() if isinstance(text, str)]
            coded[name] = table[name].replace({text: self.prose(text) for text in texts})
        return coded.rename(columns=self.prose)

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """For a table by subject. Its order would give the ids away, so it is sorted anew."""
        if not self.of:
            return table
        coded = table.assign(subject=table["subject"].map(self.of))
        coded = coded.sort_values("subject", kind="stable")
        for name in table.columns.intersection(["trial", "sentence"]):
            values = table[name].astype("str")
            if follows_ids(values, table["subject"]) or any(
                self._telling.search(value) for value in values.unique()
            ):
                coded[name] = [f"{name}_{number + 1}" for number in coded[name].factorize()[0]]
        return coded.reset_index(drop=True)

    @cached_property
    def _telling(self) -> re.Pattern:
        return _pattern(one for one in self.of if len(one) >= SHORTEST_TELLING)

    @cached_property
    def _unmistakable(self) -> re.Pattern:
        return _pattern(filter(_is_unmistakable, self.of))


def codes_for(datasets: Sequence[Dataset]) -> Codes:
    """The order comes from a secret of the workspace, so it is the same each time."""
    ids = {subject for data in datasets for subject in data.subjects["subject"]}
    secret = datasets[0].id + table_digest(datasets[0].words)
    order = sorted(ids, key=lambda one: hashlib.sha256((secret + one).encode()).digest())
    prefix = next(
        prefix
        for prefix in (letter * length for length in count(1) for letter in "SPRC")
        if not any(re.fullmatch(rf"(?i){prefix}\d+", one) for one in ids)
    )
    width = max(3, len(str(len(order))))
    codes = Codes({one: f"{prefix}{at:0{width}}" for at, one in enumerate(order, 1)})
    return Codes(codes.of, dict(pair for data in datasets for pair in _stand_ins(codes, data)))


def singles_out(dataset: Dataset, fact: str) -> bool:
    """A name, a date of birth, or the id once more."""
    values = typed(dataset.subjects[fact])
    is_rare = values.nunique() > min(MOST_VALUES, values.count() / 2) and not is_numeric(values)
    return is_rare or follows_ids(dataset.subjects[fact], dataset.subjects["subject"])


def follows_ids(values: pd.Series, subjects: pd.Series) -> bool:
    """Whether most of these values hold the id of their own subject, or its number."""
    pairs = pd.DataFrame({"value": values, "subject": subjects}).dropna().drop_duplicates()
    if is_numeric(values):
        numbers = as_numbers(pairs["subject"].str.extract(r"(\d+)\D*$", expand=False))
        return bool(numbers.eq(pairs["value"]).fillna(False).sum() > len(pairs) / 2)
    holding = sum(
        subject.casefold() in str(value).casefold() and bool(_pattern([subject]).search(str(value)))
        for value, subject in pairs.itertuples(index=False)
    )
    return holding > len(pairs) / 2


def _stand_ins(codes: Codes, dataset: Dataset) -> Iterator[tuple[str, str]]:
    """For the user's words that a publication can quote: facts, and the rules of subsets."""
    values = dataset.subjects[dataset.facts].select_dtypes(exclude="number").stack().dropna()
    for text in {*dataset.facts, *map(str, values)}:
        if not text.isdigit() and (coded := codes.label(text)) != text:
            yield text, coded
    telling = [fact for fact in dataset.facts if singles_out(dataset, fact)]
    for note in dataset.notes:
        for rule in note.fields.get("criteria", ()):
            fact = next((fact for fact in telling if rule.startswith(f"{fact} is ")), None)
            yield rule, codes.label(f"{fact} was on a list" if fact else rule)


def _is_unmistakable(subject: str) -> bool:
    has_both = re.search(r"\d", subject) and re.search(r"[^\W\d_]", subject)
    return bool(has_both) and len(subject) >= SHORTEST_TELLING


def _pattern(ids: Iterable[str]) -> re.Pattern:
    """An id is not found within a longer number, nor a name within a longer word."""

    def bounded(one: str) -> str:
        before, after = (
            r"\d" if sign.isdigit() else "[a-z]" if not _is_unmistakable(one) else r"\0"
            for sign in (one[0], one[-1])
        )
        return rf"(?<!{before}){re.escape(one)}(?!{after})"

    longest_first = sorted(filter(None, ids), key=len, reverse=True)
    return re.compile("|".join(map(bounded, longest_first)) or "(?!)", re.IGNORECASE)
