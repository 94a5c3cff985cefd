"""The questions that an import asks where a wrong guess would go unnoticed."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dyslexcore.errors import InputError
from dyslexcore.importing.gaze.detection import Trace
from dyslexcore.importing.recognition.layouts import Batch
from dyslexcore.messages import Note, Option, in_sequence


@dataclass(frozen=True)
class Part:
    """One choice within a question, whose answer goes to `Choices.answered(setting, key, value)`.

    `options` has each value's title, and `proposed` is the value that is suggested or in force.
    """

    title: str
    setting: str
    key: str
    options: Mapping[Any, str]
    proposed: Any = None


@dataclass(frozen=True)
class Question:
    """A question for the user. `remedy` names the options that answer it.

    One that is not `blocking` has an answer already, which the user may change.
    """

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
        asked = (in_sequence([question.text, question.remedy or ""]) for question in self.questions)
        super().__init__(in_sequence(asked, "\n", kind="unanswered_questions"))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.questions,)


@dataclass(eq=False)
class Feedback:
    """What the steps find on their way, which the user is shown even if the import fails.

    `batches` are the recognised files, grouped by headers and role, and `sheets` names the sheets
    that could be chosen. `previews` has the start of each subject's gaze samples.
    """

    questions: list[Question] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    previews: dict[str, Trace] = field(default_factory=dict)

    def stop_if_asking(self) -> None:
        if unanswered := blocking(self.questions):
            raise UnansweredError(unanswered)


def column_part(title: str, key: str, headers: Iterable[str], proposed: str | None) -> Part:
    return Part(title, "columns", key, {"": "none", **{name: name for name in headers}}, proposed)


def column_options(parts: Iterable[Part]) -> Note:
    """Return the proposed columns as options, quoted as they are typed on the command line."""
    typed = (shlex.quote(f"{part.key}={part.proposed}") for part in parts if part.proposed)
    # Double quotes work in Windows' shells too.
    options = (Option("columns", text.replace("'", '"')) for text in typed)
    return in_sequence(options)
