"""Which trial variable names the texts of a words file."""

from collections.abc import Collection
from pathlib import PureWindowsPath

from dyslexcore.importing.eyelink.events import Recording
from dyslexcore.importing.formats.base import ITEMS
from dyslexcore.importing.questions import Question, column_part
from dyslexcore.importing.tables.headers import find_header
from dyslexcore.messages import Note, Option, listing


class TextNames:
    """`story.png` in a recording is `Story` in the words file."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = set(names)
        self._by_stem = {_stem(name): name for name in sorted(names)}

    def find(self, value: str) -> str | None:
        return value if value in self.names else self._by_stem.get(_stem(value))


def text_variable(
    recordings: list[Recording], variables: list[str], texts: TextNames
) -> str | Question | None:
    """None where there is one text, which no variable names."""
    found = {
        name: [texts.find(t.variables.get(name, "")) for one in recordings for t in one.trials]
        for name in variables
    }
    # A condition's 1 and 2 are ids of texts too, but of few.
    scores = {name: len(set(filter(None, values))) for name, values in found.items()}
    matching = [name for name in variables if scores[name]]
    best = [name for name in matching if scores[name] == max(scores.values())]
    if item := find_header(best, *ITEMS.split()):
        return item
    # Any counter of trials matches texts that are numbered.
    named = [name for name in best if not all(text.isdigit() for text in found[name] if text)]
    if named and all(found[name] == found[named[0]] for name in named):
        return named[0]
    if len(texts.names) <= 1:
        return None
    proposed = next(iter(reversed(best)), None)
    return Question(
        Note(
            "Which trial variable of {files} names the texts of the words file, such as {texts}?",
            kind="which_trial_variable",
            files=listing((one.file.name for one in recordings), 2),
            texts=listing(sorted(texts.names), 3),
        ),
        Note(
            "Name it with {trial_column}. The variables are: {variables}.",
            kind="remedy",
            trial_column=Option("columns", f"trial={proposed or 'VARIABLE'}"),
            variables=listing(variables, 30) or "none",
        ),
        (column_part("text or item", "trial", variables, proposed),),
    )


def _stem(name: str) -> str:
    path = PureWindowsPath(name)
    return (path.stem if path.suffix[1:2].isalpha() else path.name).casefold()
