"""What gaze adds: the facts alone, then reading speed, then the model, on the same folds."""

from collections.abc import Sequence

import pandas as pd

from dyslexcore.evaluation.intervals import paired_differences
from dyslexcore.evaluation.results import Run
from dyslexcore.messages import signed
from dyslexcore.models.own_models import title_of

DIFFERENCE = ["difference", "difference_low", "difference_high"]


def ladder(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each rung, simplest first, with its paired difference from the one before."""
    rungs = pd.concat(
        [paired_differences([run], runs[max(at - 1, 0)]) for at, run in enumerate(runs)],
        ignore_index=True,
    )
    rungs.loc[0, DIFFERENCE] = None
    rungs.insert(0, "rung", list(map(rung_title, runs)))
    return rungs.drop(columns=["run", "reference"])


def rung_title(run: Run) -> str:
    """Return the run's title with its facts, such as "LSTM with grade"."""
    facts = " and ".join(run.settings.adjust)
    if not run.settings.measures:
        return f"{facts[0].upper()}{facts[1:]} alone"
    return title_of(run.settings, f" with {facts}" if facts else "")


def gains(rungs: pd.DataFrame) -> list[str]:
    """A sentence for each step up."""
    return [
        f"‘{row.rung}’ {relation(row.difference_low, row.difference_high)} ‘{below}’: "
        f"{signed(row.difference)} ({signed(row.difference_low)} to {signed(row.difference_high)})."
        for below, row in zip(rungs["rung"], rungs[1:].itertuples(), strict=False)
    ]


def relation(low: float, high: float) -> str:
    """By the interval of a difference."""
    return "beats" if low > 0 else "falls short of" if high < 0 else "does not clearly differ from"
