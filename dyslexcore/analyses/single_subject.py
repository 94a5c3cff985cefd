"""All that is known of one subject: held out in a run, or newly scored."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dyslexcore.analyses.profile import of_run
from dyslexcore.analyses.profile.percentiles import FEW_CONTROLS, Profile, profile
from dyslexcore.analyses.profile.reading_habits import Habits, habits_of
from dyslexcore.attribution import explaining
from dyslexcore.attribution.baselines import PEERS
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import usual_adjustment, with_spellings
from dyslexcore.dataset.revisions import revised
from dyslexcore.errors import require_choice
from dyslexcore.evaluation.results import Run
from dyslexcore.evaluation.runner import Machine
from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.models.lookup import info_of
from dyslexcore.models.settings import RunSettings
from dyslexcore.progress import Reporter
from dyslexcore.scoring import predicting
from dyslexcore.scoring.model import Model, model_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Case:
    """`bounds` is the score's 95% range. `words` are attributions, if the model has them.

    `peers_from` names the dataset of the profile's controls.
    """

    subject: str
    model: str
    settings: RunSettings
    dataset: Dataset
    is_held_out: bool
    score: float
    bounds: tuple[float, float]
    threshold: float
    profile: Profile
    peers_from: str
    words: pd.DataFrame | None
    warnings: str = ""


def held_out_case(run: Run, subject: str, report: Reporter) -> Case:
    own, dataset = run.settings, run.dataset
    outcome = subject_outcomes(run).set_index("subject").loc[subject]
    bounds, words = (np.nan, np.nan), None
    if info_of(own).learns and not own.table_digest:
        tests = run.folds.loc[run.folds["role"].eq("test") & run.folds["subject"].eq(subject)]
        members = run.storage.models()
        unaware = dataclasses.replace(
            model_of(run), members=[members[fold] for fold in tests["fold"]]
        )
        row = predicting.predict(unaware, _only(dataset, [subject]), None, report).iloc[0]
        bounds = (row["low"], row["high"])
    if info_of(own).explains == "words":
        words = explaining.explain_run(run, subject, PEERS, Machine(jobs=1), report)
    return Case(
        subject=subject,
        model=run.name,
        settings=own,
        dataset=dataset,
        is_held_out=True,
        score=outcome["score"],
        bounds=bounds,
        threshold=outcome.get("threshold", np.nan),
        profile=of_run.profile_in(run, subject),
        peers_from=dataset.name,
        words=words,
    )


def new_case(
    model: Model,
    dataset: Dataset,
    subject: str,
    controls: Sequence[str] | None,
    trained_on: Dataset | None,
    report: Reporter,
) -> Case:
    """`controls` are local ones, and `trained_on` is the model's data, if that is at hand."""
    require_choice("subject", subject, list(dataset.subjects["subject"]))
    dataset = with_spellings(dataset, model.settings.adjust)
    scores = predicting.predict(
        model, _only(dataset, [subject, *(controls or ())]), None, report, controls
    )
    row = scores.set_index("subject").loc[subject]
    words = None
    if info_of(model.settings).explains == "words":
        words = predicting.explain(model, _only(dataset, [subject]), None, subject, PEERS, report)
    habits, peers_from = _among_controls(trained_on, dataset, subject, controls or ())
    return Case(
        subject=subject,
        model=model.name,
        settings=model.settings,
        dataset=dataset,
        is_held_out=False,
        score=row["score"],
        bounds=(row["low"], row["high"]),
        threshold=np.nan if model.settings.target else predicting.threshold_of(model, scores),
        profile=profile(habits, model.settings.adjust or usual_adjustment(dataset), subject),
        peers_from=peers_from,
        words=words,
        warnings=row["warnings"],
    )


def _only(dataset: Dataset, subjects: Collection[str]) -> Dataset:
    part = revised(dataset, [], words=dataset.words[dataset.words["subject"].isin(subjects)])
    return dataclasses.replace(part, name=dataset.name)


def _among_controls(
    trained_on: Dataset | None, dataset: Dataset, subject: str, local: Collection[str]
) -> tuple[Habits, str]:
    """Their own cohort's controls, or else the model's, if that data is at hand."""
    own = habits_of(dataset)
    labels = own.subjects["label"].mask(own.subjects.index.isin(local), 0)
    own = dataclasses.replace(own, subjects=own.subjects.assign(label=labels))
    has_enough = local or labels.drop(subject).eq(0).sum() >= FEW_CONTROLS
    if has_enough or trained_on is None:
        return own, dataset.name
    theirs = habits_of(with_spellings(trained_on, dataset.facts))
    titles = dict(own.titles.items() & theirs.titles.items())  # a title holds the unit

    def joined(new: pd.DataFrame, trained: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([new.loc[[subject]], trained.drop(index=subject, errors="ignore")])

    among_theirs = dataclasses.replace(
        own,
        subjects=joined(own.subjects, theirs.subjects),
        values=joined(own.values, theirs.values),
        titles={name: title for name, title in own.titles.items() if name in titles},
    )
    return among_theirs, trained_on.name
