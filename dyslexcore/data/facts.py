"""The facts about subjects that their reading is judged by, such as grade or age."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.fact_names import names_age, names_grade, units_per_year
from dyslexcore.data.schema import value_key
from dyslexcore.errors import InputError, require_choice
from dyslexcore.messages import Note, Option, listing

ADULT_AGE = 18
# Ages without a unit are months from this median on: no study's readers are that many years old.
MONTHS_FROM = 85
LAST_GRADE = 14
LETTER_MARK = r"(?i)[a-f][+-]?"
LEAST_OVERLAP = 0.25  # the share of those with dyslexia whose fact is within the controls'


def usual_adjustment(dataset: Dataset) -> tuple[str, ...]:
    """The fact that reading is judged by unless the user chooses: grade, or else children's age.

    It is empty where no such fact lets the subjects be compared with controls.
    """
    people = dataset.subjects
    grades = [name for name in dataset.facts if _is_school_grade(name, people[name])]
    ages = [name for name in dataset.facts if _is_age_of_children(name, people[name])]
    for name in (*grades, *ages):
        if _has_comparable_controls(people[name], people["label"]):
            return (name,)
    return ()


def suggested(dataset: Dataset) -> list[str]:
    return list(usual_adjustment(dataset))


def _is_school_grade(name: str, values: pd.Series) -> bool:
    """A column of that name may also hold marks, or calendar years."""
    if not names_grade(name):
        return False
    texts = values.dropna().astype("str").str.strip()
    numbers = as_numbers(texts.str.extract(r"(\d+)", expand=False))
    is_other = numbers.gt(LAST_GRADE) | texts.str.fullmatch(LETTER_MARK)
    return bool(is_other.mean() < 0.5)


def _is_age_of_children(name: str, values: pd.Series) -> bool:
    if not (names_age(name) and is_numeric(values) and values.count()):
        return False
    typical = values.median()
    per_year = units_per_year(name) or (12 if typical >= MONTHS_FROM else 1)
    return bool(typical / per_year < ADULT_AGE)


def _has_comparable_controls(values: pd.Series, labels: pd.Series) -> bool:
    """Whether most subjects have the fact, the controls differ in it, and the groups overlap."""
    controls, cases = values[labels.isin([0])], values[labels.isin([1])]
    if controls.empty:  # as in a regression without labels, where everyone sets the norms
        controls = values
    if any(group.isna().mean() >= 0.5 for group in (controls, cases)) or controls.nunique() < 2:
        return False
    return cases.empty or bool(_is_among(cases.dropna(), controls.dropna()).mean() >= LEAST_OVERLAP)


def _is_among(values: pd.Series, controls: pd.Series) -> pd.Series:
    if is_numeric(values):
        return values.between(controls.min(), controls.max())
    return values.isin(controls)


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
        is_like = _is_among(values, controls)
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
