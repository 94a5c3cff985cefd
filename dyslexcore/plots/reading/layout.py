"""Where words stand in the picture: as on the screen, or laid out in lines."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from dyslexcore.dataset.languages import direction, sentence_direction
from dyslexcore.dataset.word_table import UNSPACED

WIDTH, MARGIN = 860, 10
CHIP = 1.9  # a word's height, in font sizes
GAZE = 0.26  # how far down it the middle of its box is drawn, so that gaze leaves letters legible
ABOVE, LABEL_LINE = 7, 11  # room for arcs over a line, and for each line of small print under it
OFF_TEXT = 34  # the most room given to fixations above or below the text

Mapping = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Layout:
    """`places` has each word's x, y, width, height and line. `across` and `down` turn the
    screen's coordinates into the picture's, where the screen is known."""

    places: pd.DataFrame
    font: float
    height: float
    across: Mapping | None = None
    down: Mapping | None = None


def ems(text: str) -> float:
    """About how wide a sans-serif font draws this, in font sizes."""

    def of(letter: str) -> float:
        if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
            return 0
        if unicodedata.east_asian_width(letter) in "WF":
            return 1
        if unicodedata.normalize("NFD", letter)[0] in "iljtfrI.,;:!'’|() ":
            return 0.32
        return 0.78 if letter.isupper() or letter in "mwæмжшщюыф" else 0.57

    return max(sum(map(of, text)), 0.3)


def flowing(words: pd.Series, label_lines: int, narrowest: float) -> Layout:
    """Lines in the direction of reading. Short texts are set larger."""
    sizes = words.map(ems).to_numpy(float)
    room = WIDTH - 2 * MARGIN
    font = float(np.clip(0.96 * room / (sizes + 0.85).sum(), 15, 22))
    widths = np.clip((sizes + 0.6) * font, narrowest, room)
    gap = 2 if UNSPACED.match(words.iloc[0]) else 0.25 * font
    lines: list[list[int]] = [[]]
    for at, width in enumerate(widths):
        if lines[-1] and (widths[lines[-1]] + gap).sum() + width > room:
            lines.append([])
        lines[-1].append(at)

    flow, ways = sentence_direction(words), [direction(word) for word in words]
    x, numbers = np.zeros(len(words)), np.zeros(len(words), int)
    for number, line in enumerate(lines):
        # "New York" keeps its own order inside a Hebrew sentence.
        runs = groupby(line, lambda at: ways[at] not in (flow, None))
        order = [at for foreign, run in runs for at in list(run)[:: -1 if foreign else 1]]
        x[order] = MARGIN + np.cumsum(widths[order] + gap) - widths[order] - gap
        numbers[order] = number
    pitch = _pitch(font, label_lines)
    places = {
        "x": WIDTH - x - widths if flow == "rtl" else x,
        "y": ABOVE + numbers * pitch,
        "width": widths,
        "height": CHIP * font,
        "line": numbers,
    }
    return Layout(pd.DataFrame(places, words.index), font, len(lines) * pitch + 4)


def screen_lines(boxes: pd.DataFrame) -> pd.Series:
    middles = (boxes["y"] + boxes["height"] / 2).sort_values()
    return (middles.diff() > boxes["height"].median() / 2).cumsum().reindex(boxes.index)


def as_on_screen(
    words: pd.Series, boxes: pd.DataFrame, label_lines: int, gaze_y: np.ndarray
) -> Layout:
    """Words keep their places along a line. Lines are spaced anew, to make room for small print,
    and a point inside a word's box stays inside it."""
    left, right = boxes["x"].min(), (boxes["x"] + boxes["width"]).max()
    fitting = float((boxes["width"] / (words.map(ems) + 0.45)).quantile(0.25))
    largest = 28 if UNSPACED.match(words.iloc[0]) else 22
    scale = min((WIDTH - 2 * MARGIN) / (right - left), largest / fitting)
    font = max(fitting * scale, 8)
    start = (
        MARGIN if sentence_direction(words) == "ltr" else WIDTH - MARGIN - (right - left) * scale
    )

    line = screen_lines(boxes)
    tops = boxes["y"].groupby(line).min().to_numpy(float)
    bottoms = (boxes["y"] + boxes["height"]).groupby(line).max().to_numpy(float)
    chip, pitch = CHIP * font, _pitch(font, label_lines)
    slope, below = chip / np.median(bottoms - tops), pitch - chip - ABOVE
    over = np.nanmax([*((tops[0] - gaze_y) * slope + 6 - ABOVE), 0]).clip(max=OFF_TEXT)
    under = np.nanmax([*((gaze_y - bottoms[-1]) * slope + 6 - below), 0]).clip(max=OFF_TEXT)
    drawn = over + ABOVE + np.arange(len(tops)) * pitch
    height = over + len(tops) * pitch + under + 4
    real_edges = [
        tops[0] - (drawn[0] - 4) / slope,
        *np.column_stack([tops, (tops + bottoms) / 2, bottoms]).ravel(),
        bottoms[-1] + (below + under) / slope,
    ]
    edges = [4, *np.column_stack([drawn, drawn + GAZE * chip, drawn + chip]).ravel(), height - 4]

    def across(x: np.ndarray) -> np.ndarray:
        return np.clip(start + (x - left) * scale, 3, WIDTH - 3)

    def down(y: np.ndarray) -> np.ndarray:
        return np.interp(y, np.maximum.accumulate(real_edges), edges)

    places = {
        "x": across(boxes["x"].to_numpy(float)),
        "y": drawn[line],
        "width": boxes["width"] * scale,
        "height": chip,
        "line": line,
    }
    return Layout(pd.DataFrame(places, words.index), font, height, across, down)


def _pitch(font: float, label_lines: int) -> float:
    return ABOVE + CHIP * font + max(label_lines * LABEL_LINE, 8)
