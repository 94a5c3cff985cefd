"""The models on offer, their untuned settings and their search spaces. Imports nothing heavy."""

from dataclasses import dataclass, field
from typing import Literal

from dyslexcore.models.fitted import Settings


@dataclass(frozen=True)
class ModelSpec:
    title: str
    summary: str
    explains: Literal["words", "features"] | None
    untuned: Settings = field(default_factory=dict)
    space: dict[str, tuple] = field(default_factory=dict)
    candidates: int = 0
    measures: str = "paper"
    regresses: bool = False

    @property
    def is_network(self) -> bool:
        """One of the paper's two, which share a trainer, a search and the stimuli."""
        return "batch_size" in self.space

    @property
    def reads_words(self) -> bool:
        return self.explains == "words"


@dataclass(frozen=True)
class Stopping:
    """Stop after `patience` epochs without a new best, within `fewest` to `most` epochs."""

    patience: int = 10
    fewest: int = 15
    most: int = 200


DEVICES = ("cpu", "cuda")
UNITS = ("sentence", "trial")
SEARCHES = ("none", "quick", "paper")
_TRAINING = {"batch_size": 32, "learning_rate": 0.001, "boundary": 0.5}
_BATCH_SIZES = (8, 16, 32, 64, 128)

MODELS = {
    "speed": ModelSpec(
        "Reading speed", "Reading time per word alone: the bar to beat.", None, regresses=True
    ),
    "svm": ModelSpec(
        "SVM-RFE",
        "A linear SVM on the mean and SD of each measure: the paper's reference.",
        "features",
        untuned={"C": 1.0},
        space={"C": (0.1, 0.5, 1.0, 5.0, 10.0, 50.0, 100.0, 500.0)},
    ),
    "forest": ModelSpec("Random forest", "A random forest on the same means and SDs.", None),
    "lstm": ModelSpec(
        "LSTM",
        "The paper's bidirectional LSTM over the words of a sentence.",
        "words",
        untuned=_TRAINING | {"hidden_size": 50},
        space={"batch_size": _BATCH_SIZES, "hidden_size": tuple(range(10, 71, 10))},
        candidates=50,
    ),
    "cnn": ModelSpec(
        "CNN",
        "The paper's convolutional network over the words of a sentence.",
        "words",
        untuned=_TRAINING
        | {"channels_1": 20, "kernel_1": 3, "pooling_1": "max"}
        | {"channels_2": 50, "kernel_2": 5, "pooling_2": "max"}
        | {"dense_size": 20, "dropout": 0.3},
        space={
            "batch_size": _BATCH_SIZES,
            "channels_1": tuple(range(5, 31, 5)),
            "kernel_1": (3, 5),
            "pooling_1": ("average", "max"),
            "channels_2": tuple(range(10, 51, 10)),
            "kernel_2": (3, 5),
            "pooling_2": ("average", "max"),
            "dense_size": tuple(range(10, 61, 10)),
            "dropout": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7),
        },
        candidates=100,
    ),
    "additive": ModelSpec(
        "Additive",
        "Sums a score for each word, so it explains itself. Recommended.",
        "words",
        untuned={"members": 5, "hidden_size": 24, "window": 3, "passage": 32, "steps": 500}
        | {"learning_rate": 0.01, "weight_decay": 0.1},
        measures="all",
        regresses=True,
    ),
}
