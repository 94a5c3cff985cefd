"""What the Results page shows."""

from collections.abc import Sequence

import pandas as pd

from dyslexcore.evaluation.comparison import ladder, on_same_folds, rivals_below
from dyslexcore.evaluation.intervals import paired_differences, run_intervals
from dyslexcore.evaluation.metrics import metric_tables
from dyslexcore.evaluation.results import Run
from dyslexcore.messages import Note
from dyslexcore.reporting.report import build

LEVELS = ("subject", "sentence")


def main_estimate(run: Run) -> pd.Series:
    """Return the run's main metric over subjects, as `value`, `low` and `high`."""
    return run_intervals(run).set_index(["level", "metric"]).loc[("subject", run.task.main_metric)]


def all_metrics(run: Run) -> pd.DataFrame:
    """Return each metric, pooled and over folds. They follow a threshold that was moved."""
    of_folds, _ = metric_tables({level: run.scores(level) for level in LEVELS})
    return run_intervals(run).merge(of_folds, "left")


def beside_simpler_models(run: Run) -> pd.DataFrame:
    """Return a row each for the facts alone, reading speed and the run, on the same folds."""
    return ladder([*rivals_below(run), run])


def units_on_same_folds(run: Run) -> dict[str, str]:
    """Return the name of each run that can be paired with this one, and what it scores."""
    return {name: kept.settings().unit for name, kept in on_same_folds(run).items()}


def differences_from_first(runs: Sequence[Run], level: str) -> pd.DataFrame:
    return paired_differences(list(runs[1:]), runs[0], level)


def report_so_far(runs: Sequence[Run]) -> str:
    """Return the HTML report with what has been computed. Unlike `report`, it trains nothing."""
    return build(runs)


def publication_zip(runs: Sequence[Run], real_ids: bool) -> tuple[bytes, list[Note]]:
    """Return what `publish` would write, as a zip, with notes on what it lacks."""
    from dyslexcore.reporting.publication.assembly import assemble
    from dyslexcore.reporting.publication.folder import zipped

    made = assemble(runs, real_ids)
    return zipped(made.files), made.notes
