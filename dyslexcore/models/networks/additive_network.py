"""A network that scores each word in its context. A sentence's logit is the mean of those scores.

Each step learns from one short passage of every subject, so that subjects count equally however
much they read. Each member leaves some training subjects out, whose scores calibrate the ensemble.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dyslexcore.execution.arrays import Arrays
from dyslexcore.models.calibration import group_weights, rising_platt
from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.folds import deal
from dyslexcore.models.networks.training import descend, loss_for
from dyslexcore.models.norms.word_norms import fit_norms, word_inputs
from dyslexcore.models.probe import Probe, padded
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.tasks import Task

LEARNED = ("hidden", "hidden_bias", "output", "output_bias")
WORDS_AT_ONCE = 20_000


def member_scores(weights: Mapping[str, Tensor], windows: Tensor) -> Tensor:
    """Return scores as [member, word], from windows as [word, input] or [member, word, input]."""
    hidden = functional.relu(windows @ weights["hidden"] + weights["hidden_bias"])
    return (hidden @ weights["output"] + weights["output_bias"]).squeeze(-1)


def additive_outputs(model: FoldModel, sequences: Sequences, chosen: np.ndarray) -> np.ndarray:
    words = _Words(sequences, chosen, model.weights, model.settings["window"])
    return words.sentence_means(_tensors(model)).mean(axis=0)


def fit_additive(
    settings: Settings, sequences: Sequences, train: np.ndarray, seed: int
) -> FoldModel:
    norms, rng = fit_norms(sequences, train), np.random.default_rng(seed)
    words = _Words(sequences, train, norms, settings["window"])
    _, firsts, owners = np.unique(sequences.subjects[train], return_index=True, return_inverse=True)
    task = sequences.task
    truth = sequences.truth[train[firsts]]
    persons = sequences.persons[train[firsts]]
    left_out_by = deal(persons, settings["members"], truth, rng.random(len(truth)))
    sizes = np.bincount(owners, words.lengths).astype(int)
    weights = _train(settings, words, sizes, truth, left_out_by, task, rng)
    unseen = words.sentence_means(weights)[left_out_by[owners], np.arange(len(train))]
    unseen_subjects = np.bincount(owners, unseen * words.lengths) / sizes
    if not task.has_groups:
        spread = max(unseen_subjects.var(ddof=1), 1e-9)
        slope = max(np.cov(unseen_subjects, truth)[0, 1], 0) / spread
        offset, line = truth.mean() - slope * unseen_subjects.mean(), (1.0, 0.0)
    else:
        shares = group_weights(truth) if sequences.equal_groups else np.ones(len(truth))
        slope, offset = rising_platt(unseen, truth[owners], (shares / np.bincount(owners))[owners])
        line = rising_platt(slope * unseen_subjects + offset, truth, shares)
    arrays: Arrays = {name: tensor.numpy() for name, tensor in weights.items()}
    arrays["output"] = (slope * arrays["output"]).astype("float32")
    arrays["output_bias"] = (slope * arrays["output_bias"] + offset).astype("float32")
    arrays["subject_line"] = np.array(line)
    return FoldModel(settings, norms | arrays, regression=not task.has_groups)


class _Words:
    """The chosen sentences' words end to end, and where each one's neighbours are."""

    def __init__(
        self, sequences: Sequences, chosen: np.ndarray, norms: Arrays, window: int
    ) -> None:
        inputs = word_inputs(sequences, norms, sequences.word_rows(chosen))
        self.inputs = functional.pad(torch.from_numpy(inputs), (0, 0, 0, 1))
        self.lengths = sequences.lengths[chosen]
        sentence = np.repeat(np.arange(len(chosen)), self.lengths)
        around = np.arange(len(inputs))[:, None] + np.arange(window) - window // 2
        inside = np.append(sentence, [-1] * window)[around] == sentence[:, None]
        self.around = torch.from_numpy(np.where(inside, around, len(inputs)))

    def windows(self, words: Tensor) -> Tensor:
        return functional.embedding(self.around[words], self.inputs).flatten(-2)

    def sentence_means(self, weights: Mapping[str, Tensor]) -> np.ndarray:
        """Return the mean of each sentence's word scores, as [member, sentence]."""
        parts = torch.arange(len(self.around)).split(WORDS_AT_ONCE)
        scores = torch.cat([member_scores(weights, self.windows(part)) for part in parts], dim=1)
        starts = np.cumsum(self.lengths) - self.lengths
        return np.add.reduceat(scores.double().numpy(), starts, axis=1) / self.lengths


def _train(
    settings: Settings,
    words: _Words,
    sizes: np.ndarray,
    truth: np.ndarray,
    left_out_by: np.ndarray,
    task: Task,
    rng: np.random.Generator,
) -> dict[str, Tensor]:
    """Return the members' weights. `sizes` has the number of words that each subject read."""
    members, size = settings["members"], settings["hidden_size"]
    width = words.inputs.shape[1] * settings["window"]
    shapes = [(width, size), (1, size), (size, 1), (1, 1)]
    weights = {
        name: torch.tensor(
            rng.uniform(-1, 1, (members, *shape)) / fan_in**0.5, dtype=torch.float32
        ).requires_grad_()
        for name, shape, fan_in in zip(LEARNED, shapes, (width, width, size, size), strict=True)
    }
    shares = (left_out_by != np.arange(members)[:, None]).astype(float)
    for group in [truth == 0, truth == 1] if task.has_groups else [~np.isnan(truth)]:
        shares[:, group] /= np.maximum(shares[:, group].sum(axis=1, keepdims=True), 1)
    wanted = truth if task.has_groups else (truth - truth.mean()) / (truth.std() or 1)
    targets, weighting = (
        torch.tensor(a, dtype=torch.float32) for a in (np.tile(wanted, (members, 1)), shares)
    )
    loss = loss_for(task)
    starts = np.cumsum(sizes) - sizes

    def draw_loss() -> Tensor:
        places = rng.integers(sizes)[:, None] + np.arange(settings["passage"])
        passages = starts[:, None] + places % sizes[:, None]
        scores = member_scores(weights, words.windows(torch.from_numpy(passages.ravel())))
        outputs = scores.view(members, len(sizes), -1).mean(2)
        return (loss(outputs, targets, reduction="none") * weighting).sum()

    decays = dict.fromkeys(weights.values(), float(settings["weight_decay"]))
    descend(decays, draw_loss, settings["steps"], settings["learning_rate"])
    return {name: tensor.detach() for name, tensor in weights.items()}


def _tensors(model: FoldModel) -> dict[str, Tensor]:
    return {name: torch.tensor(model.weights[name]) for name in LEARNED}


class AdditiveProbe(Probe):
    steps = (16, 64, 256, 1024)
    learned = LEARNED

    def batch(self, chosen: np.ndarray) -> tuple[Tensor, Tensor]:
        rows = self.sequences.word_rows(chosen)
        words = word_inputs(self.sequences, self.model.weights, rows)
        return padded(words, self.sequences.lengths[chosen])

    def logit(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return self.terms(inputs, mask).sum(1)

    def terms(self, inputs: Tensor, mask: Tensor) -> Tensor:
        reach = self.model.settings["window"] // 2
        widened = functional.pad(inputs * mask, (reach, reach))
        windows = widened.unfold(2, 2 * reach + 1, 1).permute(0, 2, 3, 1).flatten(2)
        scores = member_scores(_tensors(self.model), windows.flatten(0, 1))
        return scores.mean(0).view(len(inputs), -1) * mask[:, 0] / mask.sum(2)
