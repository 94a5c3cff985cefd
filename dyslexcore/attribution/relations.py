"""Which kinds of words get the attribution?"""

import pandas as pd

from dyslexcore.attribution.words import SHARES
from dyslexcore.dataset.schema import TEXT_KEY

NUMERIC_PROPERTIES = ("length", "word_frequency", "surprisal")
PROPERTIES = (*NUMERIC_PROPERTIES, "part_of_speech")
BINS = 8


def word_means(words: pd.DataFrame, properties: pd.DataFrame) -> pd.DataFrame:
    """Each word of the text once, with its mean attributions over the readers in `words`."""
    means = words.groupby(TEXT_KEY)[_kinds(words)].mean().reset_index()
    return means.merge(properties, on=TEXT_KEY)


def correlations(means: pd.DataFrame) -> pd.DataFrame:
    """Spearman's rank correlation over the words of the text."""
    names, kinds = [name for name in NUMERIC_PROPERTIES if name in means], _kinds(means)
    table = means[names + kinds].corr("spearman").loc[names, kinds]
    return table.assign(words=means[names].count()).reset_index(names="property")


def by_property(means: pd.DataFrame, name: str) -> pd.DataFrame:
    """The contrast's mean and standard error over words, for each category or each of some bins."""
    means = means.dropna(subset=name)
    groups = means[name]
    if name in NUMERIC_PROPERTIES and groups.nunique() > BINS:
        groups = groups.groupby(pd.qcut(groups, BINS, duplicates="drop")).transform("mean")
    grouped = means.groupby(groups.rename("value"))["contrast"]
    return grouped.agg(mean="mean", standard_error="sem", words="size").reset_index()


def _kinds(table: pd.DataFrame) -> list[str]:
    return [name for name in ("attribution", "contrast", *SHARES) if name in table]
