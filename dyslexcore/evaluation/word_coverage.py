"""How much of a run's text its frequency lists knew. A low share points to a wrong language."""

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.evaluation.results import Run
from dyslexcore.models.method import Info
from dyslexcore.models.options import RunSettings
from dyslexcore.stimulus.frequency import has_wordfreq, share_listed
from dyslexcore.stimulus.sources import base_language
from dyslexcore.stimulus.text import text_table

TABLE = "words_found"


def coverage_tables(settings: RunSettings, info: Info, dataset: Dataset) -> dict[str, pd.DataFrame]:
    """What to store with the run, since a list may be gone or changed when the run is read."""
    lists = {
        feature: source
        for feature, source in settings.sources.items()
        if source.startswith(("wordfreq:", "subtlex:"))
    }
    if "traits" in info.reads and has_wordfreq(language := base_language(dataset)):
        lists["word_frequency"] = f"wordfreq:{language}"
    if not lists or "word" not in dataset.words:
        return {}
    words = text_table(dataset)["word"]
    rows = [(name, source, share_listed(name, source, words)) for name, source in lists.items()]
    return {TABLE: pd.DataFrame(rows, columns=["feature", "source", "share"]).dropna()}


def run_notes(run: Run) -> list[str]:
    folder = run.storage
    if not folder.has_table(TABLE):
        return []
    return [
        f"{feature.replace('_', ' ').capitalize()} was found in {_title(source)} for {share:.1%} "
        "of the text's words" + ("." if share == 1 else "; what it lacks counted as its rarest.")
        for feature, source, share in folder.table(TABLE).itertuples(index=False)
    ]


def _title(source: str) -> str:
    kind, _, language = source.partition(":")
    return "SUBTLEX-CH" if kind == "subtlex" else f"wordfreq's list ({language})"
