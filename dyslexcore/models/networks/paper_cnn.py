"""The paper's convolutional network."""

from typing import TYPE_CHECKING

from dyslexcore.models.fitted import Settings
from dyslexcore.models.method import Info
from dyslexcore.models.networks.network_method import BATCH_SIZES, READS, TRAINING, NetworkMethod

if TYPE_CHECKING:
    from dyslexcore.models.networks.network import Network


class PaperCNN(NetworkMethod):
    info = Info(
        "cnn",
        "CNN",
        "The paper's convolutional network over the words of a sentence.",
        "the convolutional network of Haller et al. (2022)",
        untuned=TRAINING
        | {"channels_1": 20, "kernel_1": 3, "pooling_1": "max"}
        | {"channels_2": 50, "kernel_2": 5, "pooling_2": "max"}
        | {"dense_size": 20, "dropout": 0.3},
        space={
            "batch_size": BATCH_SIZES,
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
        explains="words",
        reads=READS,
    )
    # Its gradient jumps at every ReLU and maximum, so it needs a fine path.
    path_steps = (100, 300, 900, 2700)

    @property
    def network(self) -> "type[Network]":
        from dyslexcore.models.networks.cnn_network import CNN

        return CNN

    def members_per_unit(self, settings: Settings) -> int:
        return 45 if settings["batch_size"] <= 32 else 15

    def epoch_cost(self, settings: Settings, members: int) -> float:
        steps = 1 / (9 * settings["batch_size"])
        return steps * (5e-4 + 4e-5 * members) + 2.8e-8 * settings["channels_1"] * members
