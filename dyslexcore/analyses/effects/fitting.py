"""How the groups differ: a mixed model of a measure on group, word properties and facts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

from dyslexcore.analyses.effects.inputs import (
    EVENTS,
    Observations,
    measure_choices,
    observations,
    property_title,
)
from dyslexcore.analyses.effects.mixed_model import Design, Fit, fit_mixed
from dyslexcore.analyses.effects.wording import (
    Effects,
    headline,
    methods_sentence,
    readable,
)
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import GROUP_NAMES
from dyslexcore.errors import InputError
from dyslexcore.execution.workers import run_apart
from dyslexcore.messages import Note, Option

__all__ = ["Effects", "fit_effects", "headline", "methods_sentence", "readable"]

CURVE_COLUMNS = ["property", "value", "group", "expected", "low", "high", "observed"]
BINS = 10
FEWEST_FREEDOM = 3
# A logit's normal spread flattens the mean chance by about this much for each unit of variance.
FLATTENING = (16 * np.sqrt(3) / (15 * np.pi)) ** 2


@dataclass(frozen=True, eq=False)
class _Model:
    """The fixed effects are each column of `between` times each of `within`; both start with 1."""

    between: pd.DataFrame
    within: pd.DataFrame
    coefficients: np.ndarray
    covariance: np.ndarray
    spread: float | None  # the random effects' variance, in a logistic model

    @property
    def freedom(self) -> int:
        return len(self.between) - self.between.shape[1]

    def natural(self, linear: np.ndarray) -> np.ndarray:
        """A geometric mean in ms, or a mean chance in percent."""
        if self.spread is None:
            return np.exp(linear)
        return 100 * expit(linear / np.sqrt(1 + FLATTENING * self.spread))

    def expected(self, label: int, within: np.ndarray) -> dict[str, np.ndarray]:
        """For a group, at the average of the facts."""
        rows = np.kron(within, np.r_[1, label - 0.5, np.zeros(self.between.shape[1] - 2)])
        linear = rows @ self.coefficients
        error = np.sqrt(((rows @ self.covariance) * rows).sum(axis=1))
        margin = stats.t.ppf(0.975, self.freedom) * error
        ends = {"expected": linear, "low": linear - margin, "high": linear + margin}
        return {name: self.natural(values) for name, values in ends.items()}


def fit_effects(
    dataset: Dataset,
    measure: str | None = None,
    by: str | Sequence[str] | None = None,
    adjust: str | Sequence[str] | None = (),
) -> Effects:
    seen = observations(dataset, measure, by, adjust)
    rows, notes = seen.rows, list(seen.notes)
    has_items = not dataset.textless and bool(rows["item"].duplicated().any())
    model, fit = _fitted(seen, has_items)
    if not fit.converged:
        text = "The model did not converge, so its estimates are doubtful. Try fewer terms."
        notes.append(Note(text, kind="not_converged", warning=True))
    average = np.eye(1, model.within.shape[1])
    return Effects(
        table=_table(seen, model),
        curves=_curves(seen, model),
        measure=seen.measure,
        notes=tuple(notes),
        title=measure_choices(dataset)[seen.measure],
        binary=seen.measure in EVENTS,
        means=pd.DataFrame(
            {"group": group}
            | {name: values[0] for name, values in model.expected(label, average).items()}
            for label, group in GROUP_NAMES.items()
        ),
        steps={name: seen.steps[name] for name in seen.properties},
        adjusted=seen.adjusted,
        subjects=len(model.between),
        items=rows["item"].nunique() if has_items else 0,
        observations=len(rows),
        simulated=dataset.simulated,
    )


def _fitted(seen: Observations, has_items: bool) -> tuple[_Model, Fit]:
    rows, binary = seen.rows, seen.measure in EVENTS
    subjects, firsts = pd.factorize(rows["subject"])[0], ~rows["subject"].duplicated()
    between = _centred(seen.facts[firsts])
    between.insert(1, "group", rows.loc[firsts, "label"].astype(float) - 0.5, allow_duplicates=True)
    within = _centred(seen.properties)
    # The optimiser needs columns of like size.
    (people, people_sizes), (words, word_sizes) = _scaled(between), _scaled(within)
    fixed = (words[:, :, None] * people[subjects][:, None, :]).reshape(len(rows), -1)
    _require_estimable(people, fixed, rows["item"].nunique() - words.shape[1])
    outcome = rows["outcome"].to_numpy(float)
    items = rows["item"].to_numpy() if has_items else None
    design = Design(
        outcome if binary else np.log(outcome), fixed, subjects, items, words[:, 1:], binary
    )
    fit, sizes = run_apart(fit_mixed, design), np.kron(word_sizes, people_sizes)
    if not (np.isfinite(fit.coefficients).all() and (np.diag(fit.covariance) > 0).all()):
        raise InputError("No mixed model could be fitted to these data.", kind="not_fitted")
    # Maximum likelihood divides the subjects' variance by their number, not by its freedom.
    correction = len(people) / (len(people) - people.shape[1])
    covariance = correction * fit.covariance / np.outer(sizes, sizes)
    spread = fit.variances.sum() if binary else None
    return _Model(between, within, fit.coefficients / sizes, covariance, spread), fit


def _centred(columns: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([pd.Series(1.0, columns.index, name=""), columns - columns.mean()], axis=1)


def _scaled(columns: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    values = columns.to_numpy(float)
    sizes = np.sqrt((values**2).mean(axis=0))
    sizes[sizes < 1e-12] = 1
    return values / sizes, sizes


def _require_estimable(people: np.ndarray, fixed: np.ndarray, item_freedom: int) -> None:
    def is_redundant(columns: np.ndarray) -> bool:
        return np.linalg.eigvalsh(columns.T @ columns / len(columns))[0] < 1e-8

    if len(people) - people.shape[1] < FEWEST_FREEDOM or is_redundant(people):
        raise InputError(
            "These facts cannot be told apart from the group or from each other, or have too many "
            "values for {count} subjects. Name fewer with {adjust}.",
            kind="facts_redundant",
            count=len(people),
            adjust=Option("adjust"),
        )
    if is_redundant(fixed) or (fixed.shape[1] > people.shape[1] and item_freedom < FEWEST_FREEDOM):
        raise InputError(
            "These word properties cannot be told apart: one does not vary or follows from the "
            "others, or there are too few words. Name fewer with {by}.",
            kind="properties_redundant",
            by=Option("by"),
        )


def _table(seen: Observations, model: _Model) -> pd.DataFrame:
    pairs = [(person, word) for word in model.within for person in model.between]
    estimate, error = model.coefficients, np.sqrt(np.diag(model.covariance))
    of_items = min(model.freedom, seen.rows["item"].nunique() - model.within.shape[1])
    freedom = [of_items if word and not person else model.freedom for person, word in pairs]
    margin = stats.t.ppf(0.975, freedom) * error
    table = pd.DataFrame(
        {
            "term": [":".join(filter(None, pair)) or "intercept" for pair in pairs],
            "estimate": estimate,
            "low": estimate - margin,
            "high": estimate + margin,
            "p": 2 * stats.t.sf(abs(estimate / error), freedom),
            "se": error,
            "df": freedom,
        }
    )
    for name, column in (("size", "estimate"), ("size_low", "low"), ("size_high", "high")):
        values = table[column].to_numpy()
        steps = model.natural(estimate[0] + values / 2) - model.natural(estimate[0] - values / 2)
        table[name] = np.r_[model.natural(values[:1]), steps[1:]]
    table["unit"] = "ms" if model.spread is None else "percentage points"
    table["title"] = [_title(person, word, seen.steps) for person, word in pairs]
    # Main effects, then interactions; the facts' come last.
    order = sorted(
        range(len(pairs)), key=lambda at: (pairs[at][0] not in ("", "group"), all(pairs[at]))
    )
    return table.iloc[order].reset_index(drop=True)


def _title(person: str, word: str, steps: dict[str, str]) -> str:
    who = "Dyslexia" if person == "group" else person
    if not word:
        return {"": "Intercept", "group": "Dyslexia against control"}.get(person, person)
    what = property_title(word)
    if who:
        return f"{who} × {what}"
    return f"{what if what == word else what.capitalize()} ({steps[word]})"


def _curves(seen: Observations, model: _Model) -> pd.DataFrame:
    """Long words are also rare, so each bin is predicted with the properties that its words have.

    Only then can the model be held against what was observed.
    """
    rows, parts = seen.rows, []
    outcome = rows["outcome"] if model.spread is not None else np.log(rows["outcome"])
    for name, values in seen.properties.items():
        bins = (
            values if values.nunique() <= BINS else pd.qcut(values, BINS, False, False, 9, "drop")
        )
        within, centres = model.within.groupby(bins).mean(), values.groupby(bins).mean()
        for label, group in GROUP_NAMES.items():
            own = outcome[rows["label"] == label]
            means = own.groupby([bins, rows["subject"]]).mean().groupby(level=0).mean()
            observed = np.exp(means) if model.spread is None else 100 * means
            columns = {"property": name, "value": centres, "group": group, "observed": observed}
            expected = model.expected(label, within.to_numpy(float))
            parts.append(pd.DataFrame(columns | expected, centres.index))
    curves = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return curves.reindex(columns=CURVE_COLUMNS)
