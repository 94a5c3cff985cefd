"""From folds to out-of-fold scores, for any model."""

from typing import NamedTuple

import pandas as pd

from dyslexcore.evaluation.results import FoldModels, with_flags
from dyslexcore.evaluation.thresholds import with_thresholds
from dyslexcore.execution.work import Work
from dyslexcore.models.fitted import THRESHOLD, THRESHOLDS
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Method, of_subjects
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings

SUBJECT_COLUMNS = ["subject", "repeat", "fold", "label", "score"]
SENTENCE_COLUMNS = ["subject", "trial", "sentence", "repeat", "fold", "label", "score", "reading"]


class CrossValidation(NamedTuple):
    predictions: pd.DataFrame
    subjects: pd.DataFrame
    search: pd.DataFrame
    models: FoldModels


def cross_validate(
    method: Method, run: RunSettings, inputs: Sequences, folds: list[Fold], work: Work
) -> CrossValidation:
    """Fit a model for each fold, and score the sentences and subjects that the fold tests."""
    tested, search = method.fit_folds(run, inputs, folds, work)
    if run.sensitivity or run.specificity:
        tested = with_thresholds(method, run, folds, tested, work)
    sentence_rows, subject_rows, models = [], [], {}
    for fold, (model, scores) in zip(folds, tested, strict=True):
        models[fold.number] = model
        target = {} if inputs.targets is None else {"target": inputs.targets[fold.test]}
        rows = inputs.keys.iloc[fold.test].assign(
            repeat=fold.repeat,
            fold=fold.number,
            label=pd.array(inputs.labels[fold.test], "int64" if run.task.has_groups else "Int8"),
            score=scores.sentences,
            **target,
        )
        subjects = rows.drop_duplicates("subject").assign(
            score=of_subjects(scores, inputs, fold.test)
        )
        sentence_cut, subject_cut = model.weights.get(THRESHOLDS, [THRESHOLD, THRESHOLD])
        sentence_rows.append(with_flags(rows[[*SENTENCE_COLUMNS, *target]], sentence_cut))
        subject_rows.append(with_flags(subjects[[*SUBJECT_COLUMNS, *target]], subject_cut))
    predictions = pd.concat(sentence_rows).sort_index(kind="stable", ignore_index=True)
    subjects = pd.concat(subject_rows).sort_index(kind="stable", ignore_index=True)
    return CrossValidation(predictions, subjects, search, models)
