"""The word table as arrays: one sequence for each reading of a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dyslexcore.data.dataset import Dataset, is_fixated
from dyslexcore.data.schema import PAPER_MEASURES, PORTABLE_MEASURES, SENTENCE_KEY
from dyslexcore.errors import InputError, listing, require_choice
from dyslexcore.stimulus.features import Stimulus

MEASURE_SETS = {"paper": PAPER_MEASURES, "all": (), "portable": PORTABLE_MEASURES}
# These mostly show the text's layout, and blinks, not how it was read.
ABOUT_THE_SETUP = (
    "fixation_x",
    *(f"{side}_saccade_{part}" for side in ("in", "out") for part in ("dy", "duration")),
)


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
    lost: np.ndarray
    stimulus: Stimulus | None = None
    targets: np.ndarray | None = None  # in a regression, each sequence's true number
    traits: np.ndarray | None = None  # each word's length and frequency, where a model uses them

    @classmethod
    def of(cls, dataset: Dataset, measures: Sequence[str], keep_lost: bool = False) -> "Sequences":
        """Sentences without any fixation are lost data, and get no sequence unless kept."""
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
        )

    def word_rows(self, chosen: np.ndarray) -> np.ndarray:
        lengths = self.lengths[chosen]
        shift = self.starts[chosen] - (np.cumsum(lengths) - lengths)
        return np.repeat(shift, lengths) + np.arange(lengths.sum())


def choose_measures(dataset: Dataset, request: str, model: str) -> tuple[str, ...]:
    """Resolve `paper`, `all`, `portable` or a list with commas to the dataset's measures."""
    named = request not in MEASURE_SETS
    chosen = list(dict.fromkeys(map(str.strip, request.split(",")))) if named else dataset.measures
    for name in chosen:
        require_choice("measure", name, dataset.measures)
    if model == "speed":
        for name in ("total_duration", "gaze_duration"):
            if name in chosen:
                return (name,)
        raise InputError("Reading speed needs the measure total_duration or gaze_duration.")
    if usual := MEASURE_SETS.get(request):
        if not (chosen := [name for name in usual if name in chosen]):
            raise InputError(
                f"'{dataset.name}' has none of the measures '{request}', only "
                f"{listing(dataset.measures)}. Use --measures all."
            )
    elif model == "additive" and not named:
        chosen = [name for name in chosen if name not in ABOUT_THE_SETUP] or chosen
    return tuple(chosen)
