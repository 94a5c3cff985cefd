"""Our nested search against a plain PyTorch loop, and `quick` against `paper`, on the demo.

    python -m benchmarks.search cnn --candidates 30 --quick

Our time is the whole run's. The plain loop is timed on a sample: for each candidate, a few epochs
of one inner fit. That time per epoch is multiplied by the epochs that the stopping rule ran in
each of the candidate's inner fits.
"""

from argparse import ArgumentParser

import pandas as pd
from scipy import stats

import dyslexcore
from benchmarks.common import measured, scratch_workspace
from benchmarks.plain_loop import seconds_per_epoch
from dyslexcore.evaluation import planning
from dyslexcore.evaluation.folds import build_folds
from dyslexcore.evaluation.results import Run
from dyslexcore.models.networks.paper_plan import draw_candidates
from dyslexcore.models.options import RunOptions

SAMPLED_EPOCHS = 3


def timed_run(**options: object) -> tuple[Run, float]:
    plan = planning.plan(dyslexcore.load_dataset("demo"), RunOptions(**options))  # type: ignore[arg-type]
    estimate = plan.seconds()
    with measured() as usage:
        run = dyslexcore.evaluate("demo", **options)  # type: ignore[arg-type]
    print(f"{run.name}: {usage.seconds:.0f} s (estimated {estimate:.0f}), {usage.peak_gb:.1f} GB")
    return run, usage.seconds


def plain_times(run: Run) -> pd.DataFrame:
    settings = run.settings
    plan = planning.plan(
        dyslexcore.load_dataset("demo"),
        RunOptions(model=settings.model, protocol=settings.protocol, folds=settings.folds),
    )
    split = build_folds(plan.sequences, plan.assignment, drawn=True)[0].inner[0]
    candidates = draw_candidates(plan.method.info.space, settings.candidates or 0, settings.seed)
    table = pd.DataFrame(candidates)[["batch_size", "learning_rate"]]
    table["epochs"] = run.search.groupby("candidate")["epochs"].sum()
    table["seconds"] = table["epochs"] * [
        seconds_per_epoch(settings.model, candidate, plan.sequences, split, SAMPLED_EPOCHS)
        for candidate in candidates
    ]
    return table


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["cnn", "lstm"])
    parser.add_argument("--candidates", type=int, default=5, help="5 cover every batch size")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--quick", action="store_true")
    options = vars(parser.parse_args())
    with_quick = options.pop("quick")
    with scratch_workspace():
        dyslexcore.load_corpus("demo")
        paper, seconds = timed_run(**options, search="paper")
        plain = plain_times(paper)
        print(plain.to_string())
        print(f"Plain loop: {plain['seconds'].sum():.0f} s for {len(paper.search)} inner fits")
        print(f"Ratio: {plain['seconds'].sum() / seconds:.1f}")
        if with_quick:
            quick, quick_seconds = timed_run(**options, search="quick")
            print(f"quick / paper: {quick_seconds / seconds:.2f}")
            for level in ("subject", "sentence"):
                query = f"level == '{level}' and metric == 'auc'"
                ours, full = (run.fold_metrics.query(query)["value"] for run in (quick, paper))
                difference = ours - full
                print(
                    f"{level} AUC, quick - paper, over folds: {difference.mean():+.3f} "
                    f"± {stats.sem(difference):.3f} (SE); paper {full.mean():.3f}"
                )


if __name__ == "__main__":
    main()
