"""By what two runs are known to have tested the same subjects in the same way."""

import hashlib

import pandas as pd


def folds_digest(assignment: pd.DataFrame, subjects: pd.DataFrame, target: str | None) -> str:
    """Of who is tested in which fold, who is trained on, and the truth about each of them."""
    truth = subjects.set_index("subject")[target or "label"].astype(float)
    rows = assignment.assign(
        role=assignment["role"] == "test", truth=assignment["subject"].map(truth)
    )
    lines = sorted(rows[sorted(rows)].to_csv(index=False, header=False).splitlines())
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:20]
