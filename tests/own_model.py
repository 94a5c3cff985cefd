"""A model as a researcher would write it, with the public interface alone."""

import numpy as np
from scipy.special import expit

from dyslexcore import FoldModel, Info, Method, Scores


class NearestGroup(Method):
    """Scores a sentence by which group's average reading it is nearer to."""

    info = Info(
        "nearest",
        "Nearest group",
        description="the distance to each group's average sentence",
        measures="portable",
        untuned={"power": 2},
        space={"power": (1, 2, 4)},
    )

    def fit(self, inputs, fold, settings, seed):
        means, labels = inputs.means(fold.training), inputs.labels[fold.training]
        centres = means.groupby(labels).mean().to_numpy()
        return FoldModel(settings, {"centres": centres, "spread": means.std().to_numpy() + 1e-9})

    def score(self, fitted, inputs, chosen):
        apart = inputs.means(chosen).to_numpy()[:, None] - fitted.weights["centres"]
        scaled = np.abs(apart / fitted.weights["spread"]) ** fitted.settings["power"]
        control, dyslexia = np.nanmean(scaled, axis=2).T
        return Scores(expit(control - dyslexia))
