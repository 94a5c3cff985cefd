"""Whether the groups read the same texts. If not, the text alone can give the label away."""

import numpy as np
import pandas as pd
from scipy import stats

from dyslexcore.dataset.dataset import Dataset, is_fixated
from dyslexcore.dataset.schema import TEXT_KEY
from dyslexcore.dataset.word_table import word_keys

# One stray reader, such as a relabelled subject, does not make a text shared.
MOST_IMBALANCE = 4  # the largest ratio between the two groups' shares of readers of a shared text
# The texts predict the labels if they reach this AUC, with a p-value below this level.
LEAST_AUC, LEVEL = 0.7, 0.01


def shared_sentences(dataset: Dataset, words: pd.DataFrame) -> pd.Index:
    """Return the ids of the sentences in `words` that both groups read, in comparable shares."""
    texts = _texts(words)
    read, labels = _who_read_what(dataset, words, texts)
    return texts.index[texts.isin(read.columns[_is_shared(read, labels)])]


def groups_read_different_texts(dataset: Dataset, subjects: pd.Series) -> bool:
    """Say whether most of what these subjects read is not shared, or predicts their labels."""
    if dataset.textless:
        return False
    words = dataset.words[dataset.words["subject"].isin(subjects)]
    table, labels = _who_read_what(dataset, words, _texts(words))
    if len(set(labels)) < 2:
        return False
    read = table.to_numpy(float)
    if read[:, _is_shared(table, labels)].sum() < read.sum() / 2:
        return True
    # A subject is judged by the other readers of their texts, as a model would judge them.
    controls, dyslexia = (_share_of_others(read, labels == label) for label in (0, 1))
    leaning = ((read * (dyslexia - controls)).sum(axis=1) / read.sum(axis=1)).round(9)
    if not np.ptp(leaning):
        return False
    cases, others = leaning[labels == 1], leaning[labels == 0]
    test = stats.mannwhitneyu(cases, others, alternative="greater")
    return bool(test.statistic >= LEAST_AUC * len(cases) * len(others) and test.pvalue < LEVEL)


def _share_of_others(read: np.ndarray, in_group: np.ndarray) -> np.ndarray:
    """Return [subject, text]: the share of a group who read it, not counting that subject."""
    member = in_group[:, None]
    by_members = read * member
    return (by_members.sum(axis=0) - by_members) / np.maximum(member.sum() - member, 1)


def _texts(words: pd.DataFrame) -> pd.Series:
    """Return a number for each sentence id, the same where two ids stand for the same words."""
    text = words.drop_duplicates(TEXT_KEY).sort_values(TEXT_KEY)
    keys = word_keys(text.assign(subject="", trial="", reading=1))
    return pd.Series(keys, text["sentence"]).groupby(level=0).first()


def _who_read_what(
    dataset: Dataset, words: pd.DataFrame, texts: pd.Series
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return who read what as [labelled subject, text], and those subjects' labels."""
    seen = is_fixated(words, dataset.measures) & words["label"].notna()
    rows = words.loc[seen, ["subject", "label", "sentence"]].drop_duplicates()
    read = rows.groupby(["subject", rows["sentence"].map(texts)]).size().unstack(fill_value=0) > 0
    return read, rows.groupby("subject")["label"].first().to_numpy(int)


def _is_shared(read: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
    shares = np.array([read[labels == label].mean().fillna(0) for label in (0, 1)], float)
    return MOST_IMBALANCE * shares.min(axis=0) >= shares.max(axis=0)
