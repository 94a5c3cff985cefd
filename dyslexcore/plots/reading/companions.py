"""Whose reading is shown beside the subject's."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from dyslexcore.attribution.words import time_measure
from dyslexcore.dataset.dataset import Dataset, is_fixated
from dyslexcore.dataset.schema import TEXT_KEY

FEWEST_ALIKE = 3


@dataclass(frozen=True, eq=False)
class Beside:
    """A `subject` with rows of `explain`; or, with no subject, a `time` or an `attribution` for
    each word of the text. `rule` says how it was chosen."""

    title: str
    subject: str | None = None
    attributions: pd.DataFrame | None = None
    rule: str = ""


def typical_control(dataset: Dataset, shown: pd.DataFrame, like: Sequence[str]) -> Beside | None:
    """The control with the median time on the `shown` words, at their first reading of them.

    Controls who share the facts `like` with the subject are preferred, if there are enough.
    """
    subject, sentences = shown["subject"].iloc[0], shown["sentence"].unique()
    facts = dataset.subjects.set_index("subject")
    controls = facts.index[(facts["label"] == 0).fillna(False)].drop(subject, errors="ignore")
    among = "trial" if dataset.textless else "sentence"
    rows = dataset.words[dataset.words[among].isin(shown[among].unique())]
    rows = rows[rows["subject"].isin(controls)]
    rows = rows[rows["reading"] == rows.groupby("subject")["reading"].transform("min")]
    if not dataset.textless:
        rows = rows[rows.groupby("subject")["sentence"].transform("nunique") == len(sentences)]
    rows = rows[is_fixated(rows, dataset.measures)]
    if rows.empty:
        return None

    if not (time := time_measure(dataset)):
        amounts, what = rows.groupby("subject").size(), "number of words fixated"
    elif dataset.textless:  # such recordings are often cut short, so their length says nothing
        amounts, what = rows.groupby("subject")[time].mean(), "fixation duration"
    else:
        amounts, what = rows.groupby("subject")[time].sum(), "time on this text"
    known, same = list(facts.loc[subject, list(like)].dropna().index), ""
    alike = (facts.loc[amounts.index, known] == facts.loc[subject, known]).all(axis=1)
    if known and alike.sum() >= FEWEST_ALIKE:
        amounts, same = amounts[alike], f" of the same {' and '.join(known).replace('_', ' ')}"
    chosen = amounts.sort_values(kind="stable").index[(len(amounts) - 1) // 2]
    if len(amounts) == 1:
        return Beside(f"{chosen} · control", chosen, rule=f"{chosen} is the only control on this.")
    rule = f"The typical control has the median {what} among {len(amounts)} controls{same}."
    return Beside(f"Typical control · {chosen}", chosen, rule=rule)


def training_controls(words: pd.DataFrame) -> Beside | None:
    """For new subjects with no control of their own: the times that the model remembers."""
    if "peer_time" not in words or words["peer_time"].isna().all():
        return None
    times = words[TEXT_KEY].assign(time=words["peer_time"], skipped=words["peer_time"] == 0)
    return Beside("The model's controls · median times", attributions=times)
