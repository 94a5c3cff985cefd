"""A search's inner scores, summed up for reading."""

import pandas as pd

from dyslexcore.models.search import ranking

NOT_SETTINGS = [
    *("fold", "level", "round", "candidate", "inner"),
    *("f1", "loss", "best_epoch", "epochs", "chosen"),
]


def setting_names(search: pd.DataFrame) -> list[str]:
    return [name for name in search if name not in NOT_SETTINGS]


def fold_choices(search: pd.DataFrame) -> pd.DataFrame:
    best = ranking(search).drop_duplicates(["fold", "level"])
    return best.join(_settings(search), on="candidate").sort_values(["level", "fold"])


def candidate_scores(search: pd.DataFrame) -> pd.DataFrame:
    """Each candidate's mean F1 in the first round, the only one in which all met equally."""
    by_candidate = search[search["round"] == 1].groupby("candidate")["f1"]
    chosen = search[search["chosen"]].groupby("candidate")["fold"].nunique()
    scores = by_candidate.mean(skipna=False).to_frame()
    scores["folds_chosen"] = chosen.reindex(scores.index, fill_value=0)
    return scores.join(_settings(search)).sort_values("f1", ascending=False).reset_index()


def _settings(search: pd.DataFrame) -> pd.DataFrame:
    return search.drop_duplicates("candidate").set_index("candidate")[setting_names(search)]
