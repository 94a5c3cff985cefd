"""Who a run gets wrong."""

import numpy as np
import pandas as pd

from dyslexcore.data.schema import GROUP_NAMES
from dyslexcore.evaluation.metrics import THRESHOLD
from dyslexcore.evaluation.records import Run


def subject_outcomes(run: Run) -> pd.DataFrame:
    """One row a subject, the worst error first. Repeated tests of a subject are averaged."""
    subjects = run.subjects.groupby("subject", sort=False).agg(
        label=("label", "first"), score=("score", "mean")
    )
    sentences = run.predictions
    wrong = (sentences["score"] >= THRESHOLD) != (sentences["label"] == 1)
    by_subject = wrong.astype(float).groupby(sentences["subject"])
    flagged, dyslexic = subjects["score"] >= THRESHOLD, subjects["label"] == 1
    outcomes = subjects.assign(
        group=subjects["label"].map(GROUP_NAMES),
        outcome=np.select(
            [flagged & ~dyslexic, ~flagged & dyslexic], ["false alarm", "missed"], "correct"
        ),
        sentences=by_subject.size(),
        sentences_wrong=by_subject.mean(),
    )
    distance = (outcomes["score"] - outcomes["label"]).abs().sort_values(ascending=False)
    return outcomes.loc[distance.index].reset_index()
