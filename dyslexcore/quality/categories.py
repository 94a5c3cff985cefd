"""Facts that sort subjects into batches, sites or the like, and what goes with them."""

import re

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.fact_names import mentions_setting
from dyslexcore.dataset.facts import fact_table, is_numeric

# These are meant to go with the label.
OUTCOME = re.compile(
    r"diagnos|dyslex|(?<![a-z])(group|label|risk|status|severity|score|test)(?![a-z])",
    re.IGNORECASE,
)
SHUFFLES = 1999


def categorical_facts(dataset: Dataset) -> dict[str, pd.Series]:
    """Each is indexed by the subjects who have a value."""
    people = fact_table(dataset, dataset.facts)
    return {
        name: people[name].dropna()
        for name in dataset.facts
        if people[name].nunique() > 1
        and not is_numeric(people[name])
        and (mentions_setting(name) or not OUTCOME.search(name))
    }


def chance_of_association(values: pd.Series, marked: pd.Series) -> float:
    """The p of a chi-square, from shuffles, since a category may hold only a subject or two."""
    codes, marks = values.factorize(sort=True)[0], marked[values.index].to_numpy(float)
    sizes, rng = np.bincount(codes), np.random.default_rng(0)
    orders = [marks, *(rng.permutation(marks) for _ in range(SHUFFLES))]
    squares = np.array([(np.bincount(codes, order) ** 2 / sizes).sum() for order in orders])
    return float((squares >= squares[0] - 1e-9).mean())


def category_auc(values: pd.Series, labels: pd.Series) -> float:
    """Each pair of subjects is ranked without their own labels, or many values would give 1."""
    cases, sizes = (labels.groupby(values).agg(how).to_numpy(float) for how in ("sum", "size"))
    controls, overall = sizes - cases, cases.sum() / sizes.sum()
    # The share with dyslexia among the others of a category, and one average subject.
    of_case, of_control = (cases - 1 + overall) / sizes, (cases + overall) / sizes
    wins = (np.sign(np.subtract.outer(of_case, of_control).round(9)) + 1) / 2
    np.fill_diagonal(wins, 0.5)
    return float(cases @ wins @ controls / cases.sum() / controls.sum())
