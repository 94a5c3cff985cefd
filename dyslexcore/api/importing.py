"""The verb that imports, and the step before storing that the Upload page shows."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

from dyslexcore.api.accepted_forms import Input, several, source_of
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import TEXT_KEY
from dyslexcore.errors import InputError
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.importer import Attempt, Request, attempt
from dyslexcore.importing.tables.files import Source
from dyslexcore.messages import Note, Option
from dyslexcore.workspace import datasets
from dyslexcore.writing import write_file

FEW_WORDS_FOUND = 0.7


def import_dataset(
    name: str,
    files: Input | Sequence[Input],
    *,
    subjects: Input | Sequence[Input] | None = None,
    words: Input | Sequence[Input] | None = None,
    columns: Mapping[str, str] | None = None,
    positive: str | Sequence[str] | None = None,
    control: str | Sequence[str] = (),
    leave_out: str | Sequence[str] = (),
    keep: str | Sequence[str] | Mapping[str, str] = (),
    ignore: str | Sequence[str] = (),
    sheets: str | Sequence[str] = (),
    without_trials: str | Sequence[str] = (),
    eye: str | None = None,
    join_recordings: bool | None = None,
    strict_first_pass: bool | None = None,
    correct_lines: bool | None = None,
    textless: bool | None = None,
    detection: str | None = None,
    detection_threshold: float | None = None,
    shortest_fixation: float | None = None,
    sampling_rate: float | None = None,
    language: str | None = None,
    encoding: str | None = None,
    mapping: Source | None = None,
    save_mapping: str | Path | None = None,
    append: bool = False,
    replace: bool = False,
    dry_run: bool = False,
) -> Dataset:
    """Store recordings under `name`, as in `import_dataset("study", "report.xls")`.

    Read the result's `notes` for what was assumed, and its `accounts` for what became of every
    column and row. A failed import stores nothing.

    Args:
        name: What to call the dataset, or the one to add to.
        files: Reports or tables, also in folders and zips. Words and subjects may be among them.
        subjects: Labels and facts, one row a subject.
        words: The text, one row a word.
        columns: The header for each of our fields that is not recognised.
        positive: The labels that mean dyslexia.
        control: The labels that mean control.
        leave_out: The labels whose subjects are not trained on.
        keep: Columns to keep; or for each, `measure`, `fact`, `property` or `extra`.
        ignore: Columns not to keep.
        sheets: The sheets or R objects to read, of a file that has several.
        without_trials: Trials to leave out; `*` stands for any characters.
        eye: `left` or `right`, where a trial has both. Samples of both are otherwise averaged.
        join_recordings: Whether recordings such as `p1_a` and `p1_b` are one subject.
        strict_first_pass: A word has no first pass if a later word was fixated before it.
        correct_lines: Move each fixation to the line of text that was being read.
        textless: Whether there is no text, so that fixations stand for words. Gaze samples
            without `words` are taken so.
        detection: How fixations are found in gaze samples: `velocity` (I-VT) or `dispersion`.
        detection_threshold: In the files' unit of position, a second for velocity. By default,
            each recording's noise sets it.
        shortest_fixation: The briefest that is detected, in ms; by default 60, or two samples.
        sampling_rate: In Hz, where the samples' times do not tell it.
        language: The text's, as a code or an English name.
        encoding: The files', if the detected one is wrong.
        mapping: Saved choices, which supply what is not given.
        save_mapping: Where to save these choices.
        append: Add the subjects to the dataset, following its columns and choices.
        replace: Discard a dataset of that name.
        dry_run: Store nothing.

    Returns:
        The dataset. Its `words` have the columns subject, label, trial, sentence, reading,
        position and word, then the measures.

    Example:
        >>> pilot = dyslexcore.import_dataset(
        ...     "pilot",
        ...     "data/example_fixation_report.tsv",
        ...     words="data/example_words.csv",
        ...     subjects="data/example_subjects.csv",
        ... )
        >>> pilot.facts
        ['age']
    """
    if append and replace:
        raise InputError(
            "Use {append_option} or {replace_option}, not both.",
            kind="append_and_replace",
            append_option=Option("append"),
            replace_option=Option("replace"),
        )
    before = datasets.load(name) if append else None
    if not dry_run:
        datasets.require_free(name, replace or append)
    kinds = keep if isinstance(keep, Mapping) else dict.fromkeys(several(keep), "")
    choices = (Choices() if mapping is None else Choices.load(mapping)).overridden(
        columns=columns,
        positive=positive,
        control=control,
        leave_out=leave_out,
        keep={**kinds, **dict.fromkeys(several(ignore), "ignored")},
        sheets=sheets,
        without_trials=without_trials,
        eye=eye,
        join_recordings=join_recordings,
        strict_first_pass=strict_first_pass,
        correct_lines=correct_lines,
        textless=textless,
        detection=detection,
        detection_threshold=detection_threshold,
        shortest_fixation=shortest_fixation,
        sampling_rate=sampling_rate,
        language=language,
        encoding=encoding,
    )
    tried = attempt_import(
        Request(
            _sources(files, "the table"),
            choices,
            _sources(subjects, "the subjects table"),
            _sources(words, "the words table"),
            before,
        )
    )
    dataset = tried.result()
    if save_mapping:
        write_file(save_mapping, tried.choices.to_json())
    return dataset if dry_run else datasets.save(name, dataset, source=before, replace=replace)


def attempt_import(request: Request) -> Attempt:
    """Everything but storing, for the page, the command line and Python alike.

    Args:
        request: The files, the choices, and any dataset to add to.

    Returns:
        How far the import got: its `dataset`, or else its `error` and open `questions`.

    Example:
        >>> from dyslexcore.api.importing import Request, attempt_import
        >>> attempt_import(Request(["data/example_subjects.csv"])).error.kind
        'unanswered_questions'
    """
    tried = attempt(request)
    dataset = tried.dataset
    if dataset is None or (note := _words_found(dataset)) is None or note in dataset.notes:
        return tried
    noted = dataclasses.replace(dataset, notes=(*dataset.notes, note))
    return dataclasses.replace(tried, dataset=noted)


def _words_found(dataset: Dataset) -> Note | None:
    """A low share points to the wrong language, encoding or column."""
    from dyslexcore.stimulus.frequency import share_found

    if not dataset.language or "word" not in dataset.words:
        return None
    share = share_found(dataset.words.drop_duplicates(TEXT_KEY)["word"], dataset.language)
    if share is None:
        return Note(
            "There is no list of word frequencies for the language '{language}'.",
            kind="no_frequency_list",
            language=dataset.language,
        )
    found = "{share:.1%} of the text's words are in the frequency list for '{language}'."
    are_few = share < FEW_WORDS_FOUND
    return Note(
        f"only {found} Check the language." if are_few else found,
        kind="few_words_found" if are_few else "words_found",
        warning=are_few,
        share=share,
        language=dataset.language,
    )


def _sources(given: Input | Sequence[Input] | None, name: str) -> list[Source]:
    return [] if given is None else [source_of(one, name) for one in several(given)]
