"""Which words tell the groups apart? Contrasts of attributions, with subjects as the units."""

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
from dyslexcore.progress import Reporter

LEVELS = ("word", "sentence", "kind")
FEWEST_READERS = 3  # in each group
SPLITS = 20
LEAST_RELIABILITY = 0.7
EXTREME_SHARE = 0.25
ALL_WORDS = "all words"


def sides(subjects: pd.DataFrame) -> pd.Series:
    """By subject: True for dyslexia, or in a regression for the upper half of the true values."""
    subjects = subjects.drop_duplicates("subject").set_index("subject")
    if "target" not in subjects:
        return subjects["label"].dropna().astype(bool)
    truth = subjects["target"].dropna()
    return truth > truth.median() if truth.max() > truth.median() else truth == truth.max()


def weighed(words: pd.DataFrame, upper: pd.Series) -> pd.DataFrame:
    """A sentence's words share its output, so each is multiplied by their number: `value` is how
    far the output would move if every word counted as this one does."""
    words = words[words["subject"].isin(upper.index)]
    lengths = words.groupby(SENTENCE_KEY, sort=False)["attribution"].transform("size")
    shown = words.filter(["subject", *TEXT_KEY, "word", "gloss"])
    return shown.assign(value=words["attribution"] * lengths, upper=words["subject"].map(upper))


def contrasts(values: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """Largest first, with the whole ranking's `reliability` in every row."""
    means = _subject_means(values, key)
    table = _welch(means)
    items = means.drop_duplicates("item").set_index("item")[key]
    ranked = items.join(table, how="inner")
    ranked["reliability"] = _reliability(means[means["item"].isin(table.index)])
    return ranked.sort_values("contrast", ascending=False, kind="stable", ignore_index=True)


def word_contrasts(values: pd.DataFrame) -> pd.DataFrame:
    text = values.drop_duplicates(TEXT_KEY).filter([*TEXT_KEY, "word", "gloss"])
    ranked = contrasts(values, TEXT_KEY).merge(text, on=TEXT_KEY)
    return ranked[list(dict.fromkeys([*TEXT_KEY, "word", *ranked]))]


def kind_contrasts(values: pd.DataFrame, properties: pd.DataFrame) -> pd.DataFrame:
    """Each kind's contrast, and its `excess` over that of the same readers' other words."""
    text = values[TEXT_KEY].drop_duplicates().merge(properties, "left", TEXT_KEY)
    kinds = _kinds(text)
    belongs = values[TEXT_KEY].merge(text[TEXT_KEY].join(kinds), "left", TEXT_KEY)
    parts = []
    for kind in kinds:
        own = belongs[kind].to_numpy()
        inside, outside = (
            values[rows].groupby(["subject", "upper"])["value"].mean() for rows in (own, ~own)
        )
        both = pd.DataFrame({"value": inside, "excess": inside - outside})
        parts.append(both.reset_index().assign(item=kind))
    means = pd.concat(parts, ignore_index=True)
    excess = _welch(means.assign(value=means["excess"]))[["contrast", "low", "high"]]
    excess = excess.set_axis(["excess", "excess_low", "excess_high"], axis=1)
    table = _welch(means).join(excess).assign(words=kinds.sum())
    return table.loc[kinds.columns.intersection(table.index, sort=False)].reset_index(names="kind")


def verdict(ranked: pd.DataFrame, level: str) -> tuple[bool, str]:
    """Whether single rows of a ranking may be quoted, and a sentence that says so."""
    if pd.isna(reliability := ranked["reliability"].iloc[0]):
        return False, f"Too little data to tell how reliable this is: do not quote single {level}s."
    figure = f"split-half reliability {reliability:.2f}"
    if reliability >= LEAST_RELIABILITY:
        return True, f"Other readers would give much the same ranking of these {level}s ({figure})."
    return False, (
        f"This ranking is too unsteady to quote single {level}s: other readers would give another "
        f"({figure}, where {LEAST_RELIABILITY} is needed)."
    )


def kinds_verdict(kinds: pd.DataFrame) -> str:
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
    """Long and rare words are the text's outer quarter, as nearly as ties allow."""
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
    """A subject counts once, however often they read it."""
    means = values.groupby([*key, "subject", "upper"], sort=False)["value"].mean().reset_index()
    return means.assign(item=means.groupby(key, sort=False).ngroup())


def _welch(means: pd.DataFrame) -> pd.DataFrame:
    """By `item`, for those with enough readers: the difference with its 95% interval."""
    upper, lower = (
        means[means["upper"] == side].groupby("item")["value"].agg(["mean", "var", "count"])
        for side in (True, False)
    )
    upper, lower = (own[own["count"] >= FEWEST_READERS] for own in (upper, lower))
    upper, lower = upper.align(lower, "inner", axis=0)
    first, second = (own["var"] / own["count"] for own in (upper, lower))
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
    """The rank correlation between random halves of each group, raised to the whole sample by
    Spearman and Brown's formula."""
    if means["item"].nunique() < 3:
        return np.nan
    readers, items = (means[name].factorize()[0] for name in ("subject", "item"))
    upper, count = means["upper"].groupby(readers).first().to_numpy(bool), items.max() + 1
    rng, correlations = np.random.default_rng(0), []
    for _ in range(SPLITS):
        half = np.argsort(np.lexsort((rng.random(len(upper)), upper))) % 2
        cells = 4 * items + (2 * half + upper)[readers]
        sizes, sums = (np.bincount(cells, own, 4 * count) for own in (None, means["value"]))
        averages = (sums / np.where(sizes, sizes, np.nan)).reshape(count, 2, 2)
        halves = pd.DataFrame(averages[:, :, 1] - averages[:, :, 0]).dropna()
        correlations.append(halves.corr("spearman", min_periods=3).iat[0, 1])
    agreement = np.clip(pd.Series(correlations).mean(), 0, 1)
    return float(2 * agreement / (1 + agreement))


RANKING = "A ranking of words or sentences"


def rank(run: Run, level: str, machine: runner.Machine, report: Reporter) -> pd.DataFrame:
    require_choice("level", level, LEVELS)
    explaining.require_words(run)
    require_text(run.dataset_as_read, RANKING)
    table = ranked(run, explaining.explain_run(run, None, PEERS, machine, report), level)
    if table.empty:
        raise InputError(
            "In run '{run}', no {level} was read by {fewest} subjects of each group, so nothing "
            "can be ranked.",
            kind="too_few_readers",
            run=run.name,
            level="sentence" if level == "sentence" else "word",
            fewest=FEWEST_READERS,
        )
    return table


def ranked(run: Run, words: pd.DataFrame, level: str) -> pd.DataFrame:
    """Empty without a text, where no two subjects are known to have read the same thing."""
    if run.dataset_as_read.textless:
        return pd.DataFrame()
    values = weighed(words, sides(run.subject_scores))
    if level == "word":
        return word_contrasts(values)
    if level == "kind":
        return kind_contrasts(values, word_properties(run))
    table, texts = (
        contrasts(values, ["sentence"]),
        sentence_texts(run.dataset_as_read),
    )
    return table.assign(text=table["sentence"].map(texts))


def contrast_name(run: Run) -> str:
    if target := run.settings.target:
        return f"upper minus lower half in {target}"
    return "dyslexia minus control"
