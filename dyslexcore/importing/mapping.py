"""Which column holds which field: what is recognised, and what the user says."""

import dataclasses
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dyslexcore.data.schema import FIXATION_TIMES, MEASURES
from dyslexcore.errors import InputError, require_choice
from dyslexcore.importing.files import Source, open_file
from dyslexcore.importing.formats import FORMATS, ROLE_FIELDS, Format
from dyslexcore.importing.tables import find_header

ALL_FIELDS = list(dict.fromkeys(name for names in ROLE_FIELDS.values() for name in names))


@dataclass(frozen=True)
class Choices:
    """What a user says about their files. `words.x` is the field x in files of that role only,
    and an empty column means that no column holds the field."""

    columns: Mapping[str, str] = field(default_factory=dict)
    positive: str | None = None
    control: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    language: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for key in self.columns:
            role, _, name = key.rpartition(".")
            require_choice("kind of file", role or "words", ROLE_FIELDS)
            require_choice("field", name, ROLE_FIELDS[role] if role else ALL_FIELDS)

    @classmethod
    def load(cls, source: Source) -> "Choices":
        file = open_file(source)
        try:
            saved = json.loads(file.content)
            return cls().overridden(**saved["dyslexcore_mapping"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{file.name} is no saved mapping ({error}). Write one with --save-mapping."
            ) from error

    def to_json(self) -> bytes:
        saved = {"format": 1, "dyslexcore_mapping": dataclasses.asdict(self)}
        return json.dumps(saved, indent=1, ensure_ascii=False).encode()

    def overridden(self, columns: Mapping[str, str] | None = None, **given: Any) -> "Choices":
        changes: dict[str, Any] = {
            "columns": {**self.columns, **{k: str(v) for k, v in (columns or {}).items()}}
        }
        for name, value in given.items():
            if name in ("control", "leave_out") and value not in (None, "", (), []):
                changes[name] = tuple(
                    map(str, value if isinstance(value, list | tuple) else [value])
                )
            elif value not in (None, "", (), []):
                changes[name] = str(value)
        return dataclasses.replace(self, **changes)


@dataclass(frozen=True)
class Layout:
    """How one file is read. Each field has one header, or several that are joined."""

    format: Format
    role: str
    headers: dict[str, tuple[str, ...]]


def recognise(headers: Collection[str], columns: Mapping[str, str], role: str | None) -> Layout:
    """The format that explains most columns. `role` is `words` or `subjects` where it was given."""

    def matched(layout: Format, scope: str | None) -> dict[str, tuple[str, ...]]:
        chosen = {key: name for key, name in columns.items() if "." not in key}
        chosen |= {k.partition(".")[2]: n for k, n in columns.items() if k.startswith(f"{scope}.")}
        if scope == "subjects" and columns.get("subjects.label") != "" and not chosen.get("label"):
            chosen.pop("label", None)  # `label=` is about the recordings
        own = {name: found for name, h in chosen.items() if (found := find_columns(headers, h))}
        taken = {header for name, found in own.items() if name != "subject" for header in found}
        guessed = {
            name: found
            for name, options in layout.headers.items()
            if (found := _first_found(headers, options.split()))
            and chosen.get(name) != ""
            and not taken.intersection(found)
            and (name == "session" or found != own.get("subject"))
        }
        return guessed | own

    def rank(layout: Format) -> tuple[bool, int]:
        fields = matched(layout, role)
        usable = ROLE_FIELDS[role or _role_of(fields)]
        timed = role is None and any(name in fields for name in FIXATION_TIMES)
        return timed, sum(name in usable and name in layout.headers for name in fields)

    layout = max(FORMATS, key=rank)
    role = role or _role_of(matched(layout, None))
    fields = matched(layout, role)
    return Layout(
        layout, role, {name: fields[name] for name in ROLE_FIELDS[role] if name in fields}
    )


def find_columns(headers: Collection[str], name: str) -> tuple[str, ...]:
    """The one header called `name`, or else those that `name` joins with +."""
    found = [find_header(headers, part) for part in name.split("+")]
    if whole := find_header(headers, name):
        return (whole,)
    return tuple(filter(None, found)) if all(found) else ()


def parse_columns(pairs: Iterable[str]) -> dict[str, str]:
    """A mapping from texts such as `subject=ID`."""
    columns = {}
    for pair in filter(str.strip, pairs):
        name, equals, header = pair.partition("=")
        if not equals:
            raise InputError(f"Write '{pair}' as FIELD=COLUMN, such as subject=ID.")
        columns[name.strip().lower()] = header.strip()
    return columns


def _first_found(headers: Collection[str], names: list[str]) -> tuple[str, ...]:
    return next((found for name in names if (found := find_columns(headers, name))), ())


def _role_of(fields: Collection[str]) -> str:
    if "duration" in fields and not any(name in fields for name in FIXATION_TIMES):
        return "fixations"
    if any(name in fields for name in MEASURES):
        return "recordings"
    if "subject" not in fields:
        return "words" if "word" in fields or "left" in fields else "recordings"
    about_text = any(name in fields for name in ("trial", "sentence", "position", "word"))
    return "recordings" if about_text else "subjects"
