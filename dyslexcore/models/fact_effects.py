"""Code the subjects' facts as numbers, and fit their effects among the training controls."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dyslexcore.dataset.facts import as_numbers, is_numeric
from dyslexcore.dataset.schema import six_digit_key, value_key
from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.sequences import Sequences

# As if one more control had shown no effect, so that a rare school cannot get an extreme norm.
SHRINKAGE = 1.0


def facts_of(inputs: Sequences, chosen: np.ndarray) -> pd.DataFrame:
    """Return the subject's facts for each chosen sequence."""
    subjects = inputs.keys["subject"].iloc[chosen]
    return pd.DataFrame(index=subjects) if inputs.facts is None else inputs.facts.loc[subjects]


def fit_coding(facts: pd.DataFrame, reference: pd.DataFrame) -> Arrays:
    """Fit how to code typed facts as numbers. Zero is the mean of `reference`, or unknown.

    A positive number counts by its logarithm, since a year matters more early on.
    """
    coding: Arrays = {}
    for at, name in enumerate(facts):
        if is_numeric(facts[name]):
            floor = facts[name].min() / 2 if (facts[name].dropna() > 0).all() else np.nan
            centre, spread = (
                _log_if_positive(reference[name], floor).mean(),
                _log_if_positive(facts[name], floor).std(),
            )
            coding[f"line-{at}"] = np.array([floor, centre, 1 / spread if spread > 0 else 0], float)
        else:
            shares = pd.Series(_keys(reference[name].dropna())).value_counts(normalize=True)
            # In the order of the subjects, so that what a value is called changes nothing.
            levels = pd.unique(_keys(facts[name].dropna()))
            coding[f"categories-{at}"] = levels
            coding[f"shares-{at}"] = shares.reindex(levels, fill_value=0).to_numpy(float)
    return coding


def coded(coding: Arrays, facts: pd.DataFrame) -> np.ndarray:
    """Return the facts as [row, column of numbers], each of the type that it was fitted with."""
    columns = [np.empty((len(facts), 0))]
    for at, name in enumerate(facts):
        if f"line-{at}" in coding:
            floor, centre, scale = coding[f"line-{at}"]
            numbers = (_log_if_positive(facts[name], floor).to_numpy()[:, None] - centre) * scale
            columns.append(np.nan_to_num(numbers, posinf=0, neginf=0))
        else:
            matches = _matches(coding, at, facts[name])
            columns.append((matches - coding[f"shares-{at}"]) * matches.any(axis=1, keepdims=True))
    return np.hstack(columns)


def fit_effects(facts: pd.DataFrame, outcomes: np.ndarray, is_control: np.ndarray) -> Arrays:
    """Fit a ridge regression of each outcome on the facts, among the controls.

    All three arguments have a row for each training subject. An outcome may be NaN.
    """
    coding = fit_coding(facts, facts[is_control])
    design, effects = coded(coding, facts[is_control]), []
    for outcome in outcomes[is_control].T:
        known = ~np.isnan(outcome)
        centred = design[known] - design[known].sum(axis=0) / max(known.sum(), 1)
        ridge = centred.T @ centred + SHRINKAGE * np.eye(design.shape[1])
        effects.append(np.linalg.solve(ridge, centred.T @ outcome[known]))
    return coding | {"effects": np.reshape(effects, (outcomes.shape[1], design.shape[1])).T}


def effects_of(fitted: Arrays, facts: pd.DataFrame) -> np.ndarray:
    """Return how far controls with these facts are from the average one, as [row, outcome]."""
    return coded(fitted, facts) @ fitted["effects"]


def training_subjects(
    inputs: Sequences, train: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each subject's first sequence, each sequence's subject, and who is a control."""
    _, firsts, owners = np.unique(inputs.subjects[train], return_index=True, return_inverse=True)
    is_control = inputs.labels[train[firsts]] == 0
    # In a regression without labels, everyone counts as a control.
    return train[firsts], owners, is_control | ~is_control.any()


def _log_if_positive(values: pd.Series, floor: float) -> pd.Series:
    """Return the numbers, or their logarithms if the fact has a `floor` that is not NaN."""
    numbers = as_numbers(values)
    return numbers if np.isnan(floor) else np.log(numbers.clip(lower=floor))


def _matches(coding: Arrays, at: int, values: pd.Series) -> np.ndarray:
    """Return whether each value is each category, as [row, category].

    Older models hold `levels`, which are hashes of another spelling and cannot be converted.
    """
    if f"levels-{at}" in coding:
        return _keys(values, six_digit_key)[:, None] == coding[f"levels-{at}"]
    return _keys(values)[:, None] == coding[f"categories-{at}"]


def _keys(values: pd.Series, key: Callable[[object], str] = value_key) -> np.ndarray:
    """Return a hash for each category, since weights hold only numbers."""
    codes, distinct = values.factorize()
    spellings = np.array([*map(key, distinct), ""], object)
    return pd.util.hash_array(spellings).view("int64")[codes]
