"""Does something other than reading give the label away?"""

import re

import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.fact_names import names_age, names_grade
from dyslexcore.dataset.facts import fact_table, is_numeric
from dyslexcore.dataset.schema import TRIAL_KEY
from dyslexcore.messages import Note
from dyslexcore.quality.categories import categorical_facts, category_auc, chance_of_association

# Test scores are meant to predict the label, so of the numbers only these are suspect.
BACKGROUND = re.compile(r"(?<![a-z])(age|grade|sex|gender|school|native)(?![a-z])", re.IGNORECASE)
FEWEST_IN_GROUP = 5
LEAST_AUC, LEVEL = 0.6, 0.05
TEXTS_READ = Note("Which texts a subject read", kind="texts_read")


def confound_warnings(dataset: Dataset) -> list[Note]:
    """A warning about a fact names it in the field `fact`."""
    people = dataset.subjects.dropna(subset="label").set_index("subject")
    labels = people["label"].astype(int)
    if not _has_both_groups(labels):
        return []
    trials = dataset.words[TRIAL_KEY].drop_duplicates()
    read = trials.groupby(["subject", "trial"]).size().unstack(fill_value=0).loc[labels.index]
    number = Note("The number of trials", kind="number_of_trials")
    aucs = {number: _auc_of_numbers(read.sum(axis=1), labels)}
    categories, facts = categorical_facts(dataset), fact_table(dataset, dataset.facts)
    for name in dataset.facts:
        values = facts.loc[people.index, name].dropna()
        fact = Note("The fact '{fact}'", kind="fact", fact=name)
        is_background = BACKGROUND.search(name) or names_grade(name) or names_age(name)
        if is_background and is_numeric(values):
            aucs[fact] = _auc_of_numbers(values, labels)
        elif name in categories:
            aucs[fact] = _auc_of_categories(values, labels[values.index])
    if len(read.drop_duplicates()) > 1:
        folds = StratifiedKFold(FEWEST_IN_GROUP, shuffle=True, random_state=0)
        model = LogisticRegression(class_weight="balanced", max_iter=1000)
        margins = cross_val_predict(
            model, read.to_numpy(), labels, cv=folds, method="decision_function"
        )
        aucs[TEXTS_READ] = _auc_of_numbers(pd.Series(margins, labels.index), labels, is_fitted=True)
    return [
        Note(
            "{suspect} alone predicts the label (AUC {auc:.2f}). A model may be picking up that "
            "difference between the groups, not dyslexia.",
            kind="confound",
            warning=True,
            suspect=suspect,
            auc=auc,
            **suspect.fields,
        )
        for suspect, auc in aucs.items()
        if auc
    ]


def _has_both_groups(labels: pd.Series) -> bool:
    return min(labels.sum(), (1 - labels).sum()) >= FEWEST_IN_GROUP


def _auc_of_numbers(values: pd.Series, labels: pd.Series, is_fitted: bool = False) -> float | None:
    """None unless it is large, and beyond chance."""
    labels = labels[values.index]
    if not _has_both_groups(labels) or values.nunique() < 2:
        return None
    dyslexia, control = values[labels == 1], values[labels == 0]
    test = stats.mannwhitneyu(dyslexia, control)
    auc = test.statistic / len(dyslexia) / len(control)
    # A fitted score below chance predicts nothing; a fact may point either way.
    auc = auc if is_fitted else max(auc, 1 - auc)
    return auc if auc >= LEAST_AUC and test.pvalue < LEVEL else None


def _auc_of_categories(values: pd.Series, labels: pd.Series) -> float | None:
    if values.nunique() == 2:
        return _auc_of_numbers((values == values.iloc[0]).astype(int), labels)
    if not _has_both_groups(labels) or (auc := category_auc(values, labels)) < LEAST_AUC:
        return None
    return auc if chance_of_association(values, labels) < LEVEL else None
