"""A model carried to a new site by a few readers there who are known to be typical."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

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
from dyslexcore.scoring.validity import logits

FEWEST = 5
ENOUGH = 15
SPECIFICITY = 0.9
MOST_REFITS = 20
HOW_MANY = f"At least {FEWEST} are needed, and {ENOUGH} or more are advised."
EXPLAINED_AS_TRAINED = "The explanation is of the model as trained, without the local controls."


class Local(NamedTuple):
    """`without` has, for each local control, the fold models whose norms leave that one out."""

    members: list[FoldModel]
    threshold: float
    without: dict[str, list[FoldModel]]


def read_ids(source: Source) -> list[str]:
    table = read_table(source, ["subject"])
    return list(cells.ids(table, table.require("subject")))


def require_usable(model: Model, dataset: Dataset, controls: Sequence[str]) -> None:
    if model.settings.target:
        raise InputError(
            "This model predicts a number, so it has no threshold to set. Drop {option}.",
            kind="local_controls_in_regression",
            option=Option("local_controls"),
        )
    subjects = with_spellings(dataset, model.settings.adjust).subjects
    _refuse(set(controls) - set(subjects["subject"]), "are not in the dataset", "unknown")
    dyslexic = subjects.loc[subjects["label"].isin([1]), "subject"]
    _refuse(set(controls) & set(dyslexic), "are labelled dyslexia", "with_dyslexia")
    if len(set(controls)) < FEWEST:
        raise InputError(
            "Too few local controls: {count}. {how_many}",
            kind="few_local_controls",
            count=len(set(controls)),
            how_many=HOW_MANY,
        )
    theirs = subjects[subjects["subject"].isin(controls)]
    for fact in model.settings.adjust:
        if fact in subjects and theirs[fact].nunique() < 2 <= subjects[fact].nunique():
            raise InputError(
                "The model judges gaze by {fact}, in which the subjects differ but the local "
                "controls do not. Give {option} some of each {fact}.",
                kind="local_controls_alike",
                fact=fact,
                option=Option("local_controls"),
            )


def localise(
    method: Method, model: Model, inputs: Sequences, controls: Sequence[str], seen: Collection[str]
) -> Local:
    """Only the controls' sequences are read, and nobody's label."""
    subjects = inputs.keys["subject"]
    _refuse(set(controls) - set(subjects.unique()), "have no fixations", "without_data")
    _refuse(set(controls) & set(seen), "were in the training data", "in_training")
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
    return Local(members, threshold_above(np.array(scores), aim_of(model)), without)


def subject_scores(
    method: Method, members: Sequence[FoldModel], inputs: Sequences, chosen: np.ndarray
) -> pd.Series:
    """The fold models' mean, by subject."""
    each = [of_subjects(method.score(one, inputs, chosen), inputs, chosen) for one in members]
    return pd.Series(np.mean(each, axis=0), inputs.keys["subject"].iloc[chosen].unique())


def aim_of(model: Model) -> float:
    return model.settings.specificity or SPECIFICITY


def threshold_above(scores: np.ndarray, share: float) -> float:
    """The score that `share` of further controls should stay below.

    A percentile of so few would rest on one or two of them, so this is the prediction bound for
    normal logits, which allows for the error of their mean and SD.
    """
    values, count = logits(scores), len(scores)
    margin = stats.t.ppf(share, count - 1) * np.sqrt(1 + 1 / count)
    # Where all score the same, they must not all be flagged.
    return float(expit(values.mean() + margin * max(values.std(ddof=1), 1e-6)))


def advice(model: Model, count: int) -> Note:
    if not count:
        return Note(
            "The threshold is that of the training study, and seldom suits another site. Name "
            "typical readers of this one with {option}. {how_many}",
            kind="no_local_controls",
            option=Option("local_controls"),
            how_many=HOW_MANY,
        )
    return Note(
        "{count} local controls set the threshold, to clear {aim:.0%} of typical readers, and the "
        "norms if the model can renew them. They are left out of the figures. {how_many}",
        kind="local_controls",
        warning=count < ENOUGH,
        count=count,
        aim=aim_of(model),
        how_many=HOW_MANY,
    )


def _refuse(subjects: set[str], problem: str, kind: str) -> None:
    if subjects:
        raise InputError(
            "These local controls {problem}: {subjects}. Take them out of {option}.",
            kind=f"local_controls_{kind}",
            problem=problem,
            subjects=sorted(subjects),
            option=Option("local_controls"),
        )
