"""Cross-validate the models that need no early stopping, with the SVM's inner search."""

from itertools import product

import numpy as np
import pandas as pd

from dyslexcore.evaluation.results import RunSettings
from dyslexcore.evaluation.splits import Fold
from dyslexcore.execution.work import Unit, Work
from dyslexcore.execution.workers import Tick
from dyslexcore.models.catalogue import MODELS
from dyslexcore.models.fitted import Arrays, FoldModel, Settings, under_prefix, with_prefix
from dyslexcore.models.linear import elimination_path
from dyslexcore.models.scoring import sentence_scores, subject_scores
from dyslexcore.models.search import Fitted, mark_choices, shared_trainings
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.summaries import LEVELS, summarise
from dyslexcore.models.tabular import fit_scaling, fit_tabular, scaled
from dyslexcore.statistics.metrics import f1_scores

COSTS = MODELS["svm"].space["C"]
SEARCH_SHARE = 0.95


def fit_folds(run: RunSettings, folds: list[Fold], work: Work) -> tuple[list[Fitted], pd.DataFrame]:
    spec = MODELS[run.model]
    settings = {
        fold.number: spec.untuned if spec.reads_words else dict.fromkeys(LEVELS, spec.untuned)
        for fold in folds
    }
    search = pd.DataFrame()
    if run.search != "none":
        search = _search(folds, 2 * len(run.measures), work)
        for row in search[search["chosen"]].itertuples():
            settings[row.fold][row.level] = {"C": row.C, "features": row.features}
    units = [
        Unit(f"fold-{fold.number}", _fit_fold, (run.model, settings[fold.number], fold, run.seed))
        for fold in folds
    ]
    results = work.run("Fitting each fold", 1 - work.done, units)
    return [
        Fitted(
            FoldModel(
                run.model, settings[fold.number], under_prefix("weights", result), bool(run.target)
            ),
            result["sentence"],
            result["subject"],
        )
        for fold, result in zip(folds, results, strict=True)
    ], search


def fit_model(
    kind: str, settings: Settings, sequences: Sequences, fold: Fold, seed: int
) -> FoldModel:
    # Nothing stops early here, so the validation subjects join the training.
    train = np.union1d(fold.final.train, fold.final.validation)
    if kind != "additive":
        return fit_tabular(kind, settings, sequences, train, seed)
    from dyslexcore.models.networks.additive_network import fit_additive
    from dyslexcore.models.networks.trainer import configure_worker

    configure_worker("cpu")
    return fit_additive(settings, sequences, train, seed + fold.final.key)


def _fit_fold(
    sequences: Sequences, tick: Tick, kind: str, settings: Settings, fold: Fold, seed: int
) -> Arrays:
    model = fit_model(kind, settings, sequences, fold, seed)
    sentences = sentence_scores([model], sequences, fold.test)
    subjects = subject_scores([model], sequences, fold.test, sentences)
    return {"sentence": sentences[0], "subject": subjects[0]} | with_prefix(
        "weights", model.weights
    )


def _search(folds: list[Fold], features: int, work: Work) -> pd.DataFrame:
    trainings = shared_trainings(folds)
    units = [
        Unit(f"search-{training.key}", score_paths, (training.train, training.validations))
        for training in trainings
    ]
    results = work.run("Searching C and the number of features", SEARCH_SHARE, units)
    candidates = pd.DataFrame(product(COSTS, range(features, 0, -1)), columns=["C", "features"])
    candidates = candidates.reset_index(names="candidate")
    scores = pd.concat(
        candidates.assign(fold=fold, inner=inner, level=level, round=1, f1=result[level][at])
        for training, result in zip(trainings, results, strict=True)
        for at, (fold, inner) in enumerate(training.serves)
        for level in LEVELS
    )
    return mark_choices(scores)


def score_paths(
    sequences: Sequences, tick: Tick, train: np.ndarray, validations: tuple[np.ndarray, ...]
) -> Arrays:
    """F1 as [validation set, candidate]. One elimination for each C gives every feature count."""
    scores = {}
    for level in LEVELS:
        table, labels, _ = summarise("svm", sequences, train, level)
        scaling = fit_scaling(table)
        features = scaled(scaling, table)
        weights, offsets = [], []
        for cost in COSTS:
            for kept, svm in elimination_path(features, labels, cost):
                weights.append(np.bincount(kept, svm.coef_[0], features.shape[1]))
                offsets.append(svm.intercept_)
        held = [summarise("svm", sequences, chosen, level) for chosen in validations]
        margins = [np.stack(weights) @ scaled(scaling, rows.features).T + offsets for rows in held]
        scores[level] = np.stack(
            [f1_scores(rows.labels, m > 0) for rows, m in zip(held, margins, strict=True)]
        )
    return scores
