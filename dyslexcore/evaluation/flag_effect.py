"""How much of a run's result rests on doubtful recordings."""

import pandas as pd

from dyslexcore.evaluation.intervals import metric_intervals
from dyslexcore.evaluation.results import Run
from dyslexcore.quality.flags import quality_table

FEWEST_IN_GROUP = 2


def without_flagged(run: Run) -> pd.DataFrame | None:
    """The pooled AUC of `all` subjects and of the `unflagged`, from the same models.

    The columns are subjects, dyslexia, control, auc, low and high. None for a regression, and where
    no scored subject is flagged or too few of a group are not.
    """
    own = run.settings
    if own.target:
        return None
    table = quality_table(run.dataset)
    is_flagged = run.subject_scores["subject"].isin(table.loc[table["flagged"], "subject"])
    if not is_flagged.any():
        return None
    rows = []
    for name, scores in {
        "all": run.subject_scores,
        "unflagged": run.subject_scores[~is_flagged],
    }.items():
        counts = [scores.loc[scores["label"] == label, "subject"].nunique() for label in (1, 0)]
        if min(counts) < FEWEST_IN_GROUP:
            return None
        auc = metric_intervals(scores).set_index("metric").loc["auc"]
        rows.append((name, *counts, auc["value"], auc["low"], auc["high"]))
    return pd.DataFrame(rows, columns=["subjects", "dyslexia", "control", "auc", "low", "high"])
