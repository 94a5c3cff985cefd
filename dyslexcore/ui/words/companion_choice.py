"""What the Words page shows beside a reading."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from dyslexcore.attribution.baselines import PEERS
from dyslexcore.attribution.words import group_average
from dyslexcore.dataset.schema import GROUP_NAMES
from dyslexcore.evaluation import comparison
from dyslexcore.evaluation.results import Run
from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.models.own_models import info_of
from dyslexcore.plots.reading import Beside
from dyslexcore.ui.shared import loading, selection
from dyslexcore.workspace.runs import RunFolder


def choose(run: Run, words: pd.DataFrame, baseline: str) -> Beside | bool:
    """As `scene_of` takes it. Only the chosen one is computed."""
    subject, trial, sentence = words[["subject", "trial", "sentence"]].iloc[0]

    def reader(title: str, name: str, who: str) -> Beside:
        return Beside(title, who, loading.subject_attributions(loading.run(name), who, baseline))

    def average(title: str, whole: pd.DataFrame, label: int) -> Beside:
        rows = whole[(whole["trial"] == trial) | (whole["sentence"] == sentence)]
        rows = rows[(rows["label"] == label).fillna(False)]
        return Beside(f"{title} · {rows['subject'].nunique()} readers", None, group_average(rows))

    options: dict[str, Callable[[], Beside | bool]] = {
        "A typical control": lambda: True,
        "Nobody": lambda: False,
    }
    whole = loading.attributions(run) if baseline == PEERS else None
    if whole is not None and not loading.dataset_of(run).textless:
        for label in sorted(run.subject_scores["label"].dropna().unique()):
            title = f"Average of the {GROUP_NAMES[label]} group"
            options[title] = partial(average, title, whole, label)
    for name in _word_runs(run):
        title = f"The same subject in the run {name}"
        options[title] = partial(reader, title, name, subject)
    readers = set(run.predictions.loc[run.predictions["sentence"] == sentence, "subject"])
    for row in loading.from_run(run, subject_outcomes).sort_values("score").itertuples():
        if row.subject in readers and row.subject != subject:
            title = f"{row.subject} · {row.group}"
            label_with_score = f"{title} · score {row.score:.2f}"
            options[label_with_score] = partial(reader, title, run.name, row.subject)
    return options[selection.choose("beside", "Show beside it", list(options))]()


def _word_runs(run: Run) -> list[str]:
    others = {
        name: RunFolder(name).settings()
        for name in comparison.on_same_folds(run)
        if name != run.name
    }
    return [
        name
        for name, own in others.items()
        if info_of(own).explains == "words" and own.shares_data_with(run.settings)
    ]
