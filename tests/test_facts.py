"""A fact's name, its type, and the fact that a run adjusts for by itself."""

import numpy as np
import pandas as pd
import pytest

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.facts import usual_adjustment

LABELS = [0] * 6 + [1] * 6
GRADES = np.array([2.0, 3, 4] * 4)


def people(facts: dict, labels: list = LABELS) -> Dataset:
    ids = [f"child{number}" for number in range(len(labels))]
    subjects = pd.DataFrame({"subject": ids, "label": pd.array(labels, "Int64")} | facts)
    return Dataset(words=pd.DataFrame(), subjects=subjects, units={})


@pytest.mark.parametrize(
    "name",
    ["Grade", "grade_level", "GradeLevel", "school_year", "Schuljahr", "Ročník", "年级"],
)
def test_grade_comes_before_age(name):
    assert usual_adjustment(people({"age": GRADES + 6, name: GRADES})) == (name,)


@pytest.mark.parametrize(
    ("name", "per_year"),
    [
        *((name, 1) for name in ("Age (years)", "age_at_test", "Alter", "Âge", "возраст", "年龄")),
        *((name, 12) for name in ("age_months", "AgeInMonths", "Alter (Monate)", "age")),
    ],
)
def test_age_counts_for_children_only(name, per_year):
    assert usual_adjustment(people({name: (GRADES + 6) * per_year})) == (name,)
    assert usual_adjustment(people({name: (GRADES + 20) * per_year})) == ()


@pytest.mark.parametrize(
    "name",
    [
        *("reading_age", "reading grade", "age_of_diagnosis", "maths grade", "test_grade"),
        *("grade_equivalent", "mental age", "average", "class"),
    ],
)
def test_an_outcome_is_never_adjusted_for(name):
    assert usual_adjustment(people({name: GRADES})) == ()


@pytest.mark.parametrize(
    "grades",
    [
        [3] * 12,
        [3] * 6 + [4] * 6,
        [1, 2] * 3 + [4, 5] * 3,
        [2, 3, 4] * 2 + [np.nan] * 6,
        [np.nan] * 6 + [2, 3, 4] * 2,
        [2, 3, np.nan, np.nan, np.nan, np.nan] * 2,
        [2023, 2024] * 6,
        ["A", "B+", "C"] * 4,
    ],
)
def test_a_useless_grade_gives_way_to_age(grades):
    assert usual_adjustment(people({"grade": grades})) == ()
    assert usual_adjustment(people({"grade": grades, "age": GRADES + 6})) == ("age",)


def test_grades_may_be_text_and_subjects_unlabelled():
    assert usual_adjustment(people({"grade": ["K", "1st", "2nd"] * 4})) == ("grade",)
    assert usual_adjustment(people({"grade": GRADES}, [None] * 12)) == ("grade",)
