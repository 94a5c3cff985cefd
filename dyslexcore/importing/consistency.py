"""Checks across the rows of an import, which are indexed by file and row."""

import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.fields import OWN


def place(rows: pd.DataFrame, at: int = 0) -> str:
    file, row = rows.index[at]
    return f"{file}, row {row}"


def one_spelling(rows: pd.DataFrame, column: str) -> None:
    """`P01` beside `p01` could put one person on both sides of a split."""
    distinct = rows.drop_duplicates(column)
    folded = distinct[column].str.normalize("NFKC").str.casefold()
    if folded.duplicated().any():
        twins = distinct[(folded == folded[folded.duplicated()].iloc[0]).to_numpy()]
        raise InputError(
            "Column '{column}' has '{spelling}' ({place}) and '{other_spelling}' ({other_place}). "
            "Spell each {column} one way.",
            kind="two_spellings",
            column=column,
            spelling=twins[column].iloc[0],
            place=place(twins),
            other_spelling=twins[column].iloc[1],
            other_place=place(twins, 1),
        )


def first_clash(rows: pd.DataFrame, key: list[str]) -> pd.DataFrame | None:
    """The first rows that share a key, if any do."""
    repeated = rows.duplicated(key)
    if not repeated.any():
        return None
    return rows[(rows[key] == rows[key][repeated].iloc[0]).all(axis=1)]


def one_value(rows: pd.DataFrame, key: list[str], column: str, remedy: str) -> pd.Series:
    """The value of `column` for each key, refusing a key that has two."""
    distinct = rows.dropna(subset=column).drop_duplicates([*key, column])
    if (clash := first_clash(distinct, key)) is not None:
        header = column.removeprefix(OWN)
        owner = ", ".join(f"{name} '{clash[name].iloc[0]}'" for name in key)
        values = f"{column}s" if column in ("label", "word") else f"values of '{header}'"
        raise InputError(
            "Conflicting {values} for {owner}: '{value}' ({place}) and '{other_value}' "
            "({other_place}). {remedy}",
            kind="conflicting_values",
            values=values,
            owner=owner,
            value=clash[column].iloc[0],
            place=place(clash),
            other_value=clash[column].iloc[1],
            other_place=place(clash, 1),
            remedy=remedy,
        )
    return distinct.set_index(key)[column]
