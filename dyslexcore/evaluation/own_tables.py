"""The user's own features or scores, for each subject or sentence."""

import numpy as np
import pandas as pd

from dyslexcore.dataset.schema import SENTENCE_KEY
from dyslexcore.errors import InputError
from dyslexcore.importing.tables import cells
from dyslexcore.importing.tables.files import Source
from dyslexcore.importing.tables.table import Table, read_table
from dyslexcore.messages import Option
from dyslexcore.models.folds import Fold
from dyslexcore.models.sequences import Sequences

# Our own exports have these. As features they would give the answer away, or mean nothing.
NO_FEATURES = ("label", "target", "simulated", "repeat", "role", "flagged", "threshold")


def read_own_table(source: Source, target: str | None) -> pd.DataFrame:
    """`subject`, any of the sentence's other ids and `fold`, and the columns of numbers."""
    table = read_table(source, [*SENTENCE_KEY, "fold", "score"], all_columns=True)
    keys = {name: table.find(name) for name in (*SENTENCE_KEY, "fold")}
    keys["subject"] = subject = table.require("subject")
    columns = {
        name: (cells.whole_numbers if name in ("reading", "fold") else cells.ids)(table, header)
        for name, header in keys.items()
        if header
    }
    repeated = pd.DataFrame(columns).duplicated()
    table.refuse(
        subject,
        repeated,
        "has a second row. Give each subject or sentence one.",
        kind="repeated_row",
    )
    left_out = {*keys.values(), *(table.find(name) for name in (*NO_FEATURES, target or ""))}
    own = [header for header in table.cells if header not in left_out]
    values = {_name(table, header): cells.numbers(table, header) for header in own}
    if not values:
        raise InputError("{file} has no column of numbers.", kind="no_features", file=table.name)
    return pd.DataFrame(columns | values).reset_index(drop=True)


def holds_scores(table: pd.DataFrame) -> bool:
    return list(table.columns.drop([*SENTENCE_KEY, "fold"], errors="ignore")) == ["score"]


def features_by_sequence(
    table: pd.DataFrame, inputs: Sequences, needed: np.ndarray
) -> pd.DataFrame:
    """Indexed by each sequence's first word. Every `needed` sequence must have a row."""
    key = [name for name in SENTENCE_KEY if name in table]
    if table.duplicated(key).any():
        raise InputError(
            "The features differ between folds. Give each subject or sentence one row.",
            kind="features_by_fold",
        )
    rows = inputs.keys[key].merge(table, "left", on=key, indicator="found")
    if len(lacking := needed[(rows.pop("found") == "left_only").to_numpy()[needed]]):
        raise InputError(
            "Your table has no row for {places}. Give one for each, with the dataset's ids.",
            kind="table_lacks_rows",
            places=list(
                dict.fromkeys(map(" ".join, inputs.keys[key].iloc[lacking].astype(str).values))
            ),
        )
    return rows.drop(columns=[*key, "fold"], errors="ignore").set_axis(inputs.starts)


def scores_by_sequence(table: pd.DataFrame, inputs: Sequences, folds: list[Fold]) -> pd.DataFrame:
    """A column for each fold. A score counts only for the fold that tests its subject."""
    tested = pd.concat(inputs.keys.iloc[fold.test].assign(fold=fold.number) for fold in folds)
    if "fold" not in table and tested.duplicated(SENTENCE_KEY).any():
        raise InputError(
            "These folds test a subject more than once, so the scores need a column 'fold'.",
            kind="scores_without_folds",
        )
    if "fold" in table:
        pairs = tested[["subject", "fold"]].drop_duplicates().assign(is_tested=True)
        others = table.merge(pairs, "left").query("is_tested.isna()")
        if len(others):
            raise InputError(
                "Subject '{subject}' has a score for fold {fold}, which does not test them here. "
                "Use the {folds} and {seed} of the run whose folds you exported, or its file as "
                "{splits}.",
                kind="scores_on_other_folds",
                subject=others["subject"].iloc[0],
                fold=int(others["fold"].iloc[0]),
                folds=Option("folds"),
                seed=Option("seed"),
                splits=Option("splits"),
            )
    columns = {}
    for fold in folds:
        own = table[table["fold"] == fold.number] if "fold" in table else table
        columns[fold.number] = features_by_sequence(own, inputs, fold.test)["score"]
    return pd.DataFrame(columns)


def _name(table: Table, header: str) -> str:
    return "score" if header == table.find("score") else header
