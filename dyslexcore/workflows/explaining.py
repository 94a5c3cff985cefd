"""A run's attributions and the checks on them, computed once and stored with it."""

import dataclasses

import numpy as np
import pandas as pd

from dyslexcore.attribution import held_out, trust
from dyslexcore.attribution.baselines import BASELINES
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation import tabular
from dyslexcore.evaluation.results import RunSettings
from dyslexcore.evaluation.splits import Fold
from dyslexcore.execution.work import Unit, Work
from dyslexcore.execution.workers import Tick
from dyslexcore.models.catalogue import MODELS
from dyslexcore.models.fitted import Arrays, FoldModel, Member
from dyslexcore.models.networks import units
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
    spec = MODELS[run.settings.model]
    require_choice("baseline", baseline, BASELINES)
    if spec.explains is None:
        raise InputError(
            f"Run '{name}' uses the model {run.settings.model}, which has no attributions. "
            "Train lstm or cnn, or additive, for words, or svm for features."
        )
    if not spec.reads_words and baseline != "controls":
        raise InputError("The SVM's baseline is always the mean training subject. Drop --baseline.")
    if subject is not None:
        require_choice("subject", subject, list(run.subjects["subject"].unique()))
    stored = "attributions" if baseline == "controls" else f"attributions-{baseline}"
    if folder.has_table(stored):
        table = folder.table(stored)
        return (
            table if subject is None else table[table["subject"] == subject].reset_index(drop=True)
        )
    sequences, _ = runner.with_stimulus(runner.stored_plan(folder), folder, report)
    chosen = held_out.held_out_sequences(run, sequences, subject)

    def compute(work: Work | None) -> pd.DataFrame:
        if not spec.reads_words:
            return held_out.explain_features(folder.models(), sequences, chosen)
        dataset = runner.dataset_of(run.settings)
        return held_out.explain_words(folder.models(), dataset, sequences, chosen, work, baseline)

    if subject is not None:
        return compute(None)
    with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
        folder.add_table(stored, table := compute(work))
    return table


def check(name: str, machine: runner.Machine, report: Reporter) -> pd.DataFrame:
    folder = RunFolder(name)
    settings = folder.open().settings
    if not MODELS[settings.model].reads_words:
        raise InputError(
            f"Run '{name}' has no word attributions to check. The SVM's SHAP values are exact."
        )
    if folder.has_table("checks"):
        return folder.table("checks")
    words = explain(name, None, "controls", machine, report)
    plan, models = runner.stored_plan(folder), folder.models()
    sequences, _ = runner.with_stimulus(plan, folder, report)
    folds = [fold for fold in plan.folds() if fold.repeat == 0]
    rng, source = np.random.default_rng(settings.seed), runner.pretraining_source(settings)
    samples = [np.sort(rng.permutation(fold.test)[:SENTENCES_CHECKED]) for fold in folds]
    units = [
        Unit(
            f"check-{fold.number}",
            _check_fold,
            (settings, models[fold.number], fold, chosen, again, source),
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


def _check_fold(
    sequences: Sequences,
    tick: Tick,
    run: RunSettings,
    model: FoldModel,
    fold: Fold,
    chosen: np.ndarray,
    train_again: bool,
    source: Sequences | None,
) -> Arrays:
    from dyslexcore.attribution.experiments import experiments

    twin = None
    if train_again and run.model == "additive":
        twin = tabular.fit_model(run.model, model.settings, sequences, fold, run.seed + 1)
    elif train_again:
        candidate = units.Candidate(run.model, 0, model.settings, run.seed + 1, "cpu")
        if source is not None:
            learned = units.pretrain(sequences, tick, candidate, source)["parameters"]
            candidate = dataclasses.replace(candidate, pretrained=learned)
        member = Member(fold.final.train, (fold.final.validation,), model.weights, fold.final.key)
        trained = units.train_and_test(sequences, tick, candidate, [member], [chosen])
        if (parameters := trained.get("parameters-0")) is not None:
            twin = dataclasses.replace(model, weights=model.weights | {"parameters": parameters})
    return experiments(model, twin, sequences, chosen, run.seed + fold.number)
