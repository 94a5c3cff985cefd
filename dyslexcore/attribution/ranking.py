"""Rank words, sentences and kinds of words by how far their attributions tell the groups apart.

Each is a contrast between the two groups' means, in which a subject counts once.
"""

import numpy as np
import pandas as pd
from scipy import stats

from dyslexcore.attribution import explaining
from dyslexcore.attribution.baselines import PEERS
from dyslexcore.attribution.word_properties import word_properties
from dyslexcore.attribution.words import sentence_texts
from dyslexcore.dataset.schema import SENTENCE_KEY, TEXT_KEY
from dyslexcore.dataset.textless import require_text
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.results import Run
from dyslexcore.models.tasks import task_of
from dyslexcore.progress import Reporter

LEVELS = ("word", "sentence", "kind")
FEWEST_READERS = 3  # in each group
SPLITS = 20
LEAST_RELIABILITY = 0.7
EXTREME_SHARE = 0.25
ALL_WORDS = "all words"
RANKING = "A ranking of words or sentences"


def rank(run: Run, level: str, machine: runner.Machine, report: Reporter) -> pd.DataFrame:
    """Explain a run, and return its ranking at one of the `LEVELS`. Refuse an empty one."""
    require_choice("level", level, LEVELS)
    explaining.require_words(run)
    require_text(run.dataset_as_read, RANKING)
    table = ranked(run, explaining.explain_run(run, None, PEERS, machine, report), level)
    if table.empty:
        item = "sentence" if level == "sentence" else "word"
        raise InputError(
            f"In run '{run.name}', no {item} was read by {FEWEST_READERS} subjects of each group, "
            "so nothing can be ranked."
        )
    return table


def ranked(run: Run, words: pd.DataFrame, level: str) -> pd.DataFrame:
    """Return the ranking from a run's attributions, `words`. It is empty for data with no text."""
    dataset = run.dataset_as_read
    if not dataset.supports("text"):
        return pd.DataFrame()
    values = weighed(words, sides(run.subject_scores))
    if level == "word":
        return word_contrasts(values)
    if level == "kind":
        return kind_contrasts(values, word_properties(run))
    table = _contrasts(values, ["sentence"])
    return table.assign(text=table["sentence"].map(sentence_texts(dataset)))


def contrast_name(run: Run) -> str:
    if run.task.has_groups:
        return "dyslexia minus control"
    return f"upper minus lower half in {run.task.predicts}"


def sides(subjects: pd.DataFrame) -> pd.Series:
    """Return, by subject, True for dyslexia, or in a regression for the upper half in truth."""
    subjects = subjects.drop_duplicates("subject").set_index("subject")
    if task_of(subjects).has_groups:
        return subjects["label"].dropna().astype(bool)
    truth = subjects["target"].dropna()
    return truth > truth.median() if truth.max() > truth.median() else truth == truth.max()


def weighed(words: pd.DataFrame, upper: pd.Series) -> pd.DataFrame:
    """Add `upper` from `sides`, and `value`: the attribution times its sentence's length.

    A sentence's words share its output, so `value` is how far the output would move if every word
    counted as this one does.
    """
    words = words[words["subject"].isin(upper.index)]
    lengths = words.groupby(SENTENCE_KEY, sort=False)["attribution"].transform("size")
    shown = words.filter(["subject", *TEXT_KEY, "word", "gloss"])
    return shown.assign(value=words["attribution"] * lengths, upper=words["subject"].map(upper))


def _contrasts(values: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """Return the contrast of each `key`, largest first, with the whole ranking's `reliability`."""
    means = _subject_means(values, key)
    table = _welch(means)
    items = means.drop_duplicates("item").set_index("item")[key]
    rows = items.join(table, how="inner")
    rows["reliability"] = _reliability(means[means["item"].isin(table.index)])
    return rows.sort_values("contrast", ascending=False, kind="stable", ignore_index=True)


def word_contrasts(values: pd.DataFrame) -> pd.DataFrame:
    """Return the ranking of the text's words, from `weighed` attributions."""
    text = values.drop_duplicates(TEXT_KEY).filter([*TEXT_KEY, "word", "gloss"])
    table = _contrasts(values, TEXT_KEY).merge(text, on=TEXT_KEY)
    return table[list(dict.fromkeys([*TEXT_KEY, "word", *table]))]


def kind_contrasts(values: pd.DataFrame, properties: pd.DataFrame) -> pd.DataFrame:
    """Return each kind's contrast, and its `excess` over that of the same readers' other words."""
    text = values[TEXT_KEY].drop_duplicates().merge(properties, "left", TEXT_KEY)
    kinds = _kinds(text)
    belongs = values[TEXT_KEY].merge(text[TEXT_KEY].join(kinds), "left", TEXT_KEY)
    parts = []
    for kind in kinds:
        is_kind = belongs[kind].to_numpy()
        inside, outside = (
            values[rows].groupby(["subject", "upper"])["value"].mean()
            for rows in (is_kind, ~is_kind)
        )
        both = pd.DataFrame({"value": inside, "excess": inside - outside})
        parts.append(both.reset_index().assign(item=kind))
    means = pd.concat(parts, ignore_index=True)
    excess = _welch(means.assign(value=means["excess"]))[["contrast", "low", "high"]]
    excess = excess.set_axis(["excess", "excess_low", "excess_high"], axis=1)
    table = _welch(means).join(excess).assign(words=kinds.sum())
    return table.loc[kinds.columns.intersection(table.index, sort=False)].reset_index(names="kind")


def verdict(table: pd.DataFrame, level: str) -> tuple[bool, str]:
    """Return whether single rows of a ranking may be quoted, and a sentence that says so."""
    if pd.isna(reliability := table["reliability"].iloc[0]):
        return False, f"Too little data to tell how reliable this is: do not quote single {level}s."
    figure = f"split-half reliability {reliability:.2f}"
    if reliability >= LEAST_RELIABILITY:
        return True, f"Other readers would give much the same ranking of these {level}s ({figure})."
    return False, (
        f"This ranking is too unsteady to quote single {level}s: other readers would give another "
        f"({figure}, where {LEAST_RELIABILITY} is needed)."
    )


def kinds_verdict(kinds: pd.DataFrame) -> str:
    """Say which kinds of words tell the groups apart more, or less, than the other words."""
    ways = {"more": kinds["excess_low"] > 0, "less": kinds["excess_high"] < 0}
    return (
        " ".join(
            f"Telling the groups apart {way} than other words: {', '.join(kinds['kind'][rows])}."
            for way, rows in ways.items()
            if rows.any()
        )
        or "No kind of word clearly tells the groups apart more than the others."
    )


def _kinds(text: pd.DataFrame) -> pd.DataFrame:
    """Return a boolean column for each kind. Long and rare words are about a quarter each."""
    kinds = {ALL_WORDS: pd.Series(True, text.index)}
    for kind, name, sign in (("long", "length", 1), ("rare", "word_frequency", -1)):
        if name in text:
            ranks = (sign * text[name].astype(float)).rank(pct=True)
            kinds[f"{kind} words"] = ranks > 1 - EXTREME_SHARE
    positions = text.groupby("sentence")["position"]
    kinds["first words"] = text["position"] == positions.transform("min")
    kinds["last words"] = text["position"] == positions.transform("max")
    return pd.DataFrame(kinds).astype(bool)


def _subject_means(values: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """Return each subject's mean value for each `key`, which is numbered in `item`."""
    means = values.groupby([*key, "subject", "upper"], sort=False)["value"].mean().reset_index()
    return means.assign(item=means.groupby(key, sort=False).ngroup())


def _welch(means: pd.DataFrame) -> pd.DataFrame:
    """Return the groups' difference with Welch's interval, for each item with enough readers."""
    upper, lower = (
        means[means["upper"] == side].groupby("item")["value"].agg(["mean", "var", "count"])
        for side in (True, False)
    )
    upper, lower = (side[side["count"] >= FEWEST_READERS] for side in (upper, lower))
    upper, lower = upper.align(lower, "inner", axis=0)
    first, second = (side["var"] / side["count"] for side in (upper, lower))
    freedom = (first + second) ** 2 / (
        first**2 / (upper["count"] - 1) + second**2 / (lower["count"] - 1)
    )
    margin = np.sqrt(first + second) * stats.t.ppf(0.975, freedom.fillna(1))
    contrast = upper["mean"] - lower["mean"]
    return pd.DataFrame(
        {
            "contrast": contrast,
            "low": contrast - margin,
            "high": contrast + margin,
            "upper_readers": upper["count"],
            "lower_readers": lower["count"],
        }
    )


def _reliability(means: pd.DataFrame) -> float:
    """Return the split-half reliability of the items' contrasts.

    That is the rank correlation between random halves of each group, raised to the whole sample by
    Spearman and Brown's formula.
    """
    if means["item"].nunique() < 3:
        return np.nan
    readers, items = (means[name].factorize()[0] for name in ("subject", "item"))
    upper, count = means["upper"].groupby(readers).first().to_numpy(int), items.max() + 1
    rng, correlations = np.random.default_rng(0), []
    for _ in range(SPLITS):
        half = np.argsort(np.lexsort((rng.random(len(upper)), upper))) % 2
        cells = np.ravel_multi_index((items, half[readers], upper[readers]), (count, 2, 2))
        sizes = np.bincount(cells, minlength=4 * count)
        sums = np.bincount(cells, means["value"], minlength=4 * count)
        averages = (sums / np.where(sizes, sizes, np.nan)).reshape(count, 2, 2)
        halves = pd.DataFrame(averages[:, :, 1] - averages[:, :, 0]).dropna()
        correlations.append(halves.corr("spearman", min_periods=3).iat[0, 1])
    agreement = np.clip(pd.Series(correlations).mean(), 0, 1)
    return float(2 * agreement / (1 + agreement))
