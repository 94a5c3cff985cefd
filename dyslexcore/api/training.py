"""The verbs that train."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from dyslexcore.api.accepted_forms import Input, dataset_from, plan_run, source_of
from dyslexcore.api.datasets import load_corpus
from dyslexcore.corpora.public import DEMOS
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.evaluation.in_memory import InMemory
from dyslexcore.evaluation.results import Run
from dyslexcore.models.options import RunOptions
from dyslexcore.models.registry import DEFAULT
from dyslexcore.progress import Reporter, silently
from dyslexcore.workspace import datasets
from dyslexcore.workspace.names import fitted_name


def evaluate(
    dataset: str | Dataset,
    *,
    model: Any = DEFAULT,
    protocol: str | None = None,
    name: str | None = None,
    measures: str | Sequence[str] | None = None,
    feature_table: Input | None = None,
    search: str = "none",
    candidates: int | None = None,
    folds: int | None = None,
    splits: Input | None = None,
    seed: int = 0,
    unit: str = "sentence",
    repeats: int = 1,
    target: str | None = None,
    stimulus: str = "none",
    bert: str | None = None,
    language_model: str | None = None,
    spacy_model: str | None = None,
    subtlex: str | Path | None = None,
    features: Mapping[str, str] | None = None,
    without: str | Sequence[str] = (),
    pretrain: str | Dataset | None = None,
    adjust: str | Sequence[str] | None = None,
    hold_out: str | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    replace: bool = False,
    store: bool = True,
    progress: Reporter = silently,
) -> Run:
    """Cross-validate a model by subject, and store the run.

    The same name and settings resume a run or reopen it; other settings need `replace`.

    Args:
        dataset: A dataset, or the name of a stored one. An edited copy is evaluated as it is.
        model: `lstm`, `cnn`, `svm`, `norms`, `speed`, `facts`, `additive`, `forest`, `logistic` or
            `boosting`; a scikit-learn estimator or a `Method`, as an object or as
            `PACKAGE.MODULE:NAME`; or a table with `subject` and either `score` or your own
            features.
        protocol: `recommended`, or `paper` for that of Haller et al. (2022). By default
            `recommended`, unless `search` or `pretrain` asks for the paper's.
        name: The run's. By default, the dataset, the model and any unusual settings.
        measures: `reading`, `paper`, `all`, `portable`, or their names. By default `reading`; under
            the paper's protocol, the model's own.
        feature_table: Your own features for each subject or sentence, for an estimator to read.
        search: `none`, `quick` or `paper`.
        candidates: How many settings a random search draws.
        folds: How many. By default ten, or the size of the smaller group if that is less.
        splits: Your own folds: `fold, subject, role`, and optionally `trial`.
        seed: Fixes the folds and the training.
        unit: What one score is for: a `sentence` or a `trial`.
        repeats: How often, each time with new folds.
        target: A numeric fact about subjects to predict, in place of the label.
        stimulus: What the networks know of the text: `none`, `bert-pca`, `bert-meandiff`,
            `linguistic`, or `bert` unreduced.
        bert: The name or folder of a BERT model.
        language_model: The name or folder of a causal model, for surprisal.
        spacy_model: The name or folder of a spaCy pipeline.
        subtlex: The folder of SUBTLEX-CH, in place of wordfreq.
        features: For a linguistic feature, the dataset's column that holds it.
        without: Linguistic features to leave out.
        pretrain: A dataset of other subjects, on which a network first learns to read.
        adjust: Facts such as grade or age. Gaze is judged against training controls who share them.
            By default grade, or else children's age, where it varies; `"none"` turns that off.
            The paper's protocol adjusts only for facts that are named.
        hold_out: A fact such as school. Each of its values is tested in turn, in place of `folds`.
        sensitivity: The share of dyslexia to find. It sets the threshold within each training set.
        specificity: Or the share of controls to clear. Without either, the threshold is 0.5.
        jobs: How many processes. By default one a core, up to 8.
        device: `cpu` or `cuda`, for the paper's networks.
        scheduler: The address of a Dask cluster.
        replace: Discard a run of that name.
        store: Keep the run in the workspace. Without that, it lives in memory alone.
        progress: Is called with each step's `stage`, share `done` and `seconds_left`.

    Returns:
        The `Run`, with its out-of-fold scores and metrics.

    Example:
        >>> from sklearn.naive_bayes import GaussianNB
        >>> run = dyslexcore.evaluate("study", model=GaussianNB(), folds=3)
        >>> run.name
        'study-GaussianNB-3folds'
    """
    options = _with_files(RunOptions.among(locals()))
    from dyslexcore.evaluation import runner
    from dyslexcore.workspace import run_names, training

    plan, machine = (
        plan_run(_dataset(dataset, store), options),
        runner.Machine(jobs, device, scheduler),
    )
    if not store:
        storage = InMemory(name or run_names.described_name(plan.settings))
        return runner.evaluate(plan, storage, machine, progress)
    if not name:
        name = run_names.default_name(plan.settings)
        if not plan.dataset.digest:  # an edited copy must not take the name of the original's run
            name = fitted_name(f"{name}-{plan.settings.dataset_digest[:6]}")
    return training.train(plan, name, machine, replace, progress)


def table(
    dataset: str | Dataset,
    *,
    name: str | None = None,
    splits: Input | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    replace: bool = False,
    progress: Reporter = silently,
    **options: Any,
) -> pd.DataFrame:
    """The paper's Table 1: nine runs by the paper's protocol, on the same folds.

    Args:
        dataset: A stored dataset, or its name.
        name: Starts the names of the runs.
        splits: As in `evaluate`.
        jobs: As in `evaluate`.
        device: As in `evaluate`.
        scheduler: As in `evaluate`.
        replace: Discard runs of those names.
        progress: As in `evaluate`.
        **options: Those of `evaluate`, except `model`, `stimulus` and `target`.

    Returns:
        A row for each `level`, `model` and `stimulus`: each metric's mean of folds and standard
        error (`auc`, `auc_se`, ...), the `difference` in AUC from gaze alone with its interval,
        `pooled_auc`, the paper's own figures (`paper_auc`, ...), `run` and `sources`.

    Example:
        The real table downloads language models; a request that it cannot meet fails at once.

        >>> try:
        ...     dyslexcore.table("study", folds=50)
        ... except dyslexcore.InputError as error:
        ...     print(error.kind)
        too_few_subjects
    """
    from dyslexcore.api import paper_table
    from dyslexcore.evaluation import runner

    asked = _with_files(RunOptions(splits=splits, **options))
    plans = paper_table.plan_rows(_dataset(dataset), name, asked)
    return paper_table.run_rows(plans, runner.Machine(jobs, device, scheduler), replace, progress)


def register_method(method: Any) -> None:
    """Hand over your own model, so that its stored runs and model files can be used.

    `evaluate` does this itself. dyslexcore never imports code that a stored file names.

    Args:
        method: A `Method` or a scikit-learn estimator, as an object or as `PACKAGE.MODULE:NAME`.

    Example:
        >>> dyslexcore.register_method("sklearn.naive_bayes:GaussianNB")
    """
    from dyslexcore.models.own_models import method_for

    method_for(method)


def _with_files(options: RunOptions) -> RunOptions:
    return dataclasses.replace(
        options,
        model=source_of(options.model, "the model's table"),
        splits=source_of(options.splits, "the splits table"),
        feature_table=source_of(options.feature_table, "the feature table"),
    )


def _dataset(dataset: str | Dataset, store: bool = True) -> Dataset:
    """A demo needs no files, so it is made when it is first asked for."""
    if store and isinstance(dataset, str) and dataset in DEMOS and not datasets.exists(dataset):
        return load_corpus(dataset)
    return dataset_from(dataset)
