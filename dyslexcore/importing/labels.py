"""Which of a study's labels mean dyslexia. All its files are judged together."""

import dataclasses
import re
from collections.abc import Collection, Mapping

from dyslexcore.dataset.schema import value_key
from dyslexcore.importing.appending import EarlierImports
from dyslexcore.importing.choices import LABEL_LISTS, Choices
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.questions import Part, Question
from dyslexcore.importing.tables.cells import MISSING
from dyslexcore.importing.tables.headers import header_key
from dyslexcore.messages import Note, Option, listing

UNKNOWN = {*MISSING, "unknown", "?"}
DYSLEXIA_NAMES = {"dyslexia", "dyslexic", "dys"}
DYSLEXIA = {"1", "0.5", "yes", "y", "true", *DYSLEXIA_NAMES}
CONTROL = {
    *("0", "-0.5", "-1", "no", "n", "false", "control", "controls", "typical"),
    *("non-dyslexic", "non dyslexic", "nondyslexic", "no dyslexia"),
}
# Only ever suggested: in another study, these may mean something else.
LIKELY = {
    "positive": r"dys.*|dd|lrs|rd|legasth.*|ordblind",
    "control": r"[ck]ontrol.*|ctr?l|norm.*|td|kg|cg|typical.*",
}
ONE_MEANS_DYSLEXIA = ("label", "dyslexia", "dyslexic")
CODES = {"positive": 1, "control": 0}
MEANINGS = {"positive": "dyslexia", "control": "control", "leave_out": "leave out"}


def settle(
    cells: Mapping[str, Collection[str]],
    choices: Choices,
    precedent: EarlierImports,
    ledger: Ledger,
) -> tuple[dict[str, dict[str, int]], Choices]:
    """Each label's code, by the role of its files; and the choices, with the controls named."""
    codes: dict[str, dict[str, int]] = {}
    controls: list[str] = []
    for role, spellings in cells.items():
        batches = [
            b for b in ledger.batches if b.layout.role == role and "label" in b.layout.headers
        ]
        header = batches[0].layout.headers["label"][0]
        said = precedent.for_labels(choices, header)
        choices = dataclasses.replace(choices, **{n: getattr(said, n) for n in LABEL_LISTS})
        found = _meanings(set(map(value_key, spellings)) - UNKNOWN, choices, header)
        if found:
            names = listing((name for batch in batches for name in batch.names), 2)
            ledger.questions.append(_question(names, header, found, choices))
        codes[role] = {value: CODES[name] for value, name in found.items() if name in CODES}
        controls += [value for value, name in found.items() if name == "control"]
    _note_absent({value_key(cell) for own in cells.values() for cell in own}, choices, ledger)
    if choices.positive and not choices.control:
        choices = choices.overridden(control=list(dict.fromkeys(controls)))
    return codes, choices


def _note_absent(values: set[str], choices: Choices, ledger: Ledger) -> None:
    for value in choices.leave_out:
        if values and value_key(value) not in values:
            ledger.notes.append(
                Note(
                    "No subject has the label '{value}' that was to be left out.",
                    kind="no_label_to_leave_out",
                    value=value,
                )
            )
    if values and choices.positive and not values & set(map(value_key, choices.positive)):
        is_doubtful = not choices.control
        ledger.notes.append(
            Note(
                ("no" if is_doubtful else "No")
                + " subject in these files has the label {labels} of dyslexia.",
                kind="no_subject_with_dyslexia",
                warning=is_doubtful,
                labels=listing(map(repr, choices.positive)),
            )
        )


def _meanings(values: Collection[str], choices: Choices, header: str) -> dict[str, str | None]:
    """The list in `choices` that each value belongs to; None where that would be a guess."""
    said = {
        value_key(value): name for name in reversed(MEANINGS) for value in getattr(choices, name)
    }
    others = {value for value in values if value not in said}
    if choices.positive:
        # One other value is the controls', unless they have a name, or it is dyslexia's own.
        sure = len(set(values) - set(map(value_key, choices.leave_out)) - _positives(said)) == 1
        known = bool(choices.control or _positives(said) & set(values))
        controls = others - DYSLEXIA_NAMES if sure and not choices.control else set()
        found = dict.fromkeys(controls | (others & CONTROL if known else set()), "control")
    elif _are_codes(set(values), others, header):
        found = {}
    else:
        found = dict.fromkeys(others & DYSLEXIA, "positive")
        found |= dict.fromkeys(others & CONTROL, "control")
    return {value: said.get(value) or found.get(value) for value in sorted(values)}


def _question(files: str, column: str, found: dict[str, str | None], choices: Choices) -> Question:
    unclear = [value for value, meaning in found.items() if meaning is None]
    parts = tuple(
        Part(value, "labels", value, MEANINGS, meaning or _likely(value))
        for value, meaning in found.items()
    )
    text = Note(
        "{files}, column '{column}', has the labels {labels}.",
        kind="labels_found",
        files=files,
        column=column,
        labels=listing(found),
    )
    if not unclear:
        return Question(text, None, parts, blocking=False)
    remedy = (
        Note(
            "Name each with {positive_option}, {control_option} or {leave_out_option}.",
            kind="remedy",
            positive_option=Option("positive"),
            control_option=Option("control"),
            leave_out_option=Option("leave_out"),
        )
        if choices.positive
        else Note(
            "Name the value that means dyslexia with {positive_option}, and any others with "
            "{control_option} or {leave_out_option}, or say that this is no label with "
            "{no_label_column}.",
            kind="remedy",
            positive_option=Option("positive"),
            control_option=Option("control"),
            leave_out_option=Option("leave_out"),
            no_label_column=Option("columns", "label="),
        )
    )
    verb = "does" if len(unclear) == 1 else "do"
    return Question(
        Note(
            "{text} What {verb} {labels} mean?",
            kind="unclear_labels",
            text=text,
            verb=verb,
            labels=listing(map(repr, unclear)),
        ),
        remedy,
        parts,
    )


def _positives(said: dict[str, str]) -> set[str]:
    return {value for value, name in said.items() if name == "positive"}


def _are_codes(values: set[str], unsaid: set[str], header: str) -> bool:
    """1 may be dyslexia beside 0, but beside 2, or alone in a column of groups, it is a code."""
    if {"0", "-1"} <= unsaid or {"1", "0.5"} <= unsaid:
        return True
    if values == {"1"}:
        return header_key(header) not in ONE_MEANS_DYSLEXIA
    return any(re.fullmatch(r"[\d.-]+", value) for value in unsaid - DYSLEXIA - CONTROL)


def _likely(value: str) -> str | None:
    return next((name for name, form in LIKELY.items() if re.fullmatch(form, value)), None)
