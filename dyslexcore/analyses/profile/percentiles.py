"""One subject's reading as percentiles among the controls who have the same facts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dyslexcore.analyses.profile.reading_habits import SKIPPING, Habits
from dyslexcore.analyses.profile.single_case import LEAST_FREEDOM, is_comparable, standing
from dyslexcore.dataset.facts import is_numeric, typed
from dyslexcore.dataset.schema import MEASURES
from dyslexcore.messages import Note
from dyslexcore.models.fact_effects import coded, fit_coding

USUAL_RANGE = (5, 95)
FEW_CONTROLS = 10
COLUMNS = ["measure", "title", "value", "expected", "percentile", "low", "high", "controls"]

# There and back again: the method needs roughly normal values.
Scale = tuple[Callable, Callable]
PLAIN: Scale = (lambda values: values, lambda value: value)
LOGARITHM: Scale = (np.log, np.exp)
ROOT: Scale = (np.sqrt, lambda root: max(root, 0) ** 2)
ANGLE: Scale = (
    lambda shares: np.arcsin(np.sqrt(shares)),
    lambda angle: np.sin(np.clip(angle, 0, np.pi / 2)) ** 2,
)


@dataclass(frozen=True, eq=False)
class Profile:
    """`facts` has the subject's value of each fact that was allowed for.

    `peers` says who they were compared with, `count` how many those are, and `alike` how many of
    them have exactly those facts.
    """

    subject: str
    table: pd.DataFrame
    facts: dict[str, object]
    peers: str
    count: int
    alike: int
    notes: tuple[Note, ...]
    textless: bool = False


def profile(habits: Habits, facts: Sequence[str], subject: str) -> Profile:
    """The subject needs no label, and is never among their own controls."""
    is_control = habits.subjects["label"].eq(0).fillna(False).astype(bool)
    peers = "controls" if is_control.any() else "other subjects"
    has_read = habits.values.notna().any(axis=1)
    people = pd.DataFrame(
        {name: typed(habits.subjects[name]) for name in facts}, habits.subjects.index
    )
    others = people[(is_control | (not is_control.any())) & has_read]
    others, own = others.drop(index=subject, errors="ignore"), people.loc[[subject]]
    used, notes = _usable_facts(own, others, facts, peers)
    others = others.dropna(subset=used)
    own_row, other_rows = _predictors(own, others, used)

    rows = []
    for name, title in habits.titles.items():
        value, values = habits.values.at[subject, name], habits.values.loc[others.index, name]
        known = values.notna().to_numpy()
        there, back = _scale(name, pd.Series([value, *values]).dropna())
        found = standing(there(value), own_row, there(values.to_numpy()[known]), other_rows[known])
        rows.append((name, title, value, back(found.expected), *found[1:], known.sum()))
    return Profile(
        subject,
        pd.DataFrame(rows, columns=COLUMNS),
        {name: own[name].iloc[0] for name in used},
        peers,
        len(others),
        int((others[used] == own[used].iloc[0]).all(axis=1).sum()),
        (*notes, *_count_notes(len(others), peers)),
        habits.textless,
    )


def is_unusual(table: pd.DataFrame) -> pd.Series:
    return (table["percentile"] < USUAL_RANGE[0]) | (table["percentile"] > USUAL_RANGE[1])


def _usable_facts(
    own: pd.DataFrame, others: pd.DataFrame, facts: Sequence[str], peers: str
) -> tuple[list[str], list[Note]]:
    used: list[str] = []
    notes = []
    for name in facts:
        value, known = own[name].iloc[0], others.dropna(subset=[*used, name])
        if pd.isna(value):
            kind, text = "profile_fact_lacking", "Their {fact} is unknown, and is not allowed for."
        elif known.empty or not is_comparable(*_predictors(own, known, [*used, name])):
            kind = "profile_fact_unusable"
            text = "Too few {peers} are comparable in {fact}, so it is not allowed for."
        else:
            used.append(name)
            if not is_numeric(known[name]) or known[name].min() <= value <= known[name].max():
                continue
            kind = "profile_fact_beyond"
            text = "Their {fact} is outside the range of the {peers}, so the norms are extended."
        notes.append(Note(text, kind=kind, warning=True, fact=name, peers=peers))
    return used, notes


def _count_notes(count: int, peers: str) -> list[Note]:
    if not LEAST_FREEDOM < count < FEW_CONTROLS:
        return []
    text = "With only {count} {peers}, these percentiles are rough."
    return [Note(text, kind="profile_few_controls", warning=True, count=count, peers=peers)]


def _predictors(
    own: pd.DataFrame, others: pd.DataFrame, facts: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Facts count as they do in the models."""
    everyone = pd.concat([own[facts], others[facts]])
    rows = coded(fit_coding(everyone, others[facts]), everyone)
    return rows[0], rows[1:]


def _scale(name: str, values: pd.Series) -> Scale:
    unit = MEASURES[name].unit if name in MEASURES else ""
    if (name == SKIPPING or unit == "0 or 1") and values.between(0, 1).all():
        return ANGLE
    if name in ("regressions_in", "regressions_out") and (values >= 0).all():
        return ROOT
    return LOGARITHM if unit in ("ms", "count") and (values > 0).all() else PLAIN
