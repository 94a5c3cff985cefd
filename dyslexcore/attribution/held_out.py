"""Explain each scored sentence with the fold model that never saw its subject."""

import numpy as np
import pandas as pd

from dyslexcore.attribution.words import word_table
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.schema import SENTENCE_KEY
from dyslexcore.evaluation.results import FoldModels, Run
from dyslexcore.execution.work import Unit, Work
from dyslexcore.execution.workers import Tick
from dyslexcore.models.fitted import Arrays, FoldModel
from dyslexcore.models.sequences import Sequences


def held_out_sequences(
    run: Run, sequences: Sequences, subject: str | None
) -> dict[int, np.ndarray]:
    """Each fold's test sequences. One that several folds tested goes to the first."""
    scored = run.predictions.sort_values("fold").drop_duplicates(SENTENCE_KEY)
    if subject is not None:
        scored = scored[scored["subject"] == subject]
    numbered = sequences.keys.reset_index().merge(scored, on=SENTENCE_KEY)
    return {int(fold): np.sort(rows["index"].to_numpy()) for fold, rows in numbered.groupby("fold")}


def explain_features(
    models: FoldModels, sequences: Sequences, held_out: dict[int, np.ndarray]
) -> pd.DataFrame:
    from dyslexcore.attribution.shap_values import feature_table

    tables = [feature_table(models[fold], sequences, chosen) for fold, chosen in held_out.items()]
    return pd.concat(tables).sort_values("subject", kind="stable", ignore_index=True)


def explain_words(
    models: FoldModels,
    dataset: Dataset,
    sequences: Sequences,
    held_out: dict[int, np.ndarray],
    work: Work | None,
    baseline: str = "controls",
) -> pd.DataFrame:
    """Without `work`, in this process: the quicker way for one subject."""
    if work is None:
        from dyslexcore.attribution.integrated_gradients import integrate

        results = [
            integrate(models[fold], sequences, chosen, baseline=baseline)
            for fold, chosen in held_out.items()
        ]
    else:
        units = [
            Unit(f"{baseline}-{fold}", _integrate, (models[fold], chosen, baseline), len(chosen))
            for fold, chosen in held_out.items()
        ]
        results = work.run("Computing attributions", 1, units)
    tables = [
        word_table(dataset, sequences, chosen, result)
        for chosen, result in zip(held_out.values(), results, strict=True)
    ]
    return pd.concat(tables).sort_index(ignore_index=True)


def _integrate(
    sequences: Sequences, tick: Tick, model: FoldModel, chosen: np.ndarray, baseline: str
) -> Arrays:
    from dyslexcore.attribution.integrated_gradients import integrate

    return integrate(model, sequences, chosen, tick, baseline)
