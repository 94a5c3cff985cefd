"""The networks trained the ordinary way: torch.nn, a DataLoader, one model, one thread."""

import time

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.utils.data import DataLoader, TensorDataset

from dyslexcore.models.fitted import Settings
from dyslexcore.models.folds import Split
from dyslexcore.models.networks.inputs import fit_inputs
from dyslexcore.models.networks.paper_network import Feeder
from dyslexcore.models.sequences import Sequences


class PlainLSTM(nn.Module):
    def __init__(self, settings: Settings, channels: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(channels, settings["hidden_size"], bidirectional=True, batch_first=True)
        self.output = nn.Linear(2 * settings["hidden_size"], 1)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        lengths = mask.sum((1, 2)).long()
        packed = pack_padded_sequence(inputs.mT, lengths, batch_first=True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)
        return self.output(states.sum(1) / lengths[:, None])[:, 0]


class PlainCNN(nn.Module):
    def __init__(self, settings: Settings, channels: int) -> None:
        super().__init__()
        self.settings = s = settings
        self.first = nn.Conv1d(channels, s["channels_1"], s["kernel_1"], padding="same")
        self.second = nn.Conv1d(s["channels_1"], s["channels_2"], s["kernel_2"], padding="same")
        self.head = nn.Sequential(
            nn.Linear(s["channels_2"], s["dense_size"]),
            nn.ReLU(),
            nn.Dropout(s["dropout"]),
            nn.Linear(s["dense_size"], 1),
        )

    def forward(self, hidden: Tensor, mask: Tensor) -> Tensor:
        for number, convolution in enumerate((self.first, self.second), 1):
            hidden = convolution(hidden).relu() * mask
            width = 3 if number == 1 else hidden.shape[2]
            share = functional.avg_pool1d(mask, width, ceil_mode=True)
            if self.settings[f"pooling_{number}"] == "max":
                hidden = functional.max_pool1d(hidden, width, ceil_mode=True)
            else:
                hidden = functional.avg_pool1d(hidden, width, ceil_mode=True) / share.clamp(
                    min=0.01
                )
            mask = share.sign()
        return self.head(hidden[:, :, 0])[:, 0]


def seconds_per_epoch(
    kind: str, settings: Settings, sequences: Sequences, split: Split, epochs: int
) -> float:
    """The mean over `epochs` of training and validating, after one epoch of warm-up."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    feeder = Feeder(sequences, [fit_inputs(sequences, split.train)])

    def loader(chosen: np.ndarray, shuffle: bool) -> DataLoader:
        inputs, mask = (x[0].permute(2, 0, 1) for x in feeder.batch(np.array([0]), chosen[None]))
        labels = torch.tensor(sequences.labels[chosen])
        tensors = TensorDataset((inputs * mask).contiguous(), mask.contiguous(), labels)
        return DataLoader(tensors, settings["batch_size"], shuffle)

    train, validation = loader(split.train, True), loader(split.validation, False)
    model = (PlainLSTM if kind == "lstm" else PlainCNN)(settings, feeder.channels)
    optimiser = torch.optim.Adam(model.parameters(), settings["learning_rate"])
    loss = nn.BCEWithLogitsLoss()
    clock = []
    for _ in range(epochs + 1):
        model.train()
        for inputs, mask, labels in train:
            optimiser.zero_grad()
            loss(model(inputs, mask), labels).backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            sum(loss(model(inputs, mask), labels).item() for inputs, mask, labels in validation)
        clock.append(time.perf_counter())
    return (clock[-1] - clock[0]) / epochs
