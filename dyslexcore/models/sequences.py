"""The word table as arrays: one sequence for each reading of a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset, is_fixated
from dyslexcore.dataset.schema import MEASURES, PAPER_MEASURES, PORTABLE_MEASURES, SENTENCE_KEY
from dyslexcore.errors import InputError, require_choice
from dyslexcore.messages import Option
from dyslexcore.models.tasks import CLASSIFICATION, REGRESSION, Task
from dyslexcore.quality.same_child import Duplicates

if TYPE_CHECKING:
    from dyslexcore.stimulus.features import Stimulus

# These mostly show the text's layout, and blinks, not how it was read.
ABOUT_THE_SETUP = (
    "fixation_x",
    *(f"{side}_saccade_{part}" for side in ("in", "out") for part in ("dy", "duration")),
)
MEASURE_SETS = {
    "reading": tuple(name for name in MEASURES if name not in ABOUT_THE_SETUP),
    "paper": PAPER_MEASURES,
    "all": (),  # whatever the dataset has
    "portable": PORTABLE_MEASURES,
}


class PeerReadings(NamedTuple):
    """For each row of the word table: whether enough controls read that word, and how."""

    known: np.ndarray
    values: np.ndarray
    fixated: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Sequences:
    """A model's inputs: one sequence for each reading of a sentence, with its words end to end.

    Everywhere, a selection of sequences is an array of their numbers.

    Attributes:
        keys: Each sequence's `subject`, `trial`, `sentence` and `reading`.
        subjects: Its subject's number.
        labels: 1 for dyslexia, 0 for control; NaN where unknown or hidden.
        starts: The row of its first word.
        lengths: Its number of words.
        measures: The names of the columns of `values`.
        values: [word, measure]; NaN where a word was skipped or lacks the measure.
        fixated: Whether each word was fixated.
        lost: Whether a sequence has no fixation at all.
        stimulus: The features of the text, if any were asked for.
        targets: In a regression, each sequence's true number.
        traits: Each word's length and frequency, where a model uses them.
        table: The user's own features or scores, indexed by `starts`.
        pretraining: The sequences of the dataset to pre-train on.
        facts: The facts that gaze is judged by, indexed by subject id.
        texts: A number for each word that is the same for all its readers, where a model uses it.
        peers: The same words as training controls read them, while a model is being explained.
        twins: Each set of ids with the same recordings, which no split may part.
        textless: Whether the words are fixations, of recordings whose length must not count.
        equal_groups: Whether a model should count the groups equally, whatever their sizes.
    """

    keys: pd.DataFrame
    subjects: np.ndarray
    labels: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    measures: tuple[str, ...]
    values: np.ndarray
    fixated: np.ndarray
    lost: np.ndarray
    stimulus: "Stimulus | None" = None
    targets: np.ndarray | None = None
    traits: np.ndarray | None = None
    table: pd.DataFrame | None = None
    pretraining: "Sequences | None" = None
    facts: pd.DataFrame | None = None
    texts: np.ndarray | None = None
    peers: PeerReadings | None = None
    twins: Duplicates = ()
    textless: bool = False
    equal_groups: bool = False

    @classmethod
    def of(cls, dataset: Dataset, measures: Sequence[str], keep_lost: bool = False) -> "Sequences":
        """Build the sequences. Sentences without a fixation are left out, unless `keep_lost`."""
        words = dataset.words
        fixated = is_fixated(words, dataset.measures).to_numpy()
        starts = np.flatnonzero(~words.duplicated(SENTENCE_KEY))
        lengths = np.diff(starts, append=len(words))
        lost = ~np.logical_or.reduceat(fixated, starts)
        read = ~lost | keep_lost
        first = words.iloc[starts[read]].reset_index(drop=True)
        return cls(
            keys=first[SENTENCE_KEY],
            subjects=first["subject"].factorize()[0],
            labels=first["label"].to_numpy("float32", na_value=np.nan),
            starts=starts[read],
            lengths=lengths[read],
            measures=tuple(measures),
            values=words[list(measures)].to_numpy("float32"),
            fixated=fixated,
            lost=lost[read],
            textless=dataset.textless,
        )

    @property
    def task(self) -> Task:
        """A regression if there are `targets`, and else a classification."""
        return CLASSIFICATION if self.targets is None else REGRESSION

    @property
    def truth(self) -> np.ndarray:
        """What is to be predicted: the `targets` in a regression, and else the `labels`."""
        return self.labels if self.targets is None else self.targets

    @property
    def persons(self) -> np.ndarray:
        """As `subjects`, but ids with the same recordings have one number. Split by these."""
        persons = self.subjects.copy()
        for ids in self.twins:
            if (is_twin := self.keys["subject"].isin(ids).to_numpy()).any():
                persons[is_twin] = persons[is_twin].min()
        return persons

    def word_rows(self, chosen: np.ndarray) -> np.ndarray:
        """Return the rows of `values` that hold the words of the chosen sequences."""
        lengths = self.lengths[chosen]
        shift = self.starts[chosen] - (np.cumsum(lengths) - lengths)
        return np.repeat(shift, lengths) + np.arange(lengths.sum())

    def means(self, chosen: np.ndarray) -> pd.DataFrame:
        """Return each chosen sequence's mean of each measure, over its fixated words."""
        owners = np.repeat(np.arange(len(chosen)), self.lengths[chosen])
        values = pd.DataFrame(self.values[self.word_rows(chosen)], columns=list(self.measures))
        return values.astype(float).groupby(owners).mean()

    def knowing(self, chosen: np.ndarray) -> "Sequences":
        """Return a copy in which the truth of all but the chosen sequences is hidden."""
        known = np.isin(np.arange(len(self.starts)), chosen)
        targets = None if self.targets is None else np.where(known, self.targets, np.nan)
        return replace(self, labels=np.where(known, self.labels, np.nan), targets=targets)

    def __repr__(self) -> str:
        return f"<Sequences: {len(self.starts):,} readings, {len(self.measures)} measures>"


def choose_measures(dataset: Dataset, request: str) -> tuple[str, ...]:
    """Resolve the name of a set, or a list with commas, to the dataset's measures."""
    if request not in MEASURE_SETS:
        chosen = tuple(dict.fromkeys(map(str.strip, request.split(","))))
        for name in chosen:
            require_choice("measure", name, dataset.measures)
        return chosen
    usual = MEASURE_SETS[request] or dataset.measures
    if not (chosen := tuple(name for name in usual if name in dataset.measures)):
        raise InputError(
            "'{dataset}' has none of the measures '{request}', only {measures}. Name those to "
            "read, or use {all}.",
            dataset=dataset.name,
            request=request,
            measures=dataset.measures,
            all=Option("measures", "all"),
        )
    return chosen
