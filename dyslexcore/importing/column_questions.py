"""Questions about a table's columns."""

import pandas as pd

from dyslexcore.dataset.schema import FIXATION_TIMES, MEASURES
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.fields import NEEDED, RECORDED, ROLE_FIELDS, title
from dyslexcore.importing.ledger import Batch
from dyslexcore.importing.questions import Part, Question, column_options, column_part
from dyslexcore.importing.recognition import role_of
from dyslexcore.importing.suggestions import are_durations, are_words, suggest
from dyslexcore.importing.tables import cells
from dyslexcore.importing.tables.headers import find_header
from dyslexcore.messages import Note, Option, in_sequence, listing


def lacking_columns(
    batch: Batch, rows: pd.DataFrame, role: str | None, unknown: Note | None
) -> Question:
    """`role` is None where the table may be anything. `unknown` says that no header is known."""
    known = batch.layout.headers
    found = suggest(rows, known, batch.layout.used())
    role = role or role_of({*known, *found})
    needed = [group for group in NEEDED[role] if not set(group) & set(known)]
    open_groups = [group[0] for group in needed if not set(group) & set(found)]
    names = [name for name in ROLE_FIELDS[role] if name in (*found, *open_groups)]
    if role == "recordings" and not set(MEASURES) & {*known, *found}:
        names += ["total_duration", "duration"]
    parts = tuple(_part(batch, role, name, found.get(name)) for name in names)
    first = needed[0][0] if needed else "subject"
    remedies = [
        Note("Its columns are {columns}.", kind="known_columns", columns=listing(batch.headers, 30))
    ]
    if proposed := column_options(parts):
        add = "If these are right, add: {proposed}" + "." * bool(open_groups)
        remedies.append(Note(add, kind="proposed_columns", proposed=proposed))
    if open_groups or not proposed:
        lacking = (open_groups or [first])[0]
        remedies.append(
            Note(
                "Map it with {column_option}.",
                kind="remedy",
                column_option=Option("columns", f"{lacking}=COLUMN"),
            )
        )
    problem = unknown or Note(
        "{files} has no column '{first}'.",
        kind="lacking_column",
        files=listing(batch.names, 2),
        first=first,
    )
    return Question(
        Note("{problem} Which column holds what?", kind="lacking_columns", problem=problem),
        in_sequence(remedies, kind="remedy"),
        parts,
    )


def with_folders_proposed(questions: list[Question], batches: list[Batch]) -> list[Question]:
    """Files that all have one name are not named after subjects, which the first cannot show."""
    for batch in batches:
        names = {name.rpartition("/")[2] for name in batch.names}
        if len(batch.names) > len(names) == 1 and "@folder" in batch.head:
            by_file = _part(batch, batch.layout.role, "subject", "@file")
            rows = batch.head.drop(columns="@file")
            questions = [
                lacking_columns(batch, rows, None, None) if by_file in one.parts else one
                for one in questions
            ]
    return questions


def stale_column(key: str, column: str, batches: list[Batch]) -> Question:
    headers = dict.fromkeys(header for batch in batches for header in batch.head)
    names = listing(name for batch in batches for name in batch.names)
    return Question(
        Note(
            "'{column}' was named for {key}, but there is no such column in {names}.",
            kind="stale_column",
            column=column,
            key=key,
            names=names,
        ),
        Note(
            "Correct {column_option}.",
            kind="remedy",
            column_option=Option("columns", f"{key}={column}"),
        ),
        (column_part(title(key.rpartition(".")[2]), key, headers, None),),
    )


def doubts(batch: Batch, rows: pd.DataFrame, choices: Choices) -> list[Question]:
    """About a table that has every column that it needs."""
    found = (_digits_for_words(batch, rows, choices), _which_duration(batch, rows, choices))
    return [question for question in found if question]


def _digits_for_words(batch: Batch, rows: pd.DataFrame, choices: Choices) -> Question | None:
    layout = batch.layout
    if "word" not in layout.headers or "word" in choices.columns_for(layout.role):
        return None
    header = layout.headers["word"][0]
    if not cells.are_numbers(rows[header]):
        return None
    rival = next((name for name in batch.headers if are_words(rows[name])), None)
    if rival is None:
        return None
    parts = [_part(batch, layout.role, "word", rival)]
    if layout.headers.get("position", (rival,)) == (rival,):
        parts.append(_part(batch, layout.role, "position", header))
    return Question(
        Note(
            "In {files}, '{column}' holds numbers, and '{rival}' looks like words. Which column "
            "holds the words?",
            kind="numbers_for_words",
            files=listing(batch.names, 2),
            column=header,
            rival=rival,
        ),
        Note("Name it, as in: {proposed}", kind="remedy", proposed=column_options(parts)),
        tuple(parts),
    )


def _which_duration(batch: Batch, rows: pd.DataFrame, choices: Choices) -> Question | None:
    """Only a known time tells a skipped word by its zero."""
    layout, said = batch.layout, choices.columns_for(batch.layout.role)
    if layout.role != "recordings" or set(FIXATION_TIMES) & set(layout.headers):
        return None
    kept = {find_header(rows, name) for name in choices.keep}
    free = [name for name in batch.headers if name not in (*layout.used(), *kept)]
    timed = [name for name in free if are_durations(rows[name])]
    if not timed or said.get("total_duration") == "":
        return None
    found = suggest(rows[timed], [], [])
    names = [name for name in (*FIXATION_TIMES, "duration") if name in found or "total" in name]
    parts = tuple(_part(batch, "recordings", name, found.get(name)) for name in names)
    has_zeros = any((cells.rough_numbers(rows[name]) == 0).any() for name in timed)
    proposed = column_options(parts) or Option("columns", "total_duration=COLUMN")
    return Question(
        Note(
            "No reading time in {files} is known by its name, so zeros would count as fixated "
            "words. Which column is the duration: {columns}?",
            kind="unknown_duration",
            files=listing(batch.names, 2),
            columns=listing(timed),
        ),
        Note(
            "Name it, as in {proposed}, or say that none is with {no_total_duration_column}.",
            kind="remedy",
            proposed=proposed,
            no_total_duration_column=Option("columns", "total_duration="),
        ),
        parts,
        blocking=has_zeros and "fixation_count" not in layout.headers,
    )


def _part(batch: Batch, role: str, name: str, proposed: str | None) -> Part:
    key = name if role in RECORDED else f"{role}.{name}"
    return column_part(title(name), key, batch.head, proposed)
