"""The one error that users are meant to see."""

from collections.abc import Collection, Iterable


class InputError(ValueError):
    """A mistake that the user can correct; the message says how."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Name a few values for a message, and count the rest."""
    names = [str(value) for value in values]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def require_choice(what: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {what} '{value}'. Choose from: {listing(choices, 40)}.")
