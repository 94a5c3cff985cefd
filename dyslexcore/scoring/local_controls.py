"""A model carried to a new site by a few readers there who are known to be typical."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import with_spellings
from dyslexcore.errors import InputError
from dyslexcore.importing.tables import cells
from dyslexcore.importing.tables.files import Source
from dyslexcore.importing.tables.table import read_table
from dyslexcore.messages import Note, Option
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.method import Method, of_subjects
from dyslexcore.models.sequences import Sequences
from dyslexcore.scoring.model import Model

FEWEST = 5
ENOUGH = 15
SPECIFICITY = 0.9
MOST_REFITS = 20
CERTAIN = 1e-3
HOW_MANY = f"At least {FEWEST} are needed, and {ENOUGH} or more are advised."
EXPLAINED_AS_TRAINED = "The explanation is of the model as trained, without the local controls."


class LocalModel(NamedTuple):
    """The fold models and the threshold for a site.

    `without` has, for each local control, the fold models whose norms leave that one out.
    """

    members: list[FoldModel]
    threshold: float
    without: dict[str, list[FoldModel]]


def read_ids(source: Source) -> list[str]:
    table = read_table(source, ["subject"])
    return list(cells.ids(table, table.require("subject")))


def require_usable(model: Model, dataset: Dataset, controls: Sequence[str]) -> None:
    if not model.settings.task.has_groups:
        raise InputError(
            "This model predicts a number, so it has no threshold to set. Drop {option}.",
            option=Option("local_controls"),
        )
    subjects = with_spellings(dataset, model.settings.adjust).subjects
    _refuse(set(controls) - set(subjects["subject"]), "are not in the dataset")
    dyslexic = subjects.loc[subjects["label"].isin([1]), "subject"]
    _refuse(set(controls) & set(dyslexic), "are labelled dyslexia")
    if (count := len(set(controls))) < FEWEST:
        raise InputError(f"Too few local controls: {count}. {HOW_MANY}")
    of_controls = subjects[subjects["subject"].isin(controls)]
    for fact in model.settings.adjust:
        if fact in subjects and of_controls[fact].nunique() < 2 <= subjects[fact].nunique():
            raise InputError(
                "The model judges gaze by {fact}, in which the subjects differ but the local "
                "controls do not. Give {option} some of each {fact}.",
                fact=fact,
                option=Option("local_controls"),
            )


def localise(
    method: Method, model: Model, inputs: Sequences, controls: Sequence[str], seen: Collection[str]
) -> LocalModel:
    """Renew the norms and the threshold from the controls alone. `seen` were in training."""
    subjects = inputs.keys["subject"]
    _refuse(set(controls) - set(subjects.unique()), "have no fixations")
    _refuse(set(controls) & set(seen), "were in the training data")
    is_control = subjects.isin(controls).to_numpy()
    inputs = dataclasses.replace(inputs, labels=np.where(is_control, 0.0, np.nan))
    ids, scores = sorted(set(controls)), []
    without: dict[str, list[FoldModel]] = {}
    for part in range(min(len(ids), MOST_REFITS)):
        # A control looks too typical by norms that they helped to set.
        is_out = subjects.isin(out := ids[part::MOST_REFITS]).to_numpy()
        members = method.with_local_norms(
            model.members, inputs, np.flatnonzero(is_control & ~is_out)
        )
        without |= dict.fromkeys(out, members)
        scores += list(subject_scores(method, members, inputs, np.flatnonzero(is_out)))
    members = method.with_local_norms(model.members, inputs, np.flatnonzero(is_control))
    return LocalModel(members, threshold_above(np.array(scores), aim_of(model)), without)


def subject_scores(
    method: Method, members: Sequence[FoldModel], inputs: Sequences, chosen: np.ndarray
) -> pd.Series:
    """Return each subject's score from the `chosen` sequences, as the fold models' mean."""
    each = [of_subjects(method.score(fit, inputs, chosen), inputs, chosen) for fit in members]
    return pd.Series(np.mean(each, axis=0), inputs.keys["subject"].iloc[chosen].unique())


def aim_of(model: Model) -> float:
    return model.settings.specificity or SPECIFICITY


def threshold_above(scores: np.ndarray, share: float) -> float:
    """Return the score that `share` of further controls should stay below.

    A percentile of so few would rest on one or two of them, so this is the prediction bound for
    normal logits, which allows for the error of their mean and SD.
    """
    values, count = logits(scores), len(scores)
    margin = stats.t.ppf(share, count - 1) * np.sqrt(1 + 1 / count)
    # Where all score the same, they must not all be flagged.
    return float(expit(values.mean() + margin * max(values.std(ddof=1), 1e-6)))


def logits(scores: np.ndarray) -> np.ndarray:
    """Return logits. A score of 0 or 1, as trees give, counts as the most extreme other one."""
    inside = scores[(scores > 0) & (scores < 1)]
    return logit(scores.clip(inside.min(initial=CERTAIN), inside.max(initial=1 - CERTAIN)))


def advice(model: Model, count: int) -> Note:
    if not count:
        return Note(
            "The threshold is that of the training study, and seldom suits another site. Name "
            "typical readers of this one with {option}. {how_many}",
            option=Option("local_controls"),
            how_many=HOW_MANY,
        )
    return Note(
        f"{count} local controls set the threshold, to clear {aim_of(model):.0%} of typical "
        "readers, and the norms if the model can renew them. They are left out of the figures. "
        f"{HOW_MANY}",
        warning=count < ENOUGH,
    )


def _refuse(subjects: set[str], problem: str) -> None:
    if subjects:
        raise InputError(
            "These local controls {problem}: {subjects}. Take them out of {option}.",
            problem=problem,
            subjects=sorted(subjects),
            option=Option("local_controls"),
        )
