"""Each subject's reading in a few numbers: their means, skipping, and what hard words cost."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset, is_fixated
from dyslexcore.dataset.schema import FIXATION_TIMES, MEASURES, SENTENCE_KEY, measure_title
from dyslexcore.models.norms.word_norms import word_traits
from dyslexcore.quality.description import subject_means

SKIPPING, LONG_WORDS, RARE_WORDS = "skipped_words", "long_word_cost", "rare_word_cost"
TITLES = {
    SKIPPING: "Words skipped (share)",
    LONG_WORDS: "Cost of long words (% per character)",
    RARE_WORDS: "Cost of rare words (% if 10× rarer)",
}
FEWEST_WORDS = 20


@dataclass(frozen=True, eq=False)
class Habits:
    """Tables by subject: `subjects` has labels and facts, `values` a column for each title."""

    subjects: pd.DataFrame
    values: pd.DataFrame
    titles: dict[str, str]
    textless: bool = False


def habits_of(dataset: Dataset) -> Habits:
    """Sum up each subject's reading. Their numbers depend on nobody else's."""
    words, fixated = dataset.words, is_fixated(dataset.words, dataset.measures)
    # A sentence without any fixation is lost data, not skipping.
    is_read = fixated.groupby([words[name] for name in SENTENCE_KEY]).transform("any")
    skipping = (~fixated[is_read]).groupby(words["subject"]).mean()
    derived = {SKIPPING: skipping} if skipping.any() else {}
    derived = {
        name: values
        for name, values in (derived | _word_costs(dataset)).items()
        if name not in dataset.measures
    }
    order = [name for name in (*FIXATION_TIMES, *MEASURES) if name in dataset.measures]
    names = list(dict.fromkeys([*order, *dataset.measures]))
    return Habits(
        dataset.subjects.set_index("subject"),
        subject_means(dataset).set_index("subject")[names].assign(**derived).astype(float),
        {name: measure_title(name, dataset.units[name]) for name in names}
        | {name: TITLES[name] for name in derived},
        not dataset.supports("text"),
    )


def _word_costs(dataset: Dataset) -> dict[str, pd.Series]:
    """Return what long and rare words cost each subject, in percent of their time on a word."""
    time = next((name for name in FIXATION_TIMES if name in dataset.measures), None)
    if time is None:
        return {}
    log_length, frequency = word_traits(dataset).astype(float).T
    traits = pd.DataFrame(
        {LONG_WORDS: np.exp(log_length).round(), RARE_WORDS: -frequency}, dataset.words.index
    )
    traits = traits.loc[:, traits.nunique() > 1]
    if traits.empty:
        return {}
    times = dataset.words[time]
    rows = traits.assign(time=np.log(times.where(times > 0))).dropna()
    slopes = {
        subject: _slopes(of_subject.to_numpy(float))
        for subject, of_subject in rows.groupby(dataset.words["subject"])
    }
    table = pd.DataFrame(list(slopes.values()), list(slopes), traits.columns, dtype=float)
    return dict((100 * np.expm1(table)).items())


def _slopes(rows: np.ndarray) -> np.ndarray:
    """Regress the last column on the others together, since long words tend to be rare."""
    centred = rows - rows.mean(axis=0)
    slopes, _, rank, _ = np.linalg.lstsq(centred[:, :-1], centred[:, -1], rcond=1e-6)
    return slopes if len(rows) >= FEWEST_WORDS and rank == len(slopes) else slopes * np.nan
