"""A first look at files before they are imported."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from dyslexcore.importing.files import Source, text_files
from dyslexcore.importing.mapping import Choices, Layout
from dyslexcore.importing.reader import open_table

SHOWN_ROWS = 5


@dataclass(eq=False)
class Preview:
    """Files with the same headers. `labels` has the distinct values of their label column."""

    layout: Layout
    head: pd.DataFrame
    names: list[str] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)
    notes: tuple[str, ...] = ()


def previews(sources: Iterable[tuple[Source, str | None]], choices: Choices) -> list[Preview]:
    """Each source comes with its role, where the user gave one."""
    found: dict[tuple, Preview] = {}
    for source, role in sources:
        for file in text_files(source, []):
            text, layout = open_table(file, choices, role)
            if (key := (role, *text.headers)) not in found:
                head = text.read(lambda header: True, SHOWN_ROWS).cells
                found[key] = Preview(layout, head, notes=text.notes)
            found[key].names.append(text.name)
            if label := layout.headers.get("label"):
                found[key].labels |= set(text.read(label.__contains__).cells.iloc[:, 0].unique())
    return list(found.values())
