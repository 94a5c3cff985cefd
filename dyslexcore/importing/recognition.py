"""Which format a table is in, what it holds, and which column is which field."""

import dataclasses
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from dyslexcore.dataset.schema import FIXATION_TIMES, MEASURES
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.fields import (
    FIRST_PASS_FLAGS,
    NEEDED,
    RECORDED,
    ROLE_FIELDS,
    SAMPLE_POSITIONS,
)
from dyslexcore.importing.formats import FORMATS
from dyslexcore.importing.formats.base import Format
from dyslexcore.importing.formats.generic import EYES, GAZE
from dyslexcore.importing.suggestions import is_clock
from dyslexcore.importing.tables import cells
from dyslexcore.importing.tables.headers import find_columns, find_header

Headers = dict[str, tuple[str, ...]]
FIXATION_EVENT = r"e?fix(ation)?s?([ _-]?[lr]|[ _-](left|right|eye))?"
OTHER_EVENT = r"e?(sacc|blink|sac\b).*"
EVENT_HEADER = re.compile("event|type|kind|class|categ", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """How one file is read. Each field has one header, or several that are joined."""

    format: Format
    role: str
    headers: Headers

    def used(self) -> dict[str, list[str]]:
        """The fields that each header serves."""
        fields: dict[str, list[str]] = {}
        for name, headers in self.headers.items():
            for header in headers:
                fields.setdefault(header, []).append(name)
        return fields

    def lacking(self) -> list[tuple[str, ...]]:
        return [group for group in NEEDED[self.role] if not set(group) & set(self.headers)]


def recognise(head: pd.DataFrame, choices: Choices, role: str | None) -> Layout:
    """`head` has a file's first rows. `role` is `words` or `subjects` where it was given."""
    if choices.columns.get("subject", "").startswith("@"):
        others = {key: name for key, name in choices.columns.items() if key != "subject"}
        layout = _layout(head, dataclasses.replace(choices, columns=others), role)
        if _is_for_the_whole_study(layout, head, role):
            return layout
    return _layout(head, choices, role)


def _is_for_the_whole_study(layout: Layout, head: pd.DataFrame, role: str | None) -> bool:
    """A list of subjects or words beside the recordings is not named after a subject."""
    if layout.role == "subjects":
        return "subject" in layout.headers
    further = [name for name in head if name not in layout.used() and not name.startswith("@")]
    may_hold_measures = not layout.format.marks and any(cells.are_numbers(head[n]) for n in further)
    return role is None and layout.role == "words" and not may_hold_measures


def _layout(head: pd.DataFrame, choices: Choices, role: str | None) -> Layout:
    headers = list(head)
    withheld = {find_header(headers, name) for name, kind in choices.keep.items() if kind}
    free = [header for header in headers if header not in withheld]

    def matched(layout: Format, scope: str | None) -> Headers:
        chosen = choices.columns_for(scope)
        named = {
            name: found
            for name, header in chosen.items()
            if (found := find_columns(headers, header))
            and (not scope or name in ROLE_FIELDS[scope])
        }
        taken = {header for name, found in named.items() if name != "subject" for header in found}
        guessed = {
            name: found
            for name, options in layout.headers.items()
            if (found := _first_found(free, options.split()))
            and chosen.get(name) != ""
            and not taken.intersection(found)
            and (name == "session" or found != named.get("subject"))
            and ((layout.marks and name != "reading") or _could_be(name, head[found[0]], scope))
        }
        return guessed | named

    def rank(layout: Format) -> tuple[bool, int]:
        fields = matched(layout, role)
        usable = ROLE_FIELDS[role or role_of(set(fields) - {"time"})]
        timed = role is None and any(name in fields for name in FIXATION_TIMES)
        return timed, sum(name in usable and name in layout.headers for name in fields)

    layout = max((one for one in FORMATS if one.recognises(headers)), key=rank)
    if role is None and _are_samples(matched(GAZE, "samples"), matched(layout, None)):
        layout, role = GAZE, "samples"
    role = role or _named_role(headers, choices, set(matched(layout, None)) - {"time"})
    fields = matched(layout, role)
    if (
        role == "fixations"
        and "event" not in fields
        and choices.columns_for(role).get("event") != ""
    ):
        used = {header for found in fields.values() for header in found}
        fields |= _event_column(head[[header for header in free if header not in used]])
    order = [*ROLE_FIELDS[role], *(name for name in fields if name.startswith("_"))]
    idle = _idle(fields, layout, role, choices)
    return Layout(layout, role, {n: fields[n] for n in order if n in fields and n not in idle})


def _are_samples(as_samples: Collection[str], otherwise: Collection[str]) -> bool:
    """A tracker's own fixations are preferred, unless the user named the samples' time."""
    if "time" not in as_samples or not set(SAMPLE_POSITIONS) & set(as_samples):
        return False
    return "time" in otherwise or not {"duration", "end", *FIXATION_TIMES} & set(otherwise)


def role_of(fields: Collection[str]) -> str:
    if "time" in fields:
        return "samples"
    has_span = {"start", "end"} <= set(fields) and ("position" in fields or "x" in fields)
    if any(name in fields for name in FIXATION_TIMES):
        return "recordings"
    if "duration" in fields or has_span:
        return "fixations"
    if any(name in fields for name in MEASURES):
        return "recordings"
    if "subject" not in fields:
        return "words" if "word" in fields or "left" in fields else "recordings"
    about_text = any(name in fields for name in ("trial", "sentence", "position", "word"))
    return "recordings" if about_text else "subjects"


def _named_role(headers: list[str], choices: Choices, fields: Collection[str]) -> str:
    """A table without times is what a choice such as `subjects.subject=Child` says it is."""
    role = role_of(fields)
    if role in RECORDED and any(name in fields for name in (*MEASURES, "duration", "end")):
        return role
    for scope, name in (("words", "word"), ("subjects", "subject")):
        if find_columns(headers, choices.columns.get(f"{scope}.{name}", "")):
            return scope
    return role


def _first_found(headers: Collection[str], names: list[str]) -> tuple[str, ...]:
    return next((found for name in names if (found := find_columns(headers, name))), ())


def _could_be(name: str, values: pd.Series, role: str | None) -> bool:
    """A common name, such as `id` or `word_id`, means other things in other labs."""
    if name == "position":
        return role != "recordings" or cells.is_missing(values).all() or cells.are_numbers(values)
    if name == "time":
        return is_clock(values)
    if name == "reading":
        return cells.are_numbers(values) and cells.rough_numbers(values).min() <= 2
    if name in ("index", "start", "end"):
        return cells.are_numbers(values) and (values == values.shift()).mean() < 0.6
    return True


def _event_column(head: pd.DataFrame) -> Headers:
    """A column that calls some rows fixations and others saccades or blinks; or one with a name
    such as `type` that begins with either, since rows may be sorted by it."""
    for header in head:
        kinds = head[header].drop_duplicates()
        found = [
            kinds.str.fullmatch(kind, case=False).any() for kind in (FIXATION_EVENT, OTHER_EVENT)
        ]
        if len(kinds) <= 8 and (all if not EVENT_HEADER.search(header) else any)(found):
            return {"event": (header,)}
    return {}


def _idle(fields: Mapping[str, object], layout: Format, role: str, choices: Choices) -> set[str]:
    """Fields that would have no effect, whose columns must not be reported as used."""
    idle = set() if choices.strict_first_pass else set(FIRST_PASS_FLAGS)
    if "x" in fields:
        idle.add("area_box")
    if any({f"{eye}_x", f"{eye}_y"} <= set(fields) for eye in EYES):
        idle |= {"x", "y", "eye"}
    if "start" not in fields or ("duration" in fields and layout.durations):
        idle.add("end")
    lands = {"fixation_x", "left", "right", "word"} <= set(fields) and "first_landing" not in fields
    if role == "recordings" and not lands:
        idle |= {"left", "right"}
    return idle
