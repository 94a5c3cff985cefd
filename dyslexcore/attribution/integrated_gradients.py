"""Integrated gradients of a network's logit, for each word and input."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from captum.attr import IntegratedGradients
from torch import Tensor

from dyslexcore.attribution.words import converged
from dyslexcore.models.inputs import input_names
from dyslexcore.models.neural import WORDS_AT_ONCE, restore
from dyslexcore.models.records import Arrays, FoldModel
from dyslexcore.models.sequences import Sequences

# The CNN's gradient jumps at every ReLU and maximum, so it needs the finer path.
STEPS = {"lstm": (20, 80, 320, 1280), "cnn": (100, 300, 900, 2700)}


def integrate(
    model: FoldModel,
    sequences: Sequences,
    chosen: np.ndarray,
    tick: Callable[[float], None] = lambda done: None,
) -> Arrays:
    """`attributions` has a row for each word of `chosen`; the rest one for each sentence.

    Sentences that have not converged are integrated again with more steps.
    """
    network, parameters, feeder = restore(model, sequences)
    baseline = torch.tensor(model.weights["baseline"])[None, :, None]

    # Channels that encode one feature are reported together.
    names = input_names(sequences, feeder.channels)
    firsts = [names.index(name) for name in dict.fromkeys(names)]

    def logit(inputs: Tensor, mask: Tensor) -> Tensor:
        inputs, mask = (part.permute(1, 2, 0).contiguous()[None] for part in (inputs, mask))
        return network(parameters, inputs, mask)[0]

    lengths = sequences.lengths[chosen]
    words = [np.empty(0)] * len(chosen)
    logits, starts, errors, used = np.zeros((4, len(chosen)))
    waiting = feeder.longest_first(chosen)
    for steps in STEPS[model.kind]:
        for group in _groups(waiting, lengths, 4 * WORDS_AT_ONCE // steps):
            batch = feeder.batch(np.array([0]), chosen[group][None])
            inputs, mask = (part[0].permute(2, 0, 1).contiguous() for part in batch)
            origin = baseline.expand_as(inputs)
            attributions = IntegratedGradients(logit).attribute(
                inputs.requires_grad_(), origin, additional_forward_args=mask, n_steps=steps
            )
            with torch.no_grad():
                logits[group], starts[group] = (logit(x, mask).numpy() for x in (inputs, origin))
            for at, sentence in zip(group, attributions.detach().numpy(), strict=True):
                words[at] = np.add.reduceat(sentence[:, : lengths[at]], firsts).T.astype("float32")
                errors[at] = words[at].sum(dtype=float) - (logits[at] - starts[at])
            used[group] = steps
            tick(0.8 * lengths[used > 0].sum() / lengths.sum())
        waiting = waiting[~converged(errors, logits - starts)[waiting]]
    return {
        "attributions": np.concatenate(words),
        "logit": logits,
        "baseline_logit": starts,
        "completeness_error": errors,
        "steps": used.astype(int),
    }


def _groups(longest_first: np.ndarray, lengths: np.ndarray, words: int) -> Iterator[np.ndarray]:
    while len(longest_first):
        size = max(words // lengths[longest_first[0]], 1)
        yield longest_first[:size]
        longest_first = longest_first[size:]
