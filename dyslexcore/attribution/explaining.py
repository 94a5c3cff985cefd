"""A run's attributions and the checks on them, computed once and stored with it."""

from contextlib import suppress

import numpy as np
import pandas as pd

from dyslexcore.attribution import held_out, trust
from dyslexcore.attribution.baselines import BASELINES, PEERS, attributions_table, stored_as
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.results import Run
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Unit, Work
from dyslexcore.execution.workers import Tick
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info, Method
from dyslexcore.models.norms.peers import fit_peers, for_peers, with_peers, with_texts
from dyslexcore.models.own_models import info_of
from dyslexcore.models.registry import MODELS, built_in
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import Reporter

SENTENCES_CHECKED = 100  # in each fold
FOLDS_TRAINED_AGAIN = 2


def explain(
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
    chosen = held_out.held_out_sequences(run, sequences, subject)

    def compute(work: Work | None) -> pd.DataFrame:
        folds = [fold for fold in plan.folds() if fold.number in chosen]
        peers = None
        if info.explains == "words":
            peers = _peers_by_fold(dataset, sequences, folds, baseline)
        return held_out.explain(
            plan.method, folder.models(), dataset, sequences, chosen, work, baseline, peers
        )

    if subject is not None:
        return compute(None)
    with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
        folder.add_table(stored, table := compute(work))
    return table


def check(run: Run, baseline: str, machine: runner.Machine, report: Reporter) -> pd.DataFrame:
    folder = run.storage
    require_words(run)
    require_choice("baseline", baseline, BASELINES)
    if folder.has_table(stored := stored_as("checks", baseline)):
        return folder.table(stored)
    words, settings = explain(run, None, baseline, machine, report), run.settings
    plan, models, dataset = runner.stored_plan(folder), folder.models(), run.dataset_as_read
    sequences = with_texts(runner.complete_inputs(plan, folder, report)[0], dataset)
    folds = [fold for fold in plan.folds() if fold.repeat == 0]
    peers = _peers_by_fold(dataset, sequences, folds, baseline)
    rng = np.random.default_rng(settings.seed)
    samples = [np.sort(rng.permutation(fold.test)[:SENTENCES_CHECKED]) for fold in folds]
    units = [
        Unit(
            f"{stored}-{fold.number}",
            _check_fold,
            (
                plan.method,
                models[fold.number],
                fold,
                chosen,
                again,
                settings.seed,
                baseline,
                peers[fold.number],
            ),
            1 + 9 * again,
        )
        for at, (fold, chosen) in enumerate(zip(folds, samples, strict=True))
        for again in [at < FOLDS_TRAINED_AGAIN]
    ]
    with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
        results = work.run("Checking the attributions", 1, units)
        joined = {key: np.concatenate([result[key] for result in results]) for key in results[0]}
        deletions = pd.DataFrame({key: joined[key] for key in ("top", "random")})
        deletions["subject"] = sequences.subjects[np.concatenate(samples)]
        agreements = pd.DataFrame({key: joined[f"{key}_agreement"] for key in ("seed", "random")})
        table = trust.verdicts(dataset, words, deletions, agreements)
        folder.add_table(stored, table)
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


def _peers_by_fold(
    dataset: Dataset, sequences: Sequences, folds: list[Fold], baseline: str
) -> dict[int, Arrays]:
    """Fitted when they are needed, so that runs of any age have them."""
    if baseline != PEERS:
        return {fold.number: {} for fold in folds}
    readings = for_peers(sequences, dataset)
    return {fold.number: fit_peers(readings, fold.training) for fold in folds}


def _check_fold(
    sequences: Sequences,
    tick: Tick,
    method: Method,
    model: FoldModel,
    fold: Fold,
    chosen: np.ndarray,
    train_again: bool,
    seed: int,
    baseline: str,
    peers: Arrays,
) -> Arrays:
    from dyslexcore.attribution.experiments import experiments

    twin = None
    if train_again:
        with suppress(InputError):  # another seed may diverge
            twin = method.fit(sequences.knowing(fold.training), fold, model.settings, seed + 1)
    sequences = with_peers(sequences, peers, chosen)
    return experiments(method, model, twin, sequences, chosen, seed + fold.number, baseline)
