"""A reading in time: the order of its fixations, and how its score builds up over them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from dyslexcore.dataset.schema import TEXT_KEY

USUAL_SACCADE_MS, LONGEST_PAUSE_MS = 30, 1000
NUMBERS = ["duration", "x", "y", "original_y", "landing", "onset", "saccade_duration"]
NO_WORD = -1


def path_through(fixations: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    """Return a trial's fixations on the words in `focus`, and those on no word in between.

    `word` is the row in `words`. Time spent on other sentences is cut out of `start` and `end`.
    """
    path = fixations.sort_values("index").merge(
        words[TEXT_KEY].reset_index(names="word"), "left", on=TEXT_KEY
    )
    word = path["word"]
    path = path.reindex(columns=NUMBERS).astype(float)
    pause = path["onset"].diff().shift(-1) - path["duration"]
    pause = pause.fillna(path["saccade_duration"]).fillna(USUAL_SACCADE_MS)
    path["regression"] = word < word.ffill().shift()

    focus = word.map(words["focus"].astype(float))
    kept = (focus.ffill().fillna(1) == 1) & (focus.bfill().fillna(1) == 1)
    path["joined"] = kept.shift(fill_value=False)
    path = path.assign(word=word.fillna(NO_WORD).astype(int))[kept]
    pause = pause[kept].clip(0, LONGEST_PAUSE_MS)
    end = (path["duration"] + pause).cumsum() - pause
    return path.assign(start=end - path["duration"], end=end).reset_index(drop=True)


def word_by_word(words: pd.DataFrame) -> pd.DataFrame:
    """Return the steps to play without fixations: each word's time, in the order of the text."""
    times = words.loc[words["focus"] & (words["time"] > 0), "time"].astype(float)
    steps = {"word": times.index, "duration": times, "end": times.cumsum()}
    return pd.DataFrame(steps).assign(start=times.cumsum() - times).reset_index(drop=True)


def passing_times(words: pd.DataFrame, steps: pd.DataFrame) -> pd.Series:
    """Return when the eyes are past each word for good, or else the end, in ms."""
    on_words = steps[steps["word"] >= 0]
    earliest_to_come = np.minimum.accumulate(on_words["word"].to_numpy()[::-1])[::-1]
    last = steps["end"].max() if len(steps) else 0.0
    times = np.append(on_words["end"], last)
    return pd.Series(times[np.searchsorted(earliest_to_come, words.index)], words.index)


def running_score(words: pd.DataFrame, steps: pd.DataFrame, as_share: bool) -> np.ndarray | None:
    """Return the baseline's score, then that after each step; of several sentences, their mean.

    A word's attribution is shared among its fixations by their duration. A skipped word counts
    once it is passed.
    """
    words = words[words["focus"] & words["attribution"].notna()]
    if "baseline_logit" not in words or words.empty or steps.empty:
        return None
    is_on_word = steps[["word"]].to_numpy() == words.index.to_numpy()
    spent = np.where(is_on_word, steps[["duration"]].to_numpy(), 0)
    total = spent.sum(axis=0)
    passed = steps[["end"]].to_numpy() >= words["passed"].to_numpy()
    done = np.where(total > 0, spent.cumsum(axis=0) / np.where(total > 0, total, 1), passed)
    done = np.vstack([np.zeros(len(words)), done])
    sentences = words["sentence"].to_numpy()
    sums = pd.DataFrame((done * words["attribution"].to_numpy()).T).groupby(sentences).sum()
    outputs = sums.add(words["baseline_logit"].groupby(sentences).first(), axis=0).to_numpy()
    return (expit(outputs) if as_share else outputs).mean(axis=0)
