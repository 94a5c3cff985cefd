"""What the Words page shows, and other pages that show a coloured reading."""

import pandas as pd

from dyslexcore.attribution.baselines import (
    CONTROLS,
    PEERS,
    attributions_table,
    baseline_name,
    stored_as,
)
from dyslexcore.attribution.ranking import FEWEST_READERS, kinds_verdict
from dyslexcore.attribution.ranking import verdict as ranking_verdict
from dyslexcore.attribution.word_properties import (
    PROPERTIES,
    by_property,
    correlations,
    word_properties,
)
from dyslexcore.attribution.words import SHARES as WORD_SHARES
from dyslexcore.attribution.words import group_average, sentence_texts, with_reasons
from dyslexcore.dataset.schema import TEXT_KEY
from dyslexcore.evaluation.comparison import on_same_folds
from dyslexcore.evaluation.results import Run
from dyslexcore.models.lookup import info_of

BASELINE_LABELS = {
    PEERS: "Controls on the same word",
    CONTROLS: "Controls on an average word",
    "everyone": "All readers on an average word",
    "skipped": "Skipping the word",
}


def is_explained(run: Run) -> bool:
    """Say whether every subject's attributions have been computed."""
    return run.storage.has_table(attributions_table(run.info))


def is_checked(run: Run) -> bool:
    return run.storage.has_table(stored_as("checks", PEERS))


def baseline_labels(run: Run) -> dict[str, str]:
    """Return the baselines that differ for this run's model, with their labels."""
    labels = dict(BASELINE_LABELS)
    if "departures" in run.info.reads:  # it knows no average word, only each word's norm
        labels["everyone"] = "All readers on the same word"
        if run.settings.sources:
            labels[CONTROLS] = "Controls on the same word, and an average text"
        else:
            del labels[CONTROLS]
    return labels


def compared_with(run: Run, baseline: str) -> str:
    """Say in words what the run's attributions start from."""
    return baseline_name(run.info, baseline, stimulus=bool(run.settings.sources))


def with_explanations(run: Run, words: pd.DataFrame) -> pd.DataFrame:
    """Add the column `why` to attributions: how each word was read, in plain terms."""
    return with_reasons(words, run.dataset_as_read, run.settings.adjust)


def sentences_by_strength(words: pd.DataFrame) -> pd.Series:
    """Return each sentence's sum of attributions, the one that moved the score most first."""
    totals = words.groupby(["sentence", "reading"], sort=False)["attribution"].sum()
    totals = totals.sort_values(key=abs, ascending=False).droplevel("reading")
    return totals[~totals.index.duplicated()]


def average_reading(
    words: pd.DataFrame, trial: str, sentence: str, label: int
) -> tuple[pd.DataFrame, int]:
    """Return one group's mean attributions on a text, and how many of them read it."""
    rows = words[(words["trial"] == trial) | (words["sentence"] == sentence)]
    rows = rows[(rows["label"] == label).fillna(False)]
    return group_average(rows), rows["subject"].nunique()


def other_word_runs(run: Run) -> list[str]:
    """Return the names of other runs that explain the same words, on the same folds."""
    others = {name: kept.settings() for name, kept in on_same_folds(run).items()}
    return [
        name
        for name, settings in others.items()
        if name != run.name
        and info_of(settings).explains == "words"
        and settings.shares_data_with(run.settings)
    ]


def with_word_properties(run: Run, ranking: pd.DataFrame) -> pd.DataFrame:
    """Add what is known about each ranked word, such as its length and frequency."""
    return ranking.merge(word_properties(run), on=TEXT_KEY)
