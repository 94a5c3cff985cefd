"""The networks in plain torch.nn, for one unpadded sentence of shape [channel, word]."""

import torch
from torch import nn
from torch.nn import functional


def plain_lstm(settings, weights, sentence):
    size, channels = settings["hidden_size"], len(sentence)
    named = {}
    for suffix, gates in zip(("", "_reverse"), weights["gates"].chunk(2), strict=True):
        enter, forget, leave, proposal = gates.chunk(4)
        gates = torch.cat([enter, forget, proposal, leave])
        named[f"weight_ih_l0{suffix}"] = gates[:, :channels]
        named[f"bias_ih_l0{suffix}"] = gates[:, channels]
        named[f"bias_hh_l0{suffix}"] = torch.zeros_like(gates[:, channels])
        named[f"weight_hh_l0{suffix}"] = gates[:, channels + 1 :]
    lstm = nn.LSTM(channels, size, bidirectional=True, dtype=sentence.dtype)
    states, _ = torch.func.functional_call(lstm, named, sentence.T)
    return _dense(weights, "output", states.mean(0))[0]


def plain_cnn(settings, weights, sentence):
    hidden = sentence
    for number in (1, 2):
        kernel, channels = settings[f"kernel_{number}"], settings[f"channels_{number}"]
        named = {
            "weight": weights[f"conv_{number}"].view(channels, len(hidden), kernel),
            "bias": weights[f"conv_{number}_bias"][:, 0],
        }
        convolution = nn.Conv1d(len(hidden), channels, kernel, padding="same")
        hidden = torch.func.functional_call(convolution, named, hidden).relu()
        largest = settings[f"pooling_{number}"] == "max"
        pool = functional.max_pool1d if largest else functional.avg_pool1d
        hidden = pool(
            hidden, min(3, hidden.shape[1]) if number == 1 else hidden.shape[1], ceil_mode=True
        )
    return _dense(weights, "output", _dense(weights, "dense", hidden[:, 0]).relu())[0]


def _dense(weights, name, inputs):
    return functional.linear(inputs, weights[name], weights[f"{name}_bias"][:, 0])


PLAIN = {"lstm": plain_lstm, "cnn": plain_cnn}
