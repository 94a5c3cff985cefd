"""Simulated gaze samples, with the fixations that they were made of."""

import numpy as np
import pandas as pd

WORDS_IN_LINE, WORD_WIDTH, SACCADE_MS = 8, 100, 30


def fixations_of(seed, count, typical=220):
    """Line after line, with a regression now and then."""
    random = np.random.default_rng(seed)
    word = np.cumsum(random.choice([1, 2, -1], count, p=[0.7, 0.15, 0.15])) + random.integers(8, 16)
    duration = (typical * random.lognormal(0, 0.3, count)).clip(130).round()
    return pd.DataFrame(
        {
            "start": np.cumsum(duration + SACCADE_MS) - duration - SACCADE_MS,
            "duration": duration,
            "x": (word % WORDS_IN_LINE + 1.5) * WORD_WIDTH + random.uniform(-20, 20, count),
            "y": word // WORDS_IN_LINE * 60 + 100.0,
        }
    )


def samples_of(fixations, rate=100, noise=1.0, seed=0):
    ends = np.c_[fixations["start"], fixations["start"] + fixations["duration"]].ravel()
    time = np.arange(0, ends[-1], 1000 / rate)
    jitter = np.random.default_rng(seed).normal(0, noise, (2, len(time)))
    x, y = jitter + np.array([np.interp(time, ends, fixations[axis].repeat(2)) for axis in "xy"])
    return pd.DataFrame({"time": time.round(3), "x": x.round(2), "y": y.round(2)})


def study(counts, typical=(220, 220), size=8, spread=0.0):
    """Fixations of `size` controls and as many with dyslexia; `counts` has each group's length."""
    paces = np.random.default_rng(0).lognormal(0, spread, 2 * size)
    return pd.concat(
        fixations_of(at, counts[at % 2], typical[at % 2] * paces[at]).assign(
            subject=f"c{at:03}", label=at % 2, trial="t", simulated=True
        )
        for at in range(2 * size)
    )
