"""A run's attributions and the checks on them, computed once and stored with it."""

from contextlib import suppress

import numpy as np
import pandas as pd

from dyslexcore.attribution import held_out, trust
from dyslexcore.attribution.baselines import BASELINES
from dyslexcore.errors import InputError, require_choice
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Unit, Work
from dyslexcore.execution.workers import Tick
from dyslexcore.messages import Option
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info, Method
from dyslexcore.models.own_models import info_of
from dyslexcore.models.registry import MODELS, built_in
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import Reporter
from dyslexcore.store.runs import RunFolder
from dyslexcore.workflows import runner

SENTENCES_CHECKED = 100  # in each fold
FOLDS_TRAINED_AGAIN = 2


def explain(
    name: str, subject: str | None, baseline: str, machine: runner.Machine, report: Reporter
) -> pd.DataFrame:
    folder = RunFolder(name)
    run = folder.open()
    require_choice("baseline", baseline, BASELINES)
    require_attributions(info := info_of(run.settings))
    if info.explains == "features" and baseline != "controls":
        raise InputError(
            "SHAP values always start from the mean training subject. Drop {baseline}.",
            kind="baseline_not_for_model",
            baseline=Option("baseline"),
        )
    if subject is not None:
        require_choice("subject", subject, list(run.subjects["subject"].unique()))
    stored = "attributions" if baseline == "controls" else f"attributions-{baseline}"
    if folder.has_table(stored):
        table = folder.table(stored)
        return (
            table if subject is None else table[table["subject"] == subject].reset_index(drop=True)
        )
    plan = runner.stored_plan(folder)
    sequences, _ = runner.complete_inputs(plan, folder, report)
    chosen = held_out.held_out_sequences(run, sequences, subject)

    def compute(work: Work | None) -> pd.DataFrame:
        dataset, models = runner.dataset_of(run.settings), folder.models()
        return held_out.explain(plan.method, models, dataset, sequences, chosen, work, baseline)

    if subject is not None:
        return compute(None)
    with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
        folder.add_table(stored, table := compute(work))
    return table


def check(name: str, machine: runner.Machine, report: Reporter) -> pd.DataFrame:
    folder = RunFolder(name)
    settings = folder.open().settings
    if info_of(settings).explains != "words":
        raise InputError(
            "Run '{run}' has no word attributions to check.", kind="no_attributions", run=name
        )
    if folder.has_table("checks"):
        return folder.table("checks")
    words = explain(name, None, "controls", machine, report)
    plan, models = runner.stored_plan(folder), folder.models()
    sequences, _ = runner.complete_inputs(plan, folder, report)
    folds = [fold for fold in plan.folds() if fold.repeat == 0]
    rng = np.random.default_rng(settings.seed)
    samples = [np.sort(rng.permutation(fold.test)[:SENTENCES_CHECKED]) for fold in folds]
    units = [
        Unit(
            f"check-{fold.number}",
            _check_fold,
            (plan.method, models[fold.number], fold, chosen, again, settings.seed),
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
        table = trust.verdicts(runner.dataset_of(settings), words, deletions, agreements)
        folder.add_table("checks", table)
    return table


def require_attributions(info: Info) -> None:
    if info.explains is None:
        offered = {name: built_in(name).info.explains for name in MODELS}
        raise InputError(
            "The model {model} has no attributions. Train {for_words} for words, or {for_features} "
            "for features.",
            kind="no_attributions",
            model=info.name,
            for_words=" or ".join(name for name in offered if offered[name] == "words"),
            for_features=" or ".join(name for name in offered if offered[name] == "features"),
        )


def _check_fold(
    sequences: Sequences,
    tick: Tick,
    method: Method,
    model: FoldModel,
    fold: Fold,
    chosen: np.ndarray,
    train_again: bool,
    seed: int,
) -> Arrays:
    from dyslexcore.attribution.experiments import experiments

    twin = None
    if train_again:
        with suppress(InputError):  # another seed may diverge
            twin = method.fit(sequences.knowing(fold.training), fold, model.settings, seed + 1)
    return experiments(method, model, twin, sequences, chosen, seed + fold.number)
