"""A run's attributions and the checks on them, computed once and stored with it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from dyslexcore.attribution.baselines import BASELINES, DEFAULT, PEERS, attributions_table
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
from dyslexcore.models.method import Info, Method
from dyslexcore.models.norms.peers import (
    fit_peers,
    for_peers,
    peer_readings,
    with_peers,
    with_texts,
)
from dyslexcore.models.own_models import info_of
from dyslexcore.models.registry import MODELS, built_in
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import Reporter


def explain_run(
    run: Run, subject: str | None, baseline: str, machine: runner.Machine, report: Reporter
) -> pd.DataFrame:
    folder = run.storage
    info = info_of(run.settings)
    require_attributions(info, baseline)
    if subject is not None:
        require_choice("subject", subject, list(run.subject_scores["subject"].unique()))
    stored = attributions_table(info, baseline)
    if folder.has_table(stored):
        table = folder.table(stored)
        return (
            table if subject is None else table[table["subject"] == subject].reset_index(drop=True)
        )
    plan = runner.stored_plan(folder)
    dataset = run.dataset_as_read
    sequences = with_texts(runner.complete_inputs(plan, folder, report)[0], dataset)
    chosen = held_out_sequences(run, sequences, subject)

    def compute(work: Work | None) -> pd.DataFrame:
        folds = [fold for fold in plan.folds() if fold.number in chosen]
        peers = None
        if info.explains == "words":
            peers = peers_by_fold(dataset, sequences, folds, baseline)
        return explain_with_models(
            plan.method, folder.models(), dataset, sequences, chosen, work, baseline, peers
        )

    if subject is not None:
        return compute(None)
    with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
        folder.add_table(stored, table := compute(work))
    return table


def require_words(run: Run) -> None:
    if info_of(run.settings).explains != "words":
        raise InputError(
            "Run '{run}' has no word attributions. Train {for_words}.",
            kind="no_attributions",
            run=run.name,
            for_words=_models_that_explain("words"),
        )


def require_attributions(info: Info, baseline: str) -> None:
    require_choice("baseline", baseline, BASELINES)
    if info.explains is None:
        raise InputError(
            "The model {model} has no attributions. Train {for_words} for words, or {for_features} "
            "for features.",
            kind="no_attributions",
            model=info.name,
            for_words=_models_that_explain("words"),
            for_features=_models_that_explain("features"),
        )


def _models_that_explain(what: str) -> str:
    return " or ".join(name for name in MODELS if built_in(name).info.explains == what)


def peers_by_fold(
    dataset: Dataset, sequences: Sequences, folds: list[Fold], baseline: str
) -> dict[int, Arrays]:
    """Fitted when they are needed, so that runs of any age have them."""
    if baseline != PEERS:
        return {fold.number: {} for fold in folds}
    readings = for_peers(sequences, dataset)
    return {fold.number: fit_peers(readings, fold.training) for fold in folds}


def held_out_sequences(
    run: Run, sequences: Sequences, subject: str | None
) -> dict[int, np.ndarray]:
    """Each fold's test sequences. One that several folds tested goes to the first."""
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
    work: Work | None = None,
    baseline: str = DEFAULT,
    peers: Mapping[int, Arrays] | None = None,
) -> pd.DataFrame:
    """Without `work`, in this process: the quicker way for one subject. `peers` are by fold."""
    if method.info.explains == "features":
        tables = [
            _feature_table(method, models[at], sequences, own) for at, own in held_out.items()
        ]
        return pd.concat(tables).sort_values("subject", kind="stable", ignore_index=True)
    peers = peers or {fold: {} for fold in held_out}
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
            table["peer_time"] = np.where(known & ~fixated, 0, values[:, 0])[
                timed.word_rows(chosen)
            ]
    return pd.concat(tables).sort_index(ignore_index=True)


def _feature_table(
    method: Method, model: FoldModel, sequences: Sequences, chosen: np.ndarray
) -> pd.DataFrame:
    """A row for each subject and feature, in logits, against the mean training subject."""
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

    return integrate(
        method.probe(model, with_peers(sequences, peers, chosen)), chosen, tick, baseline
    )
