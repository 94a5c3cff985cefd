"""The models on offer. A new one is a file, and a line here. Imports nothing heavy."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from dyslexcore.errors import require_choice

if TYPE_CHECKING:
    from dyslexcore.models.method import Method

MODELS = {
    "norms": "norms.Norms",
    "facts": "facts.Facts",
    "speed": "speed.ReadingSpeed",
    "svm": "svm.SVM",
    "forest": "forest.Forest",
    "logistic": "logistic.Logistic",
    "boosting": "boosting.Boosting",
    "lstm": "lstm.PaperLSTM",
    "cnn": "cnn.PaperCNN",
    "additive": "additive.Additive",
}
DEFAULT = "additive"
RECOMMENDED = "norms"
BASELINE = "speed"
WITHOUT_GAZE = "facts"
FOR_OWN_FEATURES = "logistic"
# What the demo trains, the recommended one first, and what the Train page starts with.
USUAL = ("norms", "speed", "svm", "cnn", "lstm")


@cache
def built_in(name: str) -> "Method":
    require_choice("model", name, MODELS)
    module, _, title = MODELS[name].partition(".")
    return getattr(import_module(f"dyslexcore.models.{module}"), title)()
