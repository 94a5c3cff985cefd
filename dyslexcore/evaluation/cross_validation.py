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

PREDICTION_COLUMNS = ["subject", "trial", "sentence", "repeat", "fold", "label", "score", "reading"]


class CrossValidation(NamedTuple):
    predictions: pd.DataFrame
    subjects: pd.DataFrame
    search: pd.DataFrame
    models: FoldModels


def cross_validate(
    method: Method, run: RunSettings, inputs: Sequences, folds: list[Fold], work: Work
) -> CrossValidation:
    tested, search = method.fit_folds(run, inputs, folds, work)
    if run.sensitivity or run.specificity:
        tested = with_thresholds(method, run, folds, tested, work)
    sentence_rows, subject_rows = [], []
    for fold, (model, scores) in zip(folds, tested, strict=True):
        truth = {} if inputs.targets is None else {"target": inputs.targets[fold.test]}
        rows = inputs.keys.iloc[fold.test].assign(
            repeat=fold.repeat,
            fold=fold.number,
            label=pd.array(inputs.labels[fold.test], "Int8" if run.target else "int64"),
            score=scores.sentences,
            **truth,
        )
        cuts = model.weights.get(THRESHOLDS, [THRESHOLD] * 2)
        sentence_rows.append(with_flags(rows[[*PREDICTION_COLUMNS, *truth]], cuts[0]))
        firsts = rows.drop_duplicates("subject").assign(
            score=of_subjects(scores, inputs, fold.test)
        )
        columns = ["subject", "repeat", "fold", "label", "score", *truth]
        subject_rows.append(with_flags(firsts[columns], cuts[1]))
    predictions, subjects = (
        pd.concat(rows).sort_index(kind="stable", ignore_index=True)
        for rows in (sentence_rows, subject_rows)
    )
    models = {fold.number: own.model for fold, own in zip(folds, tested, strict=True)}
    return CrossValidation(predictions, subjects, search, models)
