"""Tie a words file to the fixations' trials where it does not name them in the same way."""

from pathlib import PurePosixPath

import pandas as pd

from dyslexcore.importing.alignment.positions import text_key
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.ledger import Batch, Ledger
from dyslexcore.importing.questions import Question, column_part
from dyslexcore.importing.suggestions import suggest
from dyslexcore.messages import Note, Option, listing

MOST_REREADINGS = 3


def named_as_trials(listed: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """For a text a file: `story.ias` goes with the trial `Story.png`, and a lone file with any."""
    shown = rows[text_key(rows)[0]].dropna().unique() if text_key(rows) else []
    by_stem = {PurePosixPath(trial.replace("\\", "/")).stem.casefold(): trial for trial in shown}
    names = {name: by_stem.get(name.casefold(), name) for name in listed["trial"].unique()}
    if len(names) == 1 and not set(names.values()) & set(shown):
        return listed.assign(trial=shown[0]) if len(shown) == 1 else listed.drop(columns="trial")
    return listed.assign(trial=listed["trial"].map(names))


def ask_which_text(
    listed: pd.DataFrame, rows: pd.DataFrame, batch: Batch, choices: Choices, ledger: Ledger
) -> None:
    """Without a column for the text, every trial would be a reading of the whole file."""
    if text_key(listed) or "order" in listed or not text_key(rows):
        return
    ids = rows[text_key(rows)[0]]
    most = ids.groupby(rows["subject"].to_numpy()).nunique().max()
    if most == 1 or choices.columns_for("words").get("trial") == "":
        return
    found = suggest(batch.head, ["subject", "position", "word"], batch.layout.used())
    proposed = found.get("trial") or found.get("sentence") or _restarting(batch)
    blocking = most > MOST_REREADINGS or proposed is not None
    problem = Note(
        "{files} names no text, so the trials {trials} would all be readings of the whole file.",
        kind="words_name_no_text",
        files=listing(batch.names, 2),
        trials=listing(ids.unique(), 3),
    )
    ledger.questions.append(
        Question(
            Note(
                "{problem} Which of its columns names the text?", kind="which_text", problem=problem
            ),
            Note(
                "Name it with {words_trial_column}, or confirm that there is one text with "
                "{no_words_trial_column}.",
                kind="remedy",
                words_trial_column=Option("columns", f"words.trial={proposed or 'COLUMN'}"),
                no_words_trial_column=Option("columns", "words.trial="),
            ),
            (column_part("text or item", "words.trial", batch.head, proposed),),
            blocking,
        )
    )
    if not blocking:
        ledger.notes.append(
            Note("{problem}", kind="words_name_no_text", warning=True, problem=problem)
        )


def _restarting(batch: Batch) -> str | None:
    """A column that comes in blocks of several words, each block once."""
    for header in batch.headers:
        values = batch.head[header]
        blocks = (values != values.shift()).sum()
        is_free = header not in batch.layout.used()
        if is_free and 1 < values.nunique() == blocks <= len(values) / 3 and header != "line":
            return header
    return None
