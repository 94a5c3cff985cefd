"""Which of the recorded rows count, and for whom: one eye, wanted trials, a person's sittings."""

import fnmatch
import re
from collections.abc import Iterable

import pandas as pd

from dyslexcore.dataset.schema import value_key
from dyslexcore.importing.alignment import trials
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.questions import Part, Question
from dyslexcore.messages import Note, Option, in_sequence, listing

# p1_a, p1a, p1_2 and anna_post; but P01 and sub_12 are whole names.
SITTING = re.compile(r"(.*\d)(?:[_\-. ]+\w{1,8}|[^\W\d_])|(.+)[_\-. ]+[^\W\d_]{1,8}\d?")
MOST_SITTINGS = 4


def one_eye(rows: pd.DataFrame, role: str, chosen: str | None, ledger: Ledger) -> pd.DataFrame:
    """Where a trial has rows of both eyes, those of the chosen one."""
    if "eye" not in rows:
        if chosen:
            ledger.notes.append(
                Note("No column names the eye, so all rows were used.", kind="no_eye_column")
            )
        return rows
    eyes = rows["eye"].map({cell: _side(cell) for cell in rows["eye"].dropna().unique()})
    rows = rows.drop(columns="eye")
    if eyes.nunique() < 2:
        return rows
    both = eyes.groupby(trials.screen_numbers(rows)).transform("nunique") > 1
    if not both.any():
        return rows
    sides = sorted(eyes[both].dropna().unique())
    either = in_sequence((Option("eye", side) for side in sides), " or ", kind="alternatives")
    chosen = _side(chosen) if chosen and _side(chosen) in sides else None
    ledger.questions.append(
        Question(
            Note(
                "{file} has rows for both eyes, which would count the reading twice. Which eye is "
                "to be used?",
                kind="both_eyes",
                file=rows[both.to_numpy()].index[0][0],
            ),
            Note("Choose with {either}.", kind="remedy", either=either),
            (Part("eye to use", "eye", "", {side: side for side in sides}, chosen),),
            blocking=chosen is None,
        )
    )
    if chosen is None:
        return rows
    rows = ledger.without(role, rows, both & (eyes != chosen), f"the {chosen} eye was chosen")
    return trials.renumbered(rows)


def without_trials(
    rows: pd.DataFrame, role: str, patterns: Iterable[str], ledger: Ledger
) -> pd.DataFrame:
    """In a pattern, * stands for any characters."""
    ids = rows[next(name for name in ("trial", "sentence", "order") if name in rows)].astype("str")
    distinct = ids.dropna().unique()
    for pattern in patterns:
        wanted = re.compile(fnmatch.translate(pattern.replace("[", "[[]")), re.IGNORECASE)
        if not (unwanted := ids.isin(list(filter(wanted.match, distinct)))).any():
            ledger.notes.append(
                Note(
                    "No trial is called '{pattern}', which was to be left out.",
                    kind="no_trial_to_leave_out",
                    pattern=pattern,
                )
            )
        rows = ledger.without(role, rows, unwanted, f"the trials '{pattern}' were not wanted")
        ids = ids[~unwanted.to_numpy()]
    return rows


def person_of(recording: str) -> str:
    sitting = SITTING.fullmatch(recording)
    return sitting[1] or sitting[2] if sitting else recording


def joined(rows: pd.DataFrame) -> pd.DataFrame:
    """The recording's name remains as the session, so that a text read twice has two readings."""
    if "subject" not in rows:
        return rows
    people = rows["subject"].map({name: person_of(name) for name in rows["subject"].unique()})
    is_list = not {"trial", "sentence", "order"} & set(rows)
    sessions = {} if is_list else {"session": rows.get("session", rows["subject"])}
    return rows.assign(subject=people, **sessions)


def ask_about_pairs(subjects: pd.Series, answer: bool | None, ledger: Ledger) -> None:
    """One child as two subjects would be on both sides of a split."""
    names = pd.Series(subjects.unique())
    people = names.map(person_of)
    sizes = people.map(people.value_counts())
    paired = sizes > 1
    if not answer and (paired.mean() < 0.5 or sizes.max() > MOST_SITTINGS):
        return
    example = " and ".join(names[people == people[sizes.idxmax()]][:2])
    options = {False: "a person for each recording", True: "join them"}
    ledger.questions.append(
        Question(
            Note(
                "Are recordings such as {example} of one person?",
                kind="recordings_of_one_person",
                example=example,
            ),
            Note(
                "Answer with {join} or {keep_apart}.",
                kind="remedy",
                join=Option("join_recordings", True),
                keep_apart=Option("join_recordings", False),
            ),
            (Part("recordings", "join_recordings", "", options, answer),),
            blocking=False,
        )
    )
    if answer:
        ledger.notes.append(
            Note(
                "{recordings} recordings were joined into {subjects} subjects.",
                kind="recordings_joined",
                recordings=len(names),
                subjects=people.nunique(),
            )
        )
    elif answer is None:
        ledger.notes.append(
            Note(
                "each recording was taken for a person, but these ids look like pairs: "
                "{recordings}. If they are, join them ({join_recordings_option}).",
                kind="recordings_look_paired",
                warning=True,
                recordings=listing(names[paired]),
                join_recordings_option=Option("join_recordings"),
            )
        )


def _side(eye: str) -> str:
    key = value_key(eye)
    return {"l": "left", "r": "right"}.get(key[:1], key)
