"""Compute the attributions of a run's scores: to words, or to a tabular model's features."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from dyslexcore.attribution.baselines import BASELINES, PEERS, attributions_table
from dyslexcore.attribution.words import time_measure, word_table
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import SENTENCE_KEY
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.results import FoldModels, Run
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Unit, Work
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.folds import Fold
from dyslexcore.models.lookup import built_in
from dyslexcore.models.method import Info, Method
from dyslexcore.models.norms.peers import (
    fit_peers,
    for_peers,
    peer_readings,
    with_peers,
    with_texts,
)
from dyslexcore.models.registry import MODELS
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import Reporter


def explain_run(
    run: Run, subject: str | None, baseline: str, machine: runner.Machine, report: Reporter
) -> pd.DataFrame:
    """Return the attributions of one subject, or of everyone.

    Each sentence is explained by the fold model that never saw its subject. Everyone's are computed
    by workers and stored with the run; one subject's are computed here, which is quicker.
    """
    require_attributions(run.info, baseline)
    if subject is not None:
        require_choice("subject", subject, list(run.subject_scores["subject"].unique()))
    if run.storage.has_table(name := attributions_table(run.info, baseline)):
        table = run.storage.table(name)
        if subject is not None:
            table = table[table["subject"] == subject].reset_index(drop=True)
        return table
    plan, inputs = runner.rebuild(run, report)
    dataset, models = run.dataset_as_read, run.storage.models()
    sequences = with_texts(inputs, dataset)
    chosen = _held_out_sequences(run, sequences, subject)

    def compute(work: Work | None) -> pd.DataFrame:
        folds = [fold for fold in plan.folds() if fold.number in chosen]
        peers = {}
        if run.info.explains == "words":
            peers = peers_by_fold(dataset, sequences, folds, baseline)
        return explain_with_models(
            plan.method, models, dataset, sequences, chosen, work, baseline, peers
        )

    if subject is not None:
        return compute(None)
    with runner.working_on(run, sequences, machine, report) as work:
        run.storage.add_table(name, table := compute(work))
    return table


def require_words(run: Run) -> None:
    if run.info.explains != "words":
        raise InputError(
            f"Run '{run.name}' has no word attributions. Train {_models_that_explain('words')}."
        )


def require_attributions(info: Info, baseline: str) -> None:
    require_choice("baseline", baseline, BASELINES)
    if info.explains is None:
        raise InputError(
            f"The model {info.name} has no attributions. Train {_models_that_explain('words')} for "
            f"words, or {_models_that_explain('features')} for features."
        )


def _models_that_explain(what: str) -> str:
    return " or ".join(name for name in MODELS if built_in(name).info.explains == what)


def peers_by_fold(
    dataset: Dataset, sequences: Sequences, folds: list[Fold], baseline: str
) -> dict[int, Arrays]:
    """Return how each fold's training controls read each word, if the baseline needs that."""
    if baseline != PEERS:
        return {fold.number: {} for fold in folds}
    readings = for_peers(sequences, dataset)
    return {fold.number: fit_peers(readings, fold.training) for fold in folds}


def _held_out_sequences(
    run: Run, sequences: Sequences, subject: str | None
) -> dict[int, np.ndarray]:
    """Return each fold's test sequences. One that several folds tested goes to the first."""
    scored = run.predictions.sort_values("fold").drop_duplicates(SENTENCE_KEY)
    if subject is not None:
        scored = scored[scored["subject"] == subject]
    numbered = sequences.keys.reset_index().merge(scored, on=SENTENCE_KEY)
    return {int(fold): np.sort(rows["index"].to_numpy()) for fold, rows in numbered.groupby("fold")}


def explain_with_models(
    method: Method,
    models: FoldModels,
    dataset: Dataset,
    sequences: Sequences,
    held_out: dict[int, np.ndarray],
    work: Work | None,
    baseline: str,
    peers: Mapping[int, Arrays],
) -> pd.DataFrame:
    """Return the attributions of the sequences in `held_out`, each from its fold's model.

    `models`, `held_out` and `peers` are by fold. Without `work`, this process computes them.
    """
    if method.info.explains == "features":
        tables = [
            _feature_table(method, models[fold], sequences, chosen)
            for fold, chosen in held_out.items()
        ]
        return pd.concat(tables).sort_values("subject", kind="stable", ignore_index=True)
    units = [
        Unit(
            f"{baseline}-{fold}",
            _integrate,
            (method, models[fold], chosen, baseline, peers[fold]),
            len(chosen),
        )
        for fold, chosen in held_out.items()
    ]
    if work is None:
        results = [_integrate(sequences, lambda done: None, *unit.arguments) for unit in units]
    else:
        results = work.run("Computing attributions", 1, units)
    tables = [
        word_table(dataset, sequences, chosen, method.input_names(sequences), result)
        for chosen, result in zip(held_out.values(), results, strict=True)
    ]
    if baseline == PEERS and (time := time_measure(dataset)):
        timed = for_peers(replace(sequences, measures=(time,)), dataset)
        for table, (fold, chosen) in zip(tables, held_out.items(), strict=True):
            known, values, fixated = peer_readings(peers[fold], timed, chosen)
            times = np.where(known & ~fixated, 0, values[:, 0])
            table["peer_time"] = times[timed.word_rows(chosen)]
    return pd.concat(tables).sort_index(ignore_index=True)


def _feature_table(
    method: Method, model: FoldModel, sequences: Sequences, chosen: np.ndarray
) -> pd.DataFrame:
    """Return a row for each subject and feature, in logits, against the mean training subject."""
    features, values, start = method.explain_features(model, sequences, chosen)
    firsts = chosen[np.unique(sequences.subjects[chosen], return_index=True)[1]]
    count = features.shape[1]
    return pd.DataFrame(
        {
            "subject": np.repeat(sequences.keys["subject"].to_numpy()[firsts], count),
            "feature": np.tile(features.columns, len(features)),
            "value": features.to_numpy().ravel(),
            "attribution": values.ravel(),
            "label": np.repeat(np.nan_to_num(sequences.labels[firsts]).astype(int), count),
            "baseline_logit": start,
        }
    )


def _integrate(
    sequences: Sequences,
    tick: Callable[[float], None],
    method: Method,
    model: FoldModel,
    chosen: np.ndarray,
    baseline: str,
    peers: Arrays,
) -> Arrays:
    from dyslexcore.attribution.integrated_gradients import integrate

    probe = method.probe(model, with_peers(sequences, peers, chosen))
    return integrate(probe, chosen, tick, baseline)
