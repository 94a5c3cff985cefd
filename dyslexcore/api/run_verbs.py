"""The verbs for runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from dyslexcore.api.dataset_verbs import load_corpus
from dyslexcore.api.inputs import Input, name_of, several, source_of
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.export import mark_simulated
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation.results import Run
from dyslexcore.models.catalogue import MODELS
from dyslexcore.progress import Reporter, silently
from dyslexcore.store import datasets, runs, upkeep

RUN_SETTINGS = ["dataset", "model", "stimulus", "target", "search", "folds", "seed", "simulated"]


def list_runs() -> pd.DataFrame:
    """One row for each run, oldest first, with its status and pooled AUCs."""
    rows = []
    for folder in map(runs.RunFolder, runs.names()):
        record = folder.record()
        aucs = {f"{level}_auc": auc for level, auc in record.get("pooled_auc", {}).items()}
        state = {"name": folder.name, "status": folder.status(), "started": record["started"]}
        rows.append(state | vars(folder.settings()) | aucs)
    columns = ["name", "status", *RUN_SETTINGS, "subject_auc", "sentence_auc", "started"]
    return pd.DataFrame(rows, columns=columns).sort_values("started", ignore_index=True)


def load_run(name: str) -> Run:
    """A finished run: `predictions`, `subjects`, `metrics`, `folds` and `search`."""
    return runs.RunFolder(name).open()


def evaluate(
    dataset: str | Dataset,
    *,
    model: str = "additive",
    name: str | None = None,
    measures: str | Sequence[str] | None = None,
    search: str = "none",
    candidates: int | None = None,
    folds: int = 10,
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
    pretrain: str | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    replace: bool = False,
    progress: Reporter = silently,
) -> Run:
    """Cross-validate a model by subject, and store the run.

    The same name and settings resume a run or reopen it; other settings need `replace`.
    With `target`, a numeric fact about subjects is predicted instead of the label.
    """
    from dyslexcore.workflows import planning, runner

    plan = planning.plan(
        _stored_name(dataset),
        model=model,
        measures=measures,
        search=search,
        candidates=candidates,
        folds=folds,
        splits=source_of(splits, "the splits table"),
        seed=seed,
        unit=unit,
        repeats=repeats,
        target=target,
        stimulus=stimulus,
        bert=bert,
        language_model=language_model,
        spacy_model=spacy_model,
        subtlex=subtlex,
        features=features,
        without=without,
        pretrain=pretrain,
    )
    name = name or planning.default_name(plan.settings)
    return runner.evaluate(plan, name, runner.Machine(jobs, device, scheduler), replace, progress)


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
    """The paper's Table 1: nine runs on the same folds, at both levels.

    Takes the options of `evaluate`, except `model` and `stimulus`. `name` starts the runs' names.
    """
    from dyslexcore.workflows import paper_table, runner

    given = source_of(splits, "the splits table")
    plans = paper_table.plan_rows(_stored_name(dataset), name, splits=given, **options)
    return paper_table.run_rows(plans, runner.Machine(jobs, device, scheduler), replace, progress)


def explain(
    run: str | Run,
    *,
    subject: str | None = None,
    baseline: str = "controls",
    jobs: int | None = None,
    progress: Reporter = silently,
) -> pd.DataFrame:
    """Attributions in logits, each from the fold model that held its subject out.

    A network gives a row for each word, the SVM one for each subject and feature. Positive values
    point towards dyslexia. A whole run's attributions are stored with it.
    """
    from dyslexcore.workflows import explaining, runner

    return _marked(
        explaining.explain(name_of(run), subject, baseline, runner.Machine(jobs), progress), run
    )


def check_attributions(
    run: str | Run, *, jobs: int | None = None, progress: Reporter = silently
) -> pd.DataFrame:
    """Five checks of a run's word attributions, each with a figure and a verdict."""
    from dyslexcore.workflows import explaining, runner

    return _marked(explaining.check(name_of(run), runner.Machine(jobs), progress), run)


def compare(runs: str | Run | Sequence[str | Run], *, level: str = "subject") -> pd.DataFrame:
    """Pooled AUCs with 95% intervals, and each one's paired difference from reading speed and
    from the first run. Reading speed is trained on the same folds if it has not been."""
    from dyslexcore.statistics.intervals import paired_differences
    from dyslexcore.workflows import comparing

    require_choice("level", level, ("subject", "sentence"))
    opened = _opened(runs)
    speed = comparing.speed_run(opened[0])
    references = {run.name: run for run in (speed, opened[0]) if run}
    everyone = list((references | {run.name: run for run in opened}).values())
    table = pd.concat(paired_differences(everyone, other, level) for other in references.values())
    return _marked(table.reset_index(drop=True), opened[0])


def permutation_test(
    run: str | Run,
    *,
    permutations: int = 99,
    jobs: int | None = None,
    progress: Reporter = silently,
) -> pd.DataFrame:
    """Train the run again on shuffled labels. A row for each shuffle, each with the `p` of all."""
    from dyslexcore.workflows import comparing, runner

    return _marked(
        comparing.permutation_test(name_of(run), permutations, runner.Machine(jobs), progress), run
    )


def report(
    runs: str | Run | Sequence[str | Run],
    path: str | Path | None = None,
    *,
    progress: Reporter = silently,
) -> str:
    """One HTML page that opens offline; also written to `path` if that is given.

    Missing attributions, and reading speed on the same folds, are computed first.
    """
    from dyslexcore.reporting.page import build
    from dyslexcore.workflows.comparing import speed_run

    opened = _opened(runs)
    for run in opened:
        speed_run(run, progress)
        if MODELS[run.settings.model].explains:
            explain(run, progress=progress)
    page = build(opened)
    if path is not None:
        Path(path).write_text(page, encoding="utf-8")
    return page


def rename_run(name: str, new_name: str) -> None:
    upkeep.rename_run(name, new_name)


def delete_run(name: str) -> None:
    upkeep.delete_run(name)


def _stored_name(dataset: str | Dataset) -> str:
    """The demo needs no files, so it is made when it is first asked for."""
    if dataset == "demo" and not datasets.exists("demo"):
        load_corpus("demo")
    return name_of(dataset)


def _opened(given: str | Run | Sequence[str | Run]) -> list[Run]:
    if not several(given):
        raise InputError("Name at least one run.")
    return [load_run(name) for name in dict.fromkeys(map(name_of, several(given)))]


def _marked(table: pd.DataFrame, run: str | Run) -> pd.DataFrame:
    return mark_simulated(table, runs.RunFolder(name_of(run)).settings().simulated)
