"""What the importer asks where a guess could be wrong in silence."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from dyslexcore.errors import InputError
from dyslexcore.messages import Note, Option, in_sequence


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

    text: Note
    remedy: Note | None
    parts: tuple[Part, ...]
    blocking: bool = True


def blocking(questions: Iterable[Question]) -> list[Question]:
    return [question for question in questions if question.blocking]


class UnansweredError(InputError):
    """The import cannot go on before its `questions` are answered."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self.questions = tuple(questions)
        asked = (
            in_sequence([one.text, one.remedy or ""], kind=one.text.kind) for one in self.questions
        )
        super().__init__(in_sequence(asked, "\n", kind="unanswered_questions"))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.questions,)


def column_part(title: str, key: str, headers: Iterable[str], proposed: str | None) -> Part:
    return Part(title, "columns", key, {"": "none", **{name: name for name in headers}}, proposed)


def column_options(parts: Iterable[Part]) -> Note:
    """The proposed columns, quoted as they are typed on the command line."""
    typed = (shlex.quote(f"{part.key}={part.proposed}") for part in parts if part.proposed)
    # Double quotes work in Windows' shells too.
    options = (Option("columns", text.replace("'", '"')) for text in typed)
    return in_sequence(options, kind="proposed_columns")
