"""The models on offer. A new one is a file, and a line here. Imports nothing heavy."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from dyslexcore.errors import require_choice
from dyslexcore.models.protocols import PAPER, RECOMMENDED

if TYPE_CHECKING:
    from dyslexcore.models.method import Method

MODELS = {
    "lstm": "networks.recommended.LSTM",
    "cnn": "networks.recommended.CNN",
    "svm": "tabular.svm.SVM",
    "norms": "norms.linear.Norms",
    "speed": "tabular.baselines.ReadingSpeed",
    "facts": "tabular.baselines.Facts",
    "additive": "networks.additive.Additive",
    "forest": "tabular.classifiers.Forest",
    "logistic": "tabular.classifiers.Logistic",
    "boosting": "tabular.classifiers.Boosting",
}
UNDER_THE_PAPERS_PROTOCOL = MODELS | {
    "lstm": "networks.paper.PaperLSTM",
    "cnn": "networks.paper.PaperCNN",
    "norms": "norms.linear.PaperNorms",
}
BASELINE = "speed"
WITHOUT_GAZE = "facts"
FOR_OWN_FEATURES = "logistic"
# What the demo trains, and what the Train page starts with. The others are the further models.
USUAL = ("lstm", "cnn", "svm", "norms", "speed")


def built_in(name: str, protocol: str = RECOMMENDED) -> "Method":
    require_choice("model", name, MODELS)
    return _instance((UNDER_THE_PAPERS_PROTOCOL if protocol == PAPER else MODELS)[name])


@cache
def _instance(path: str) -> "Method":
    module, _, title = path.rpartition(".")
    return getattr(import_module(f"dyslexcore.models.{module}"), title)()
