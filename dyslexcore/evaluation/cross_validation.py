"""From folds to out-of-fold scores and their metrics."""

import pandas as pd

from dyslexcore.evaluation import tabular
from dyslexcore.evaluation.results import FoldModels, Outcome, RunSettings
from dyslexcore.evaluation.splits import Fold
from dyslexcore.execution.work import Work
from dyslexcore.models.catalogue import MODELS
from dyslexcore.models.networks import nested_search
from dyslexcore.models.sequences import Sequences
from dyslexcore.statistics.metrics import metric_tables

PREDICTION_COLUMNS = ["subject", "trial", "sentence", "repeat", "fold", "label", "score", "reading"]


def cross_validate(
    run: RunSettings,
    sequences: Sequences,
    folds: list[Fold],
    work: Work,
    device: str,
    source: Sequences | None,
) -> tuple[Outcome, FoldModels]:
    """`source` is what a network pre-trains on."""
    if MODELS[run.model].is_network:
        fitted, search = nested_search.fit_folds(run, folds, work, device, source)
    else:
        fitted, search = tabular.fit_folds(run, folds, work)

    sentence_rows, subject_rows = [], []
    for fold, (_, sentence_scores, subject_scores) in zip(folds, fitted, strict=True):
        rows = sequences.keys.iloc[fold.test].assign(
            repeat=fold.repeat,
            fold=fold.number,
            label=pd.array(sequences.labels[fold.test], "Int8" if run.target else "int64"),
            score=sentence_scores,
        )
        truth = [] if sequences.targets is None else ["target"]
        if sequences.targets is not None:
            rows["target"] = sequences.targets[fold.test]
        means = rows.drop_duplicates("subject")[
            ["subject", "repeat", "fold", "label", "score", *truth]
        ]
        means["score"] = rows.groupby("subject", sort=False)["score"].mean().to_numpy()
        sentence_rows.append(rows[PREDICTION_COLUMNS + truth])
        subject_rows.append(means if subject_scores is None else means.assign(score=subject_scores))
    predictions, subjects = (
        pd.concat(rows).sort_index(kind="stable", ignore_index=True)
        for rows in (sentence_rows, subject_rows)
    )
    metrics, by_fold = metric_tables({"subject": subjects, "sentence": predictions})
    outcome = Outcome(
        predictions=predictions,
        subjects=subjects,
        metrics=metrics,
        fold_metrics=by_fold,
        search=search,
    )
    return outcome, {fold.number: fit.model for fold, fit in zip(folds, fitted, strict=True)}
