"""One row of features for a sentence or a subject, for the models that read no sequence."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dyslexcore.models.sequences import Sequences

LEVELS = ("sentence", "subject")


class Summaries(NamedTuple):
    features: pd.DataFrame
    labels: np.ndarray
    subjects: np.ndarray


def summarise(kind: str, sequences: Sequences, chosen: np.ndarray, level: str) -> Summaries:
    """Rows follow `chosen`, which is ascending. Nothing here counts a subject's sentences."""
    owners = chosen if level == "sentence" else sequences.subjects[chosen]
    first = chosen[np.unique(owners, return_index=True)[1]]
    rows = sequences.word_rows(chosen)
    values = pd.DataFrame(sequences.values[rows], columns=sequences.measures, dtype="float64")
    fixated = sequences.fixated[rows]
    owner_of_word = np.repeat(owners, sequences.lengths[chosen])
    if kind == "speed":
        values.loc[~fixated] = 0
        features = np.log1p(values.groupby(owner_of_word).mean()).add_prefix("log time per word: ")
    else:
        by_owner = values[fixated].groupby(owner_of_word[fixated])
        features = by_owner.mean().add_suffix(" mean").join(by_owner.std().add_suffix(" SD"))
    labels = np.nan_to_num(sequences.labels[first]).astype(int)
    truth = labels if sequences.targets is None else sequences.targets[first]
    return Summaries(features.reindex(np.unique(owners)), truth, sequences.subjects[first])
