"""EyeLink's interest-area files: a line for each word's box, and a file for each text."""

import csv
import dataclasses
import io
import re
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.fields import BOX
from dyslexcore.importing.formats.base import Format
from dyslexcore.importing.tables.files import File

SUFFIX = ".ias"
HEADERS = {name: f"area {name}" for name in ("position", *BOX[:4], "word")}
NUMBER = r"-?\d+(?:\.\d+)?"
# Times of appearance may stand before the shape. A label ends at a tab.
AREA = re.compile(
    rf"(?:{NUMBER}\s+){{0,2}}(?:RECTANGLE|ELLIPSE)\s+(\d+)"
    + rf"\s+({NUMBER})" * 4
    + r"(?:\s(.*))?",
    re.IGNORECASE,
)


def _with_corners_in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Sort each box's edges, since an area may have been drawn from any corner."""
    for first, last in (("left", "right"), ("top", "bottom")):
        if first in rows and last in rows:
            edges = rows[[first, last]]
            rows = rows.assign(**{first: edges.min(axis=1), last: edges.max(axis=1)})
    return rows


BOXES = Format(
    "EyeLink interest-area file",
    {name: header.replace(" ", "_") for name, header in HEADERS.items()} | {"trial": "@file"},
    marks="area_position+area_left",
    converts=_with_corners_in_order,
)


class Area(NamedTuple):
    position: str
    left: str
    top: str
    right: str
    bottom: str
    word: str


def area(name: str, row: int, line: str) -> Area:
    """Parse one line. `name` and `row` say where it is, for the error."""
    if not (found := AREA.fullmatch(line)):
        raise InputError(
            f"{name}, row {row}: '{line[:60]}' is no rectangle or ellipse. Write it as RECTANGLE, "
            "its number, left, top, right, bottom and the word."
        )
    *numbers, label = found.groups("")
    return Area._make([*numbers, label.lstrip(" ").split("\t")[0].strip()])


def areas(name: str, lines: Iterable[str]) -> list[Area]:
    """Parse a file's lines, without its comments and a header."""
    return [
        area(name, row, line)
        for row, line in enumerate(map(str.strip, lines), 1)
        if line and not line.startswith("#") and (row > 1 or re.search(r"\d", line))
    ]


def as_table(file: File, lines: Iterable[str]) -> File:
    """Return the file as CSV, in the format `BOXES`."""
    csv.writer(text := io.StringIO()).writerows([HEADERS.values(), *areas(file.name, lines)])
    return dataclasses.replace(file, content=text.getvalue().encode(), encoding="utf-8")
