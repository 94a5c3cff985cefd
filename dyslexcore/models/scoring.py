"""Scores of sentences and subjects from any fitted model."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from dyslexcore.models.catalogue import MODELS
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.summaries import summarise
from dyslexcore.models.tabular import scores_of


def sentence_scores(
    models: Sequence[FoldModel], sequences: Sequences, chosen: np.ndarray
) -> np.ndarray:
    """[model, sentence]"""
    kind = models[0].kind
    if not MODELS[kind].reads_words:
        return _from_summaries(models, sequences, chosen, "sentence")
    from dyslexcore.models.networks.additive_network import additive_outputs
    from dyslexcore.models.networks.inference import network_scores

    if kind == "additive":
        return np.stack([m.score_of(additive_outputs(m, sequences, chosen)) for m in models])
    return np.stack([network_scores(model, sequences, chosen) for model in models])


def subject_scores(
    models: Sequence[FoldModel], sequences: Sequences, chosen: np.ndarray, sentences: np.ndarray
) -> np.ndarray:
    """[model, subject], given the scores of `chosen` as [model, sentence]."""
    if not MODELS[models[0].kind].reads_words:
        return _from_summaries(models, sequences, chosen, "subject")
    owners = np.unique(sequences.subjects[chosen], return_inverse=True)[1]
    lengths = sequences.lengths[chosen]

    def of_subjects(model: FoldModel, scores: np.ndarray) -> np.ndarray:
        if model.kind != "additive":
            return np.bincount(owners, scores) / np.bincount(owners)
        outputs = scores if model.regression else logit(scores.clip(1e-15, 1 - 1e-15))
        slope, offset = model.weights["subject_line"]
        return model.score_of(
            slope * np.bincount(owners, outputs * lengths) / np.bincount(owners, lengths) + offset
        )

    return np.stack(list(map(of_subjects, models, sentences)))


def _from_summaries(
    models: Sequence[FoldModel], sequences: Sequences, chosen: np.ndarray, level: str
) -> np.ndarray:
    features = summarise(models[0].kind, sequences, chosen, level).features
    return np.stack([scores_of(model, features, level) for model in models])
