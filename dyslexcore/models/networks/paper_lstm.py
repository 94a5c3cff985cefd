"""The paper's bidirectional LSTM."""

from typing import TYPE_CHECKING

from dyslexcore.models.fitted import Settings
from dyslexcore.models.method import Info
from dyslexcore.models.networks.network_method import BATCH_SIZES, READS, TRAINING, NetworkMethod

if TYPE_CHECKING:
    from dyslexcore.models.networks.network import Network


class PaperLSTM(NetworkMethod):
    info = Info(
        "lstm",
        "LSTM",
        "The paper's bidirectional LSTM over the words of a sentence.",
        "the bidirectional LSTM of Haller et al. (2022)",
        untuned=TRAINING | {"hidden_size": 50},
        space={"batch_size": BATCH_SIZES, "hidden_size": tuple(range(10, 71, 10))},
        candidates=50,
        explains="words",
        reads=READS,
    )
    path_steps = (20, 80, 320, 1280)

    @property
    def network(self) -> "type[Network]":
        from dyslexcore.models.networks.lstm_network import LSTM

        return LSTM

    def members_per_unit(self, settings: Settings) -> int:
        return 15 if settings["batch_size"] <= 16 else 8

    def epoch_cost(self, settings: Settings, members: int) -> float:
        steps, size = 1 / (9 * settings["batch_size"]), settings["hidden_size"]
        return steps * (1.1e-3 + 1e-4 * members) + size * (5e-8 + 8e-10 * size) * members
