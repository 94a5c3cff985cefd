"""Every model on the public corpora, untuned, with 95% intervals from resampling subjects.

    python -m benchmarks.accuracy DATA_FOLDER [--models A B] [--workspace FOLDER]

DATA_FOLDER holds `copco/`, with EyeBench's folds as `eyebench_splits.csv`, and `etdd70/`.
"""

from argparse import ArgumentParser
from pathlib import Path

import pandas as pd

import dyslexcore
from benchmarks.common import scratch_workspace
from dyslexcore.evaluation.results import Run
from dyslexcore.models.registry import MODELS, built_in
from dyslexcore.statistics.intervals import metric_intervals

CORPORA, REPEATS = ("copco", "etdd70"), 5


def estimate(scores: pd.DataFrame, metric: str = "auc") -> str:
    row = metric_intervals(scores).set_index("metric").loc[metric]
    return "{value:.3f} [{low:.2f}, {high:.2f}]".format(**row)


def against_speed(run: Run) -> str:
    row = dyslexcore.compare(run).set_index("run").loc[[run.name]].iloc[0]
    return "{difference:+.3f} [{difference_low:+.2f}, {difference_high:+.2f}]".format(**row)


def eyebench(model: str, splits: Path) -> dict[str, str]:
    """EyeBench reports the mean of its folds, so each fold counts as one repeat."""
    run = dyslexcore.evaluate("copco", model=model, unit="trial", splits=splits)
    tests = pd.read_csv(splits, dtype={"trial": "str"}).query("role == 'test'")
    scores = tests.merge(run.predictions, "left", validate="one_to_one")
    assert scores["score"].notna().all()
    return {
        f"EyeBench, texts {'seen' if seen else 'unseen'}": estimate(rows.assign(repeat=rows.fold))
        for seen, rows in scores.groupby(scores["text_seen"])
    }


def cross_validated(model: str, corpus: str) -> dict[str, str]:
    run = dyslexcore.evaluate(corpus, model=model, repeats=REPEATS)
    figures = {name: estimate(run.subjects, name) for name in ("auc", "accuracy", "brier")}
    figures["auc - speed"] = against_speed(run)
    return {f"{corpus} {name}": figure for name, figure in figures.items()}


def transferred(model: str) -> dict[str, str]:
    figures = {}
    for source, target in (CORPORA, CORPORA[::-1]):
        run = dyslexcore.evaluate(source, model=model, measures="portable")
        scores = dyslexcore.predict(run, target)
        for name in ("auc", "accuracy"):
            figures[f"{source} to {target} {name}"] = estimate(scores, name)
    return figures


def comprehension(model: str) -> dict[str, str]:
    run = dyslexcore.evaluate("copco", model=model, target="score_reading_comprehension_test")
    return {f"copco comprehension {name}": estimate(run.subjects, name) for name in ("r", "r2")}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--workspace", help="keep the runs here, so that a second call resumes")
    options = parser.parse_args()
    with scratch_workspace(options.workspace):
        for corpus in CORPORA:
            dyslexcore.load_corpus(corpus, folder=options.folder / corpus)
        columns = {}
        for model in options.models:
            figures = eyebench(model, options.folder / "copco" / "eyebench_splits.csv")
            for corpus in CORPORA:
                figures |= cross_validated(model, corpus)
            if "stimulus" not in built_in(model).info.reads:
                figures |= transferred(model)
            columns[model] = figures | (
                comprehension(model) if "regression" in built_in(model).info.tasks else {}
            )
        print(pd.DataFrame(columns).to_string(na_rep=""))


if __name__ == "__main__":
    main()
