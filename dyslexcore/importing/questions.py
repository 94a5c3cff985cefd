"""What the importer asks where a guess could be wrong in silence."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from dyslexcore.errors import InputError


@dataclass(frozen=True)
class Part:
    """One thing to choose, for `Choices.answered`. `options` has each value's title, and
    `proposed` is the value that is suggested or in force."""

    title: str
    setting: str
    key: str
    options: Mapping[Any, str]
    proposed: Any = None


@dataclass(frozen=True)
class Question:
    """`remedy` names the options that answer it. One that is not `blocking` has an answer
    already, which the user may change."""

    text: str
    remedy: str
    parts: tuple[Part, ...]
    blocking: bool = True


class UnansweredError(InputError):
    """The import cannot go on before these questions are answered."""

    def __init__(self, questions: Iterable[Question]) -> None:
        super().__init__("\n".join(f"{one.text} {one.remedy}" for one in questions))


def column_part(title: str, key: str, headers: Iterable[str], proposed: str | None) -> Part:
    return Part(title, "columns", key, {"": "none", **{name: name for name in headers}}, proposed)


def column_options(parts: Iterable[Part]) -> str:
    """The proposed columns, as they are typed on the command line."""
    typed = (shlex.quote(f"{part.key}={part.proposed}") for part in parts if part.proposed)
    # Double quotes work in Windows' shells too.
    return " ".join(f"--column {text}".replace("'", '"') for text in typed)
