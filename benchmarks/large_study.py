"""A simulated study of 300 children of grades 1 to 4, a quarter of them with dyslexia.

Those with dyslexia are slower, slow down more on long words, and reread more. Children differ in
each, so the groups overlap. It shows whether a model can use a large study, and nothing about
accuracy on real readers.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

CHILDREN, SENTENCES = 300, 20


def simulate_large_study(seed: int = 1) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    places = [
        (f"s{sentence:02}", position + 1)
        for sentence in range(SENTENCES)
        for position in range(rng.integers(6, 12))
    ]
    text = pd.DataFrame(places, columns=["sentence", "position"])
    text["word"] = ["abcdefghij"[:length] for length in rng.integers(2, 11, len(text))]
    difficulty = rng.normal(0, 0.15, len(text))
    children = [_reading(text, difficulty, number, rng) for number in range(CHILDREN)]
    return pd.concat(children, ignore_index=True).assign(simulated=True)


def _reading(
    text: pd.DataFrame, difficulty: np.ndarray, number: int, rng: np.random.Generator
) -> pd.DataFrame:
    label, grade = int(number % 4 == 0), rng.integers(1, 5)
    pace = rng.normal(-0.5 * np.log(grade) + 0.22 * label, 0.18)
    length_effect = rng.normal(0.6 + 0.3 * label, 0.2)
    rereading = expit(rng.normal(-1 + 0.4 * label, 0.5))
    lengths, count = text["word"].str.len().to_numpy(), len(text)
    first = 260 * rng.lognormal(0.4 * pace + rng.normal(0, 0.08), 0.3, count)
    gaze = first + 300 * rng.lognormal(pace + length_effect * np.log(lengths / 5) + difficulty, 0.5)
    total = np.where(
        rng.random(count) < rereading, gaze + 300 * rng.lognormal(pace, 0.5, count), gaze
    )
    times = {"first_fixation_duration": first, "gaze_duration": gaze, "total_duration": total}
    is_fixated = rng.random(count) > 0.25 / lengths
    return text.assign(
        subject=f"child{number:03}",
        label=("control", "dyslexia")[label],
        grade=grade,
        **{name: np.where(is_fixated, values.round(), np.nan) for name, values in times.items()},
    )
