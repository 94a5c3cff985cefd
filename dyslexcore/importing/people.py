"""The table of subjects: their labels and facts, from the recordings and a subjects file."""

import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.consistency import one_value, place
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.own_columns import OwnColumns, header_of, own_names
from dyslexcore.importing.tables.cells import as_text
from dyslexcore.messages import Note, listing

ONE_EACH = "Give each subject one."


def split_people(
    rows: pd.DataFrame, role: str, listed: pd.DataFrame | None, own: OwnColumns
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Move the label and the facts from the rows to a table of subjects."""
    facts, notes = own.facts(rows), own.ledger.notes
    moved = [name for name in ("label", *facts) if name in rows]
    stated = rows[["subject", *moved]].drop_duplicates()
    stated = own.kept(role, stated, dict.fromkeys(facts, "fact"))
    for name in facts:
        stated[name] = _without_slips(stated, name, notes)
    people = pd.DataFrame({"label": pd.NA}, index=pd.Index(rows["subject"].unique()))
    if listed is not None:
        listed = _recorded_only(listed, people.index, own.ledger)
        listed = own.kept("subjects", listed, dict.fromkeys(own_names(listed), "fact"))
        stated = pd.concat([stated, listed])
    if "label" in stated:
        people["label"] = one_value(stated, ["subject"], "label", ONE_EACH)
    spellings: dict[str, list[str]] = {}
    for name in own_names(stated):
        spellings.setdefault(name.casefold(), []).append(name)
    for names in spellings.values():
        people[names[0]] = one_value(_as_one_fact(stated, names), ["subject"], names[0], ONE_EACH)
    if len(unlabelled := people.index[people["label"].isna()]):
        notes.append(
            Note(
                "Subjects without a label, left out of training: {subjects}.",
                kind="unlabelled_subjects",
                subjects=listing(unlabelled),
            )
        )
    return rows.drop(columns=moved), people.reset_index(names="subject")


def _as_one_fact(stated: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Stack the columns whose names differ only in capitals, under the first name."""
    fact = names[0]
    parts = [stated[["subject", name]].rename(columns={name: fact}) for name in names]
    rows = pd.concat([part for part in parts if part[fact].notna().any()] or parts)
    if rows[fact].dtype == object:  # numbers in one file, and text in another
        rows[fact] = as_text(rows[fact])
    return rows


def _without_slips(stated: pd.DataFrame, name: str, notes: list[Note]) -> pd.Series:
    """Which of a subject's two values is the slip is not ours to guess."""
    unsteady = (stated.groupby("subject")[name].transform("nunique") > 1).to_numpy()
    if unsteady.any():
        differing = stated[unsteady].dropna(subset=name).drop_duplicates(["subject", name])
        first = differing[differing["subject"] == differing["subject"].iloc[0]]
        notes.append(
            Note(
                "'{column}' has several values for {subjects}, such as {value} ({place}) and "
                "{other_value} ({other_place}). It was left empty for them.",
                kind="unsteady_fact",
                warning=True,
                column=header_of(name),
                subjects=listing(differing["subject"].unique()),
                value=first[name].iloc[0],
                place=place(first),
                other_value=first[name].iloc[1],
                other_place=place(first, 1),
            )
        )
    return stated[name].mask(unsteady)


def _recorded_only(listed: pd.DataFrame, recorded: pd.Index, ledger: Ledger) -> pd.DataFrame:
    def loosely(subject: str) -> str:
        return subject.casefold().lstrip("0")

    is_stranger = ~listed["subject"].isin(recorded)
    strangers = listed[is_stranger]
    unlisted = {loosely(subject): subject for subject in recorded.difference(listed["subject"])}
    for at, subject in enumerate(strangers["subject"]):
        if twin := unlisted.get(loosely(subject)):
            raise InputError(
                "{place}: subject '{subject}' is '{twin}' in the recordings. Spell it the same in "
                "both; spreadsheets drop leading zeros.",
                kind="subject_spelled_differently",
                place=place(strangers, at),
                subject=subject,
                twin=twin,
            )
    if len(strangers) == len(listed):
        raise InputError(
            "{file} names none of the recorded subjects ({recorded}); it has {listed}. Use the "
            "same ids in both.",
            kind="no_subject_in_common",
            file=listed.index[0][0],
            recorded=listing(recorded, 3),
            listed=listing(listed["subject"], 3),
        )
    reason = f"there is no recording of {listing(strangers['subject'].unique())}"
    return ledger.without("subjects", listed, is_stranger, reason)
