"""Train the recommended LSTM or CNN on one fold.

Each step draws subjects, equally many from each group, and a few sentences of each. The loss is on
the mean of a subject's sentences, since that is how subjects are scored. The network pays for its
weights and for departing from the line in reading time. Both prices fall as the study grows: with
few words the model stays near reading speed, and with many it is free.
"""

import numpy as np
import torch
from torch import Tensor

from dyslexcore.execution.arrays import with_prefix
from dyslexcore.models.fact_effects import training_subjects
from dyslexcore.models.fitted import FoldModel, Settings
from dyslexcore.models.networks.inputs import fit_text_inputs
from dyslexcore.models.networks.network import Network
from dyslexcore.models.networks.recommended_network import TEXT, Ensemble, Words, architecture
from dyslexcore.models.networks.training import descend, loss_for
from dyslexcore.models.norms.departures import fit_departures, time_channel
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.tasks import Task

PASSAGE = 32  # words: the unit in which a study's size is counted


def fit_network(
    settings: Settings,
    sequences: Sequences,
    train: np.ndarray,
    seed: int,
    steps: int,
    subjects_per_step: int,
) -> FoldModel:
    """Fit the norms, and train the ensemble on the departures of the sequences `train`."""
    weights, departed = fit_departures(sequences, train)
    weights |= with_prefix(TEXT, fit_text_inputs(sequences, train, seed))
    words = Words(sequences, train, weights, departed)
    firsts, owners, _ = training_subjects(sequences, train)
    truth, task = sequences.truth[firsts].astype(float), sequences.task
    scale, shift = (1.0, 0.0) if task.has_groups else (truth.std() or 1.0, truth.mean())
    rng = np.random.default_rng(seed)
    draws = _Draws(settings, words, owners, (truth - shift) / scale, task, rng)
    network = architecture(settings, words.channels)
    initial = np.stack([network.initial(rng) for _ in range(settings["members"])])
    parameters = torch.tensor(initial, dtype=torch.float32, requires_grad=True)
    lines = torch.zeros(len(initial), 2, requires_grad=True)
    gains = _gains(network, parameters, settings)
    error = loss_for(task)
    passages = int(np.maximum(draws.words_read // PASSAGE, 1).sum())
    penalty, decay = settings["penalty"] / passages, settings["decay"] / passages

    def draw_loss() -> Tensor:
        inputs, mask, targets = draws.next_batch(subjects_per_step)
        ensemble = Ensemble(network, parameters * gains, lines, time_channel(sequences))
        line, correction = (
            sentences.unflatten(1, (targets.shape[1], -1)).mean(2)
            for sentences in ensemble.line_and_correction(inputs, mask)
        )
        return error(line + correction, targets) + penalty * correction.square().mean()

    decays = {parameters: decay, lines: 0.0}
    descend(decays, draw_loss, steps, settings["learning_rate"])
    weights |= {
        "parameters": (parameters * gains).detach().numpy(),
        "line": lines.detach().numpy(),
        "output_unit": np.array([scale, shift]),
        # The loss was on subjects' means, with equal groups, so those need no calibration.
        "subject_line": np.array([1.0, 0.0]),
    }
    return FoldModel(settings, weights, regression=not task.has_groups)


def _gains(network: Network, parameters: Tensor, settings: Settings) -> Tensor:
    """Return a factor for each parameter, which keeps the LSTM's recurrent weights small.

    With large ones its state can flip on a long sentence, and integrated gradients do not converge.
    """
    gains = torch.ones_like(parameters)
    if "recurrent_gain" in settings:
        recurrent = network.unpack(gains)["gates"][:, :, -settings["hidden_size"] :]
        recurrent[:] = settings["recurrent_gain"]
    return gains


class _Draws:
    """Random batches of training sentences. Each member gets its own."""

    def __init__(
        self,
        settings: Settings,
        words: Words,
        owners: np.ndarray,
        targets: np.ndarray,
        task: Task,
        rng: np.random.Generator,
    ) -> None:
        """`owners` has each sentence's subject, in rising order, and `targets` each subject's."""
        self.settings, self.words, self.targets, self.rng = settings, words, targets, rng
        self.words_read = np.bincount(owners, words.lengths).astype(int)
        self.first_words = np.cumsum(self.words_read) - self.words_read
        if task.has_groups:
            self.groups = [np.flatnonzero(targets == label) for label in np.unique(targets)]
        else:
            self.groups = [np.arange(len(targets))]

    def next_batch(self, subject_count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Return inputs and mask, with a subject's sentences side by side, and the targets."""
        settings, words, rng = self.settings, self.words, self.rng
        shape = (settings["members"], subject_count // len(self.groups))
        subjects = np.hstack([rng.choice(group, shape) for group in self.groups])
        readers = subjects.repeat(settings["sentences_per_subject"], axis=1)
        # A sentence is drawn by one of its words, as it counts by its length in a subject's score.
        word = self.first_words[readers] + rng.integers(self.words_read[readers])
        sentences = np.searchsorted(words.starts, word, side="right") - 1
        lengths = np.minimum(words.lengths[sentences], settings["longest_excerpt"])
        starts = words.starts[sentences] + rng.integers(words.lengths[sentences] - lengths + 1)
        return *words.batch(starts, lengths), torch.tensor(self.targets[subjects]).float()
