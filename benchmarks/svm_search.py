"""The SVM's search against refitting scikit-learn's RFE for each feature count, on the demo.

    python -m benchmarks.svm_search

RFE is timed on the first test fold's whole search, and multiplied by the number of folds.
"""

from itertools import product

import numpy as np
from sklearn.feature_selection import RFE
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

import dyslexcore
from benchmarks.common import measured, scratch_workspace
from dyslexcore.evaluation import planning
from dyslexcore.evaluation.folds import build_folds
from dyslexcore.models.folds import Fold
from dyslexcore.models.options import RunOptions
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.tabular.summaries import LEVELS, fit_scaling, scaled
from dyslexcore.models.tabular.svm import COSTS, SVM, new_svm


def plain_choice(sequences: Sequences, fold: Fold, level: str) -> dict:
    grid = list(product(COSTS, range(2 * len(sequences.measures), 0, -1)))
    scores = np.zeros((len(fold.inner), len(grid)))
    for row, split in zip(scores, fold.inner, strict=True):
        train, held = (
            SVM().summarise(sequences, s, level) for s in (split.train, split.validation)
        )
        scaling = fit_scaling(train.features)
        known, unknown = scaled(scaling, train.features), scaled(scaling, held.features)
        for at, (cost, count) in enumerate(grid):
            rfe = RFE(new_svm(cost), n_features_to_select=count).fit(known, train.labels)
            row[at] = f1_score(held.labels, rfe.predict(unknown), zero_division=0)
    return dict(zip(("C", "features"), grid[scores.mean(axis=0).round(12).argmax()], strict=True))


def main() -> None:
    with scratch_workspace():
        dyslexcore.load_corpus("demo")
        with measured() as ours:
            run = dyslexcore.evaluate("demo", model="svm", search="paper")
        plan = planning.plan(dyslexcore.load_dataset("demo"), RunOptions(model="svm"))
        folds = build_folds(plan.sequences, plan.assignment, drawn=True)
        with measured() as plain, threadpool_limits(1):
            choices = {level: plain_choice(plan.sequences, folds[0], level) for level in LEVELS}
        chosen = (
            run.search.query("chosen and fold == 0").groupby("level")[["C", "features"]].first()
        )
        print(f"RFE chooses {choices}; the same as ours: {chosen.to_dict('index') == choices}")
        total = plain.seconds * len(folds)
        print(f"Ours {ours.seconds:.0f} s, RFE {total:.0f} s, ratio {total / ours.seconds:.1f}")


if __name__ == "__main__":
    main()
