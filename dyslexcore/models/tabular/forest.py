"""A random forest, kept as arrays of nodes."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from dyslexcore.execution.arrays import Arrays, under_prefix
from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.method import Info
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings
from dyslexcore.models.tabular.on_summaries import SummaryMethod
from dyslexcore.models.tabular.summaries import Summaries


class Forest(SummaryMethod):
    learns_by_heart = True
    surest = 0.005  # half a tree's vote
    info = Info(
        "forest",
        "Random forest",
        "A random forest on the same means and SDs.",
        "a random forest",
    )

    def fit_level(self, rows: Summaries, settings: Settings, seed: int, regression: bool) -> Arrays:
        return fit_forest(rows.features.to_numpy(), rows.labels, seed, rows.weights)

    def score_level(self, fitted: FoldModel, level: str, features: pd.DataFrame) -> np.ndarray:
        return forest_scores(under_prefix(level, fitted.weights), features.to_numpy())

    def seconds(self, run: RunSettings, inputs: Sequences) -> float:
        return 30 * super().seconds(run, inputs)


def new_forest(seed: int) -> RandomForestClassifier:
    # Capping the leaves keeps ten stored forests to a few megabytes on any corpus.
    return RandomForestClassifier(100, min_samples_leaf=2, max_leaf_nodes=128, random_state=seed)


def fit_forest(
    features: np.ndarray, labels: np.ndarray, seed: int, weights: np.ndarray | None = None
) -> Arrays:
    trees = [tree.tree_ for tree in new_forest(seed).fit(features, labels, weights).estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum(sizes) - sizes
    children = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    return {
        "roots": roots,
        "children": (children + np.repeat(roots, sizes)[:, None]).astype("int32"),
        "feature": np.concatenate([tree.feature for tree in trees]).astype("int32"),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "score": np.concatenate([tree.value[:, 0, 1] for tree in trees]),
    }


def forest_scores(weights: Arrays, features: np.ndarray) -> np.ndarray:
    features = features.astype("float32")  # the precision in which the trees were split
    nodes = np.tile(weights["roots"], (len(features), 1))
    while (branching := weights["feature"][nodes] >= 0).any():
        at = nodes[branching]
        right = features[branching.nonzero()[0], weights["feature"][at]] > weights["threshold"][at]
        nodes[branching] = weights["children"][at, right.astype(int)]
    return weights["score"][nodes].mean(axis=1)
