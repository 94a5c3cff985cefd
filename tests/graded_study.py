"""A simulated study of mixed grades, in which older children read faster."""

import numpy as np
import pandas as pd

import dyslexcore

WORDS = "the small dog ran across a frozen meadow yesterday".split()


def graded_words(labels, grades, slower=1.5, seed=0, sentences=8, prefix="kid"):
    rng, rows = np.random.default_rng(seed), []
    for number, (label, grade) in enumerate(zip(labels, grades, strict=True)):
        pace = 900 / grade**0.8 * slower**label * rng.lognormal(0, 0.08)
        for sentence in range(sentences):
            for place, word in enumerate(np.roll(WORDS, sentence)[: 5 + sentence % 4], 1):
                gaze = pace * (len(word) / 4) ** 0.4 * rng.lognormal(0, 0.25)
                total = gaze * (1 + rng.exponential(0.3))
                about = (f"{prefix}{number:02}", ("control", "dyslexia")[label], grade)
                rows.append((*about, f"s{sentence}", place, word, round(gaze), round(total)))
    columns = ["subject", "label", "grade", "sentence", "position", "word"]
    return pd.DataFrame(rows, columns=[*columns, "gaze_duration", "total_duration"])


def store_graded(name, words, **options):
    facts = {fact: "fact" for fact in ("grade", "school") if fact in words}
    return dyslexcore.import_dataset(
        name, words, keep=facts, language="en", replace=True, **options
    )


def masked_by_grade(times=1):
    """The children with dyslexia are older, so they read about as fast as the controls."""
    grades = [*[1, 2, 2, 3, 4] * 4, *[2, 3, 4, 4] * 3]
    return graded_words(([0] * 20 + [1] * 12) * times, grades * times)
