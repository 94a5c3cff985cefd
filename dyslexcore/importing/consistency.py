"""Checks across the rows of an import, which are indexed by file and row."""

from collections.abc import Collection

import pandas as pd

from dyslexcore.errors import InputError, listing


def place(rows: pd.DataFrame, at: int = 0) -> str:
    file, row = rows.index[at]
    return f"{file}, row {row}"


def one_spelling(rows: pd.DataFrame, column: str) -> None:
    """`P01` beside `p01` could put one person on both sides of a split."""
    distinct = rows.drop_duplicates(column)
    folded = distinct[column].str.casefold()
    if folded.duplicated().any():
        twins = distinct[(folded == folded[folded.duplicated()].iloc[0]).to_numpy()]
        raise InputError(
            f"Column '{column}' has '{twins[column].iloc[0]}' ({place(twins)}) and "
            f"'{twins[column].iloc[1]}' ({place(twins, 1)}). Spell each {column} one way."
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
        owner = ", ".join(f"{name} '{clash[name].iloc[0]}'" for name in key)
        values = f"{column}s" if column in ("label", "word") else f"values of '{column}'"
        raise InputError(
            f"Conflicting {values} for {owner}: '{clash[column].iloc[0]}' ({place(clash)}) and "
            f"'{clash[column].iloc[1]}' ({place(clash, 1)}). {remedy}"
        )
    return distinct.set_index(key)[column]


def split_subject_facts(
    rows: pd.DataFrame, fields: Collection[str], listed: pd.DataFrame | None, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Move the label, and own columns that never vary within a subject, to a subject table."""
    by_subject = rows.groupby("subject")
    facts = [name for name in rows if name not in fields and by_subject[name].nunique().max() == 1]
    moved = [name for name in ("label", *facts) if name in rows]
    if facts:
        notes.append(f"Kept as facts about subjects, not as measures: {listing(facts, 30)}.")
    stated = rows[["subject", *moved]].drop_duplicates()
    people = pd.DataFrame({"label": pd.NA}, index=pd.Index(rows["subject"].unique()))
    if listed is not None:
        stated = pd.concat([stated, _recorded_only(listed, people.index, notes)])
    for name in stated.columns.drop(["subject", "simulated"], errors="ignore"):
        people[name] = one_value(stated, ["subject"], name, "Give each subject one.")
    if len(unlabelled := people.index[people["label"].isna()]):
        notes.append(f"Subjects without a label, left out of training: {listing(unlabelled)}.")
    return rows.drop(columns=moved), people.reset_index(names="subject")


def _recorded_only(listed: pd.DataFrame, recorded: pd.Index, notes: list[str]) -> pd.DataFrame:
    def loosely(subject: str) -> str:
        return subject.casefold().lstrip("0")

    strangers = listed[~listed["subject"].isin(recorded)]
    unlisted = {loosely(subject): subject for subject in recorded.difference(listed["subject"])}
    for at, subject in enumerate(strangers["subject"]):
        if twin := unlisted.get(loosely(subject)):
            raise InputError(
                f"{place(strangers, at)}: subject '{subject}' is '{twin}' in the recordings. "
                "Spell it the same in both; spreadsheets drop leading zeros."
            )
    if len(strangers) == len(listed):
        raise InputError(
            f"{listed.index[0][0]} names none of the recorded subjects ({listing(recorded, 3)}); "
            f"it has {listing(listed['subject'], 3)}. Use the same ids in both."
        )
    if len(strangers):
        notes.append(f"Listed subjects without a recording: {listing(strangers['subject'])}.")
    return listed[listed["subject"].isin(recorded)]
