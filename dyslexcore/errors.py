"""The one error that users are meant to see."""

from collections.abc import Collection
from typing import Any

from dyslexcore.messages import Note, listing


class InputError(ValueError):
    """A mistake that the user can correct; the message says how.

    Attributes:
        kind: What went wrong, as a name for programs to test.
        fields: The values that the message names.

    Example:
        >>> try:
        ...     dyslexcore.load_run("never trained")
        ... except dyslexcore.InputError as error:
        ...     print(error.kind, error.fields["name"])
        no_such_run never trained
    """

    def __init__(self, message: object = "", *, kind: str = "invalid", **fields: Any) -> None:
        note = message if isinstance(message, Note) else Note(str(message), kind=kind, **fields)
        super().__init__(note)
        self.note, self.kind, self.fields = note, note.kind, note.fields
        if keywords := dict.fromkeys(f"{option.keyword}=" for option in note.options()):
            self.add_note(f"In Python, the options are keywords: {', '.join(keywords)}")


def require_choice(what: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise InputError(
            "Unknown {what} '{value}'. Choose from: {choices}.",
            kind="unknown_choice",
            what=what,
            value=str(value),
            choices=listing(choices, 40),
        )
