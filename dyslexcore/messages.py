"""What is said to a user, as a record. Each front end words its options in its own terms."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

# Where the command line's name is not the keyword with dashes.
FLAGS = {"columns": "column", "features": "feature", "folder": "from"}


@dataclass(frozen=True)
class Option:
    """Something that the user can set, under its keyword in Python."""

    keyword: str
    value: object = None

    def as_flag(self) -> str:
        flag = "--" + FLAGS.get(self.keyword, self.keyword).replace("_", "-")
        return flag if self.value is None else f"{flag} {self.value}"


class Note(str):
    """Reads as its text on the command line. Code asks for its `kind`, `fields` and `warning`.

    `template` names the fields in braces. A field is a plain value, a list, or an `Option`.
    """

    kind: str
    template: str
    fields: dict[str, Any]
    warning: bool

    def __new__(cls, template: str, *, kind: str, warning: bool = False, **fields: Any) -> Self:
        text = _filled(template, fields, Option.as_flag)
        note = super().__new__(cls, f"Warning: {text}" if warning else text)
        note.kind, note.template, note.fields, note.warning = kind, template, fields, warning
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), {"kind": self.kind, "warning": self.warning, **self.fields}

    def worded(self, option: Callable[[Option], str]) -> str:
        return _filled(self.template, self.fields, option)

    def to_json(self) -> dict[str, Any]:
        fields = {
            name: {"option": vars(value)} if isinstance(value, Option) else value
            for name, value in self.fields.items()
        }
        return {"template": self.template, "kind": self.kind, "warning": self.warning, **fields}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            **{
                name: Option(**value["option"]) if isinstance(value, dict) else value
                for name, value in stored.items()
            }
        )


def listing(values: Iterable[object], most: int = 8) -> str:
    """Name a few values for a message, and count the rest."""
    names = [str(value) for value in values]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _filled(template: str, fields: dict[str, Any], option: Callable[[Option], str]) -> str:
    def shown(value: object) -> object:
        if isinstance(value, Option):
            return option(value)
        return listing(value, 20) if isinstance(value, list | tuple) else value

    if not fields:
        return template
    return template.format_map({name: shown(value) for name, value in fields.items()})
