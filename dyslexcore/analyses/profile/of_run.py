"""The reading profile of a run's subject."""

from functools import lru_cache

import pandas as pd

from dyslexcore.analyses.profile import wording
from dyslexcore.analyses.profile.percentiles import Profile, profile
from dyslexcore.analyses.profile.reading_habits import TITLES, Habits, habits_of
from dyslexcore.dataset.facts import usual_adjustment
from dyslexcore.dataset.schema import MEASURES, PORTABLE_MEASURES
from dyslexcore.errors import require_choice
from dyslexcore.evaluation.results import Run, RunStorage
from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.models.settings import RunSettings

MAIN = (*PORTABLE_MEASURES, "regression_in_flag", "regression_out_flag", *TITLES)


def profile_in(run: Run, subject: str) -> Profile:
    """Among controls with the facts that the run adjusts for, or else with their grade or age."""
    habits, usual_facts = _habits(run)
    require_choice("subject", subject, list(habits.subjects.index))
    return profile(habits, run.settings.adjust or usual_facts, subject)


def profile_table(found: Profile) -> pd.DataFrame:
    """For a file, which must say by itself who the controls were."""
    notes = " ".join(found.notes)
    return found.table.assign(compared_with=wording.comparison(found), notes=notes)


def main_rows(run: RunSettings, table: pd.DataFrame) -> pd.DataFrame:
    """What fits one picture: positions, saccades and own measures that the run ignores do not."""
    table = table.dropna(subset="percentile")
    names = table["measure"]
    is_main = names.isin([*MAIN, *(name for name in run.measures if name not in MEASURES)])
    return table[is_main] if (is_main & ~names.isin(TITLES)).any() else table


def summary(run: Run, found: Profile) -> str:
    """How the subject read, and what that may have to do with their score."""
    rows = main_rows(run.settings, found.table)
    reading = wording.reading(found, rows)
    outcomes = subject_outcomes(run).set_index("subject")
    saw_measures = run.settings.measures and not run.settings.table_digest
    if run.settings.target or not saw_measures or rows.empty or found.subject not in outcomes.index:
        return reading
    label, outcome = outcomes.loc[found.subject, ["label", "outcome"]]
    # A model that was not told the grade judged them against all controls.
    is_untold = outcome != "correct" and found.facts and not run.settings.adjust
    among_all = profile(_habits(run)[0], (), found.subject).table if is_untold else None
    verdict = wording.verdict(found, rows, among_all, label == 1, outcome == "correct")
    return f"{reading} {verdict}"


def _habits(run: Run) -> tuple[Habits, tuple[str, ...]]:
    return _habits_in(run.storage)


@lru_cache(maxsize=4)
def _habits_in(storage: RunStorage) -> tuple[Habits, tuple[str, ...]]:
    dataset = storage.dataset()
    return habits_of(dataset), usual_adjustment(dataset)
