"""The facts about subjects that their reading is judged by, such as grade or age."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.schema import value_key
from dyslexcore.errors import InputError, require_choice
from dyslexcore.messages import Note, Option, listing

# In the order of preference: a grade says more about reading than an age does.
# "Class" is not among them, since it often holds the diagnosis.
USUAL_NAMES = (
    r"grade|school ?year|klassenstufe|schuljahr|ročník|年级",
    r"age|alter|âge|edad|alder|věk|возраст|年龄",
)


def suggested(dataset: Dataset) -> list[str]:
    """Grade, or else age, where the subjects differ in it."""
    for names in USUAL_NAMES:
        for fact in varying(dataset):
            if re.search(rf"(?i)(?<![^\W_])({names})(?![^\W_])", fact.replace("_", " ")):
                return [fact]
    return []


def varying(dataset: Dataset) -> list[str]:
    return [fact for fact in dataset.facts if dataset.subjects[fact].nunique() > 1]


def dividing(dataset: Dataset) -> list[str]:
    """Those that are not the same for all subjects, nor for all but one."""
    counts = {fact: dataset.subjects[fact].value_counts() for fact in varying(dataset)}
    return [fact for fact, own in counts.items() if own.sum() - own.max() > 1]


def choose_facts(dataset: Dataset, request: str | Sequence[str] | None) -> tuple[str, ...]:
    """From a list, or names with commas. They come in the dataset's order."""
    if isinstance(request, str):
        request = [request] if request in dataset.facts else request.split(",")
    spellings = {fact.casefold(): fact for fact in dataset.facts}
    asked = [name.strip() for name in request or () if name.strip()]
    asked = [
        name if name in dataset.facts else spellings.get(name.casefold(), name) for name in asked
    ]
    if asked and not dataset.facts:
        raise InputError(
            "'{dataset}' has no facts about its subjects. Import them with {subjects}.",
            kind="no_facts",
            dataset=dataset.name,
            subjects=Option("subjects"),
        )
    for name in asked:
        require_choice("fact", name, dataset.facts)
        if name not in varying(dataset):
            raise InputError(
                "'{fact}' is the same for all subjects, so {adjust} cannot use it.",
                kind="constant_fact",
                fact=name,
                adjust=Option("adjust"),
            )
    return tuple(fact for fact in dataset.facts if fact in asked)


def fact_table(dataset: Dataset, names: Sequence[str]) -> pd.DataFrame:
    """Indexed by subject."""
    return dataset.subjects.set_index("subject")[list(names)]


def is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in "fiu"


def as_numbers(values: pd.Series) -> pd.Series:
    return pd.to_numeric(values, errors="coerce").astype(float)


def fact_ranges(facts: pd.DataFrame) -> dict[str, dict[str, Any]]:
    return {
        name: {"low": float(values.min()), "high": float(values.max())}
        if is_numeric(values)
        else {"values": sorted(set(values.dropna().map(value_key)))}
        for name, values in facts.items()
    }


def outside_range(name: str, value: object, known: dict[str, Any]) -> Note | None:
    """For a new subject. `known` is that fact's entry of `fact_ranges`."""
    number = as_numbers(pd.Series([value]))[0]
    if pd.isna(value if "values" in known else number):
        text = "Their {fact} is not known, so they count as an average control in it."
        return Note(text, kind="fact_lacking", fact=name)
    if "values" in known:
        is_within, seen = value_key(value) in known["values"], listing(known["values"])
    else:
        is_within, seen = (
            known["low"] <= number <= known["high"],
            "{low:g} to {high:g}".format(**known),
        )
    text = "Their {fact} is {value}, outside the training data ({seen})."
    fields = {"fact": name, "value": value_key(value), "seen": seen}
    return None if is_within else Note(text, kind="fact_outside_range", warning=False, **fields)


def fact_notes(facts: pd.DataFrame, labels: pd.Series) -> list[Note]:
    """Whom the facts cannot place among comparable controls. Both are indexed by subject."""
    notes = []
    for name, values in facts.items():
        controls = values[labels.eq(0).fillna(False).reindex(values.index)].dropna()
        if is_numeric(values):
            is_like = values.between(controls.min(), controls.max())
        else:
            is_like = values.isin(controls)
        lacking, beyond = values.index[values.isna()], values.index[values.notna() & ~is_like]
        found = {
            "fact_lacking": ("have no {fact}, and count as average controls in it", lacking),
            "fact_beyond_controls": (
                "have a {fact} that no control has, so their norms are estimated from others",
                beyond[: len(beyond) * bool(len(controls))],
            ),
        }
        notes += [
            Note(
                "{count} of {total} subjects " + text + ": {subjects}.",
                kind=kind,
                warning=True,
                count=len(subjects),
                total=len(values),
                fact=name,
                subjects=list(subjects),
            )
            for kind, (text, subjects) in found.items()
            if len(subjects)
        ]
    return notes
