"""The word table as arrays: one sequence for each reading of a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dyslexcore.data.dataset import Dataset, is_fixated
from dyslexcore.data.schema import PAPER_MEASURES, SENTENCE_KEY
from dyslexcore.errors import InputError, listing, require_choice
from dyslexcore.stimulus.features import Stimulus


@dataclass(frozen=True, eq=False)
class Sequences:
    """Words lie end to end in the table's order; `starts` and `lengths` mark the sequences.

    Everywhere, a selection of sequences is an array of their numbers.
    """

    keys: pd.DataFrame
    subjects: np.ndarray
    labels: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    measures: tuple[str, ...]
    values: np.ndarray
    fixated: np.ndarray
    stimulus: Stimulus | None = None

    @classmethod
    def of(cls, dataset: Dataset, measures: Sequence[str]) -> "Sequences":
        """Sentences without any fixation are lost data, and get no sequence."""
        words = dataset.words
        fixated = is_fixated(words, dataset.measures).to_numpy()
        starts = np.flatnonzero(~words.duplicated(SENTENCE_KEY))
        lengths = np.diff(starts, append=len(words))
        read = np.logical_or.reduceat(fixated, starts)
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
        )

    def word_rows(self, chosen: np.ndarray) -> np.ndarray:
        lengths = self.lengths[chosen]
        shift = self.starts[chosen] - (np.cumsum(lengths) - lengths)
        return np.repeat(shift, lengths) + np.arange(lengths.sum())


def choose_measures(dataset: Dataset, request: str, model: str) -> tuple[str, ...]:
    """Resolve `paper`, `all` or a list with commas to measures that the dataset has."""
    named = request not in ("paper", "all")
    chosen = list(dict.fromkeys(map(str.strip, request.split(",")))) if named else dataset.measures
    for name in chosen:
        require_choice("measure", name, dataset.measures)
    if model == "speed":
        for name in ("total_duration", "gaze_duration"):
            if name in chosen:
                return (name,)
        raise InputError("Reading speed needs the measure total_duration or gaze_duration.")
    if request == "paper" and not (chosen := [n for n in PAPER_MEASURES if n in chosen]):
        raise InputError(
            f"'{dataset.name}' has none of the paper's measures, only "
            f"{listing(dataset.measures)}. Use --measures all."
        )
    return tuple(chosen)
