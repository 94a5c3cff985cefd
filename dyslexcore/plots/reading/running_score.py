"""How a reading's attributions add up to its score, moment by moment."""

import numpy as np
import pandas as pd
from scipy.special import expit


def passing_times(words: pd.DataFrame, steps: pd.DataFrame) -> pd.Series:
    """When the eyes are past each word for good, or else the end. A skipped word counts then."""
    on_words = steps[steps["word"] >= 0]
    earliest_to_come = np.minimum.accumulate(on_words["word"].to_numpy()[::-1])[::-1]
    last = steps["end"].max() if len(steps) else 0.0
    times = np.append(on_words["end"], last)
    return pd.Series(times[np.searchsorted(earliest_to_come, words.index)], words.index)


def running_score(words: pd.DataFrame, steps: pd.DataFrame, as_share: bool) -> np.ndarray | None:
    """The baseline's score, then the score after each step; of several sentences, their mean.

    A word's attribution is shared among its fixations by their duration.
    """
    words = words[words["focus"] & words["attribution"].notna()]
    if "baseline_logit" not in words or words.empty or steps.empty:
        return None
    spent = (steps["word"].to_numpy()[:, None] == words.index.to_numpy()) * steps[
        ["duration"]
    ].to_numpy()
    total = spent.sum(axis=0)
    passed = steps[["end"]].to_numpy() >= words["passed"].to_numpy()
    done = np.where(total > 0, spent.cumsum(axis=0) / np.where(total > 0, total, 1), passed)
    done = np.vstack([np.zeros(len(words)), done])
    sentences = words["sentence"].to_numpy()
    sums = pd.DataFrame((done * words["attribution"].to_numpy()).T).groupby(sentences).sum()
    outputs = sums.add(words["baseline_logit"].groupby(sentences).first(), axis=0).to_numpy()
    return (expit(outputs) if as_share else outputs).mean(axis=0)
