"""From the files that a user gives to a dataset. A preview is the same, and stores nothing."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.history import Account
from dyslexcore.dataset.revisions import with_subjects
from dyslexcore.errors import InputError
from dyslexcore.importing import column_questions, labels
from dyslexcore.importing.appending import EarlierImports
from dyslexcore.importing.assembly import Assembly
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.fields import RECORDED
from dyslexcore.importing.gaze.detection import Trace
from dyslexcore.importing.ledger import Batch, Ledger
from dyslexcore.importing.questions import Part, Question, UnansweredError, blocking
from dyslexcore.importing.reader import Reader
from dyslexcore.importing.tables.files import Source
from dyslexcore.importing.tables.headers import find_columns, find_header
from dyslexcore.messages import Note, Option, listing


@dataclass(frozen=True)
class Request:
    """`before` is the dataset to add to. `leaving_out` has reasons to drop rows, with tests."""

    files: Iterable[Source]
    choices: Choices = field(default_factory=Choices)
    subjects: Iterable[Source] = ()
    words: Iterable[Source] = ()
    before: Dataset | None = None
    leaving_out: Mapping[str, Callable[[pd.DataFrame], pd.Series]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Attempt:
    """How far an import got: to a `dataset`, or to an `error`, which may be open questions.

    `choices` are those in force, and `added` the subjects that the files hold. `previews` has the
    opening of subjects' gaze samples.
    """

    batches: list[Batch]
    sheets: list[str]
    questions: list[Question]
    choices: Choices
    error: InputError | None = None
    dataset: Dataset | None = None
    added: tuple[str, ...] = ()
    previews: dict[str, Trace] = field(default_factory=dict)

    def result(self) -> Dataset:
        if self.dataset is None:
            raise self.error or AssertionError
        return self.dataset


def read_dataset(files: Iterable[Source], choices: Choices | None = None, **parts: Any) -> Dataset:
    return attempt(Request(files, choices or Choices(), **parts)).result()


def attempt(request: Request) -> Attempt:
    ledger, choices, precedent = Ledger(), request.choices, EarlierImports.of(request.before)
    so_far = Attempt(ledger.batches, ledger.sheets, ledger.questions, choices)
    try:
        choices = precedent.under(choices)
        reader = _read(request, Reader(precedent.for_reading(choices), ledger, precedent.kinds))
        codes, choices = labels.settle(reader.labels, choices, precedent, ledger)
        so_far = dataclasses.replace(so_far, choices=choices)
        ledger.stop_if_asking()
        assembly = Assembly(reader, choices, codes, request.before)
        so_far = dataclasses.replace(so_far, previews=assembly.detector.previews)
        dataset, uses = assembly.dataset(request.leaving_out)
        account = Account(ledger.column_uses(dataset), uses, choices.as_dict())
        dataset = dataclasses.replace(dataset, accounts=(account,))
        added = tuple(dataset.subjects["subject"])
        if request.before:
            dataset = with_subjects(request.before, dataset)
    except InputError as error:
        # What went wrong later may only follow from a question that is open.
        asking = blocking(ledger.questions)
        error = UnansweredError(asking) if asking else error.with_traceback(None)
        return dataclasses.replace(so_far, error=error)
    return dataclasses.replace(so_far, dataset=dataset, added=added)


def _read(request: Request, reader: Reader) -> Reader:
    for source in request.files:
        reader.read(source)
    unnamed = list(reader.ledger.batches)
    for role, sources in (("subjects", request.subjects), ("words", request.words)):
        for source in sources:
            reader.read(source, role)
    unnamed += reader.finish()
    questions = reader.ledger.questions
    questions[:] = column_questions.with_folders_proposed(questions, unnamed)
    _check_choices(request.choices, reader.ledger)
    if not blocking(reader.ledger.questions):
        _check_roles(unnamed, reader)
    return reader


def _check_choices(choices: Choices, ledger: Ledger) -> None:
    heads = [list(batch.head) for batch in ledger.batches]
    for key, column in choices.columns.items():
        if column and heads and not any(find_columns(head, column) for head in heads):
            ledger.questions.append(column_questions.stale_column(key, column, ledger.batches))
    for column in choices.keep:
        if not any(find_header(head, column) for head in heads):
            ledger.notes.append(
                Note(
                    "there is no column '{column}' to keep or ignore.",
                    kind="no_column_to_keep",
                    warning=True,
                    column=column,
                )
            )


def _check_roles(unnamed: list[Batch], reader: Reader) -> None:
    """`unnamed` are the files whose role the user did not say."""
    words, fixations, samples = (reader.batches(role) for role in RECORDED)
    if not unnamed:
        raise InputError(
            "No recordings were given. Add a report or a table of them.", kind="no_recordings"
        )
    if samples and fixations:
        raise InputError(
            "{samples} has gaze samples, and {fixations} has fixations. Give one kind only.",
            kind="samples_and_fixations",
            samples=listing(samples[0].names, 2),
            fixations=listing(fixations[0].names, 2),
        )
    fixations = fixations or samples
    if words and fixations:
        name = words[0].names[0]
        reader.ledger.questions.append(
            Question(
                Note(
                    "{fixation_files} has fixations, and {name} has measures of words. Is the "
                    "second to give its text alone?",
                    kind="fixations_and_measures",
                    fixation_files=listing(fixations[0].names, 2),
                    name=name,
                ),
                Note(
                    "If so, give it with {words_option}; otherwise import them separately.",
                    kind="remedy",
                    words_option=Option("words"),
                ),
                (Part("the text alone", "words", "", {name: name}, name),),
            )
        )
    elif not words and not fixations:
        batch = max(unnamed, key=lambda batch: len(batch.head))
        start = Note(
            "No recordings were recognised in {files}.",
            kind="no_recordings_recognised",
            files=listing(batch.names, 2),
        )
        reader.ledger.questions.append(
            column_questions.lacking_columns(batch, batch.head, "recordings", start)
        )
