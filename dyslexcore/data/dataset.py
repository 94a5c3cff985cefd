"""The record of one study."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from dyslexcore.data.account import Account
from dyslexcore.data.schema import MEASURES, SENTENCE_KEY


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """A word table, with what is known about its subjects and its origin.

    `units` has one entry for each measure, and `accounts` one for each import. Under the
    `strict_first_pass`, a word has none if a later word was fixated first. `name` and `digest`
    are set by storing it.
    """

    words: pd.DataFrame = field(repr=False)
    subjects: pd.DataFrame = field(repr=False)
    units: dict[str, str] = field(repr=False)
    fixations: pd.DataFrame | None = field(default=None, repr=False)
    boxes: pd.DataFrame | None = field(default=None, repr=False)
    language: str | None = None
    simulated: bool = False
    strict_first_pass: bool = False
    source: str = ""
    notes: tuple[str, ...] = ()
    accounts: tuple[Account, ...] = field(default=(), repr=False)
    name: str = ""
    digest: str = ""

    @property
    def measures(self) -> list[str]:
        return list(self.units)

    @property
    def facts(self) -> list[str]:
        return [name for name in self.subjects if name not in ("subject", "label")]

    def counts(self) -> dict[str, int]:
        fixated = is_fixated(self.words, self.measures)
        readings = fixated.groupby([self.words[column] for column in SENTENCE_KEY]).any()
        labels = self.subjects["label"]
        return {
            "subjects": len(labels),
            "dyslexia": int((labels == 1).sum()),
            "control": int((labels == 0).sum()),
            "sentences": int(self.words["sentence"].nunique()),
            "sentence_readings": len(readings),
            "lost_readings": int((~readings).sum()),
            "words": len(self.words),
            "fixated_words": int(fixated.sum()),
        }

    def summary(self) -> str:
        return (
            "{subjects:,} subjects ({dyslexia:,} with dyslexia, {control:,} controls), "
            "{sentences:,} sentences, {words:,} words shown and {fixated_words:,} fixated. "
            "{lost_readings:,} of {sentence_readings:,} sentence readings have no fixation, and "
            "are not scored."
        ).format(**self.counts())


def is_fixated(words: pd.DataFrame, measures: Iterable[str]) -> pd.Series:
    """Own measures decide only when there are no others: they may describe the text."""
    measures = list(measures)
    deciding = [name for name in measures if name in MEASURES] or measures
    return words[deciding].notna().any(axis=1)


def word_labels(words: pd.DataFrame) -> pd.Series:
    """Each word as it is shown: its position where the text is unknown."""
    positions = "#" + words["position"].astype("str")
    return words["word"].fillna(positions) if "word" in words else positions


def fingerprints(words: pd.DataFrame, measures: Iterable[str]) -> pd.Series:
    """A number for each subject's recordings, which a new id does not change."""
    rows = pd.util.hash_pandas_object(words[list(measures)].round(3), index=False)
    return rows.groupby(words["subject"]).sum()
