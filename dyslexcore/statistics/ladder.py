"""What gaze adds: the facts alone, then reading speed, then the model, on the same folds."""

from collections.abc import Sequence

import pandas as pd

from dyslexcore.evaluation.results import Run
from dyslexcore.models.own_models import info_of
from dyslexcore.statistics.intervals import paired_differences

DIFFERENCE = ["difference", "difference_low", "difference_high"]


def ladder(runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each rung, simplest first, with its paired difference from the one before."""
    rungs = pd.concat(
        [paired_differences([run], runs[max(at - 1, 0)]) for at, run in enumerate(runs)],
        ignore_index=True,
    )
    rungs.loc[0, ["reference", *DIFFERENCE]] = None
    rungs.insert(0, "rung", list(map(rung_title, runs)))
    return rungs


def rung_title(run: Run) -> str:
    facts, title = " and ".join(run.settings.adjust), info_of(run.settings).title
    if not run.settings.measures:
        return f"{facts[0].upper()}{facts[1:]} alone"
    return f"{title} with {facts}" if facts else title


def gains(rungs: pd.DataFrame) -> list[str]:
    """A sentence for each step up."""
    sentences = []
    for below, row in zip(rungs["rung"], rungs[1:].itertuples(), strict=False):
        verdict = "is not clearly different from"
        if row.difference_low > 0 or row.difference_high < 0:
            verdict = "beats" if row.difference > 0 else "falls short of"
        sentences.append(
            f"‘{row.rung}’ {verdict} ‘{below}’: {row.difference:+.2f} "
            f"({row.difference_low:+.2f} to {row.difference_high:+.2f})."
        )
    return sentences
