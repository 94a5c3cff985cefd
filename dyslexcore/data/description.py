"""What each subject contributed, and how they read."""

import pandas as pd

from dyslexcore.data.dataset import Dataset, is_fixated
from dyslexcore.data.schema import GROUP_NAMES, SENTENCE_KEY


def subject_means(dataset: Dataset) -> pd.DataFrame:
    fixated = dataset.words[is_fixated(dataset.words, dataset.measures)]
    means = fixated.groupby("subject", sort=False)[dataset.measures].mean()
    return dataset.subjects[["subject", "label"]].join(means, on="subject")


def subject_overview(dataset: Dataset) -> pd.DataFrame:
    words = dataset.words[SENTENCE_KEY].assign(fixated=is_fixated(dataset.words, dataset.measures))
    lost = ~words.groupby(SENTENCE_KEY)["fixated"].any()
    counts = lost.groupby("subject").agg(sentences_shown="size", sentences_lost="sum")
    counts["share_of_words_fixated"] = words.groupby("subject")["fixated"].mean()
    subjects = dataset.subjects.assign(label=dataset.subjects["label"].map(GROUP_NAMES))
    first = subjects[["subject", "label"]].join(counts, on="subject")
    return first.join(subjects.drop(columns=first.columns, errors="ignore"))
