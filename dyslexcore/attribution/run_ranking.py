"""A run's words, sentences or kinds of words, by how far they tell the groups apart."""

import pandas as pd

from dyslexcore.attribution import explaining, ranking
from dyslexcore.attribution.baselines import PEERS
from dyslexcore.attribution.word_properties import word_properties
from dyslexcore.attribution.words import sentence_texts
from dyslexcore.dataset.textless import require_text
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.results import Run
from dyslexcore.progress import Reporter

RANKING = "A ranking of words or sentences"


def rank(run: Run, level: str, machine: runner.Machine, report: Reporter) -> pd.DataFrame:
    require_choice("level", level, ranking.LEVELS)
    explaining.require_words(run)
    require_text(run.dataset_as_read, RANKING)
    table = ranked(run, explaining.explain(run, None, PEERS, machine, report), level)
    if table.empty:
        raise InputError(
            "In run '{run}', no {level} was read by {fewest} subjects of each group, so nothing "
            "can be ranked.",
            kind="too_few_readers",
            run=run.name,
            level="sentence" if level == "sentence" else "word",
            fewest=ranking.FEWEST_READERS,
        )
    return table


def ranked(run: Run, words: pd.DataFrame, level: str) -> pd.DataFrame:
    """Empty without a text, where no two subjects are known to have read the same thing."""
    if run.dataset_as_read.textless:
        return pd.DataFrame()
    values = ranking.weighed(words, ranking.sides(run.subject_scores))
    if level == "word":
        return ranking.word_contrasts(values)
    if level == "kind":
        return ranking.kind_contrasts(values, word_properties(run))
    table, texts = (
        ranking.contrasts(values, ["sentence"]),
        sentence_texts(run.dataset_as_read),
    )
    return table.assign(text=table["sentence"].map(texts))


def contrast_name(run: Run) -> str:
    if target := run.settings.target:
        return f"upper minus lower half in {target}"
    return "dyslexia minus control"
