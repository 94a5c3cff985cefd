"""Who a run gets wrong."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from dyslexcore.data.schema import GROUP_NAMES
from dyslexcore.evaluation.results import Run

MOST_VALUES = 6


def subject_outcomes(run: Run) -> pd.DataFrame:
    """One row a subject, the worst error first. Repeated tests of a subject are averaged."""
    if run.settings.target:
        return _regression_outcomes(run)
    subjects = run.subjects.groupby("subject", sort=False).agg(
        label=("label", "first"), score=("score", "mean"), threshold=("threshold", "mean")
    )
    sentences = run.predictions
    wrong = sentences["flagged"] != (sentences["label"] == 1)
    by_subject = wrong.astype(float).groupby(sentences["subject"])
    flagged, dyslexic = subjects["score"] >= subjects["threshold"], subjects["label"] == 1
    outcomes = subjects.assign(
        flagged=flagged,
        group=subjects["label"].map(GROUP_NAMES),
        outcome=np.select(
            [flagged & ~dyslexic, ~flagged & dyslexic], ["false alarm", "missed"], "correct"
        ),
        sentences=by_subject.size(),
        share_of_sentences_wrong=by_subject.mean(),
    )
    distance = ((outcomes["score"] - outcomes["threshold"]) * (1 - 2 * dyslexic)).sort_values(
        ascending=False
    )
    return outcomes.loc[distance.index].reset_index()


def error_map(runs: Sequence[Run]) -> pd.DataFrame:
    """Each subject's score from each run. Those whom most runs get wrong come first."""
    outcomes = pd.concat(
        {run.name: subject_outcomes(run) for run in runs}, names=["run"]
    ).reset_index("run")
    outcomes["wrong"] = outcomes["outcome"] != "correct"
    outcomes["distance"] = (outcomes["score"] - outcomes["label"]).abs()
    by_subject = outcomes.groupby("subject")
    outcomes["runs_wrong"], outcomes["mean_distance"] = (
        by_subject["wrong"].transform("sum"),
        by_subject["distance"].transform("mean"),
    )
    outcomes = outcomes.sort_values(["runs_wrong", "mean_distance"], ascending=False, kind="stable")
    return outcomes[
        ["subject", "group", "run", "score", "wrong", "distance", "runs_wrong"]
    ].reset_index(drop=True)


def by_fact(outcomes: pd.DataFrame, facts: pd.DataFrame, name: str) -> pd.DataFrame:
    """How often each group is flagged for each value of a fact; many numbers go into thirds."""
    values = outcomes["subject"].map(facts.set_index("subject")[name])
    if values.dtype.kind in "fi" and values.nunique() > MOST_VALUES:
        thirds = values.groupby(pd.qcut(values, 3, duplicates="drop"))
        values = thirds.transform(lambda part: f"{part.min():g} to {part.max():g}")
    values = values.astype("str").fillna("unknown").rename("value")
    rows = outcomes.groupby(["group", values])
    table = rows.agg(
        subjects=("score", "size"), flagged=("flagged", "sum"), mean_score=("score", "mean")
    )
    bounds = [
        stats.binomtest(k, n).proportion_ci()
        for k, n in zip(table["flagged"], table["subjects"], strict=True)
    ]
    table["share_flagged"] = table["flagged"] / table["subjects"]
    table[["low", "high"]] = bounds
    return table.reset_index()


def _regression_outcomes(run: Run) -> pd.DataFrame:
    subjects = run.subjects.groupby("subject").agg(
        label=("label", "first"), target=("target", "first"), score=("score", "mean")
    )
    subjects = subjects.assign(
        group=subjects["label"].map(GROUP_NAMES).fillna("unlabelled"),
        error=subjects["score"] - subjects["target"],
    )
    subjects["outcome"] = subjects["target"].map("true {:.3g}".format)
    return subjects.sort_values("error", key=abs, ascending=False).reset_index()
