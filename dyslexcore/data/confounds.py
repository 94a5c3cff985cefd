"""Does something other than reading give the label away?"""

import re

import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.schema import TRIAL_KEY
from dyslexcore.messages import Note

# Test scores are meant to predict the label, so only these facts are suspect.
BACKGROUND = re.compile(r"(?<![a-z])(age|grade|sex|gender|school|native)(?![a-z])", re.IGNORECASE)
FEWEST_IN_GROUP = 5
LEAST_AUC, LEVEL = 0.6, 0.05
TEXTS_READ = Note("Which texts a subject read", kind="texts_read")


def confound_warnings(dataset: Dataset) -> list[Note]:
    people = dataset.subjects.dropna(subset="label").set_index("subject")
    labels = people["label"].astype(int)
    if min(labels.sum(), (1 - labels).sum()) < FEWEST_IN_GROUP:
        return []
    trials = dataset.words[TRIAL_KEY].drop_duplicates()
    read = trials.groupby(["subject", "trial"]).size().unstack(fill_value=0).loc[labels.index]
    suspects = {Note("The number of trials", kind="number_of_trials"): read.sum(axis=1)}
    for name in filter(BACKGROUND.search, dataset.facts):
        values, fact = people[name].dropna(), Note("The fact '{fact}'", kind="fact", fact=name)
        if values.dtype.kind in "fi":
            suspects[fact] = values
        elif values.nunique() == 2:
            suspects[fact] = (values == values.iloc[0]).astype(int)
    if len(read.drop_duplicates()) > 1:
        folds = StratifiedKFold(FEWEST_IN_GROUP, shuffle=True, random_state=0)
        model = LogisticRegression(class_weight="balanced", max_iter=1000)
        margins = cross_val_predict(
            model, read.to_numpy(), labels, cv=folds, method="decision_function"
        )
        suspects[TEXTS_READ] = pd.Series(margins, labels.index)
    warnings = []
    for suspect, values in suspects.items():
        dyslexia, control = (values[labels.loc[values.index] == label] for label in (1, 0))
        if min(len(dyslexia), len(control)) < FEWEST_IN_GROUP or values.nunique() < 2:
            continue
        test = stats.mannwhitneyu(dyslexia, control)
        auc = test.statistic / len(dyslexia) / len(control)
        # A fitted score below chance predicts nothing; a fact may point either way.
        auc = auc if suspect is TEXTS_READ else max(auc, 1 - auc)
        if auc >= LEAST_AUC and test.pvalue < LEVEL:
            warnings.append(
                Note(
                    "{suspect} alone predicts the label (AUC {auc:.2f}). A model may be picking "
                    "up that difference between the groups, not dyslexia.",
                    kind="confound",
                    warning=True,
                    suspect=suspect,
                    auc=auc,
                )
            )
    return warnings
