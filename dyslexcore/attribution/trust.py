"""Can a run's attributions be trusted? One figure and one plain verdict for each check."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LinearRegression

from dyslexcore.attribution.words import sentence_totals
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import FIXATION_TIMES, WORD_KEY

DELETED_SHARE = 0.2
LEAST_CONVERGED, LEAST_SEED_AGREEMENT, MOST_RANDOM_AGREEMENT, MOST_EXPLAINED = 0.99, 0.7, 0.5, 0.5


def verdicts(
    dataset: Dataset, words: pd.DataFrame, deletions: pd.DataFrame, agreements: pd.DataFrame
) -> pd.DataFrame:
    """`deletions` has a row for each sampled sentence, and `agreements` one for each fold."""
    share = sentence_totals(words)["converged"].mean()
    subjects = deletions.groupby("subject")[["top", "random"]].mean()
    gain, (top, random) = subjects["top"] - subjects["random"], subjects.mean()
    margin = stats.t.ppf(0.975, len(gain) - 1) * gain.sem()
    seeds, scrambled = agreements["seed"].mean(), agreements["random"].abs().mean()
    explained, by = _explained_by_length_and_time(dataset, words)
    checks = [
        (
            "completeness",
            share,
            share >= LEAST_CONVERGED,
            (
                "The attributions add up to the model's output.",
                "Too many attributions miss the model's output.",
            ),
            f"{share:.1%} of sentences converged.",
        ),
        (
            "deletion",
            gain.mean(),
            gain.mean() > margin,
            ("The top words do drive the score.", "The top words matter no more than random ones."),
            f"Deleting the top {DELETED_SHARE:.0%} of a sentence's words moves its output by "
            f"{top:.2f}, and random ones by {random:.2f}; the difference is {gain.mean():.2f} "
            f"± {margin:.2f} (95%, over subjects).",
        ),
        (
            "seeds",
            seeds,
            seeds >= LEAST_SEED_AGREEMENT,
            (
                "Another seed picks much the same words.",
                "Another seed picks other words: trust averages, not single words.",
            ),
            f"Rank correlation {seeds:.2f} with the same model trained again.",
        ),
        (
            "random weights",
            scrambled,
            scrambled < min(MOST_RANDOM_AGREEMENT, seeds),
            (
                "The attributions depend on what was learned.",
                "An untrained model gives similar attributions.",
            ),
            f"Rank correlation {scrambled:.2f} in size with random weights, against {seeds:.2f} "
            f"between seeds.",
        ),
        (
            "length and time",
            explained,
            explained < MOST_EXPLAINED,
            (
                "They show more than long or slowly read words.",
                "They mostly mark long or slowly read words.",
            ),
            f"{explained:.0%} of the variance in their ranks follows from {by}.",
        ),
    ]
    return pd.DataFrame(
        [
            (name, value, bool(passed), texts[not passed], evidence)
            for name, value, passed, texts, evidence in checks
        ],
        columns=["check", "value", "passed", "verdict", "evidence"],
    )


def _explained_by_length_and_time(dataset: Dataset, words: pd.DataFrame) -> tuple[float, str]:
    read = words[WORD_KEY].merge(dataset.words, on=WORD_KEY)
    simple = {
        name.replace("_", " "): read[name].fillna(0)
        for name in read.filter(FIXATION_TIMES).columns[:1]
    }
    if "word" in read:
        simple["word length"] = read["word"].str.len().fillna(0)
    if not simple:
        return np.nan, "length or time, neither of which this dataset has"
    ranks, wanted = pd.DataFrame(simple).rank(), words["attribution"].rank()
    return LinearRegression().fit(ranks, wanted).score(ranks, wanted), " and ".join(simple)
