"""Where words and fixations stand in the picture: as on the screen, or laid out in lines."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from dyslexcore.dataset.languages import direction, is_right_to_left, sentence_direction
from dyslexcore.dataset.word_table import UNSPACED

WIDTH, MARGIN = 860, 10
CHIP = 1.9  # a word's height, in font sizes
GAZE = 0.26  # how far down it the middle of its box is drawn, so that gaze leaves letters legible
ABOVE, LABEL_LINE = 7, 11  # room for arcs over a line, and for each line of small print under it
OFF_TEXT = 34  # the most room given to fixations above or below the text

Projection = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Layout:
    """The places of a text's words: each one's `x, y, width, height, line`.

    `across` and `down` turn the screen's coordinates into the picture's, if the screen is known.
    """

    places: pd.DataFrame
    font: float
    height: float
    across: Projection | None = None
    down: Projection | None = None


def ems(text: str) -> float:
    """Estimate how wide a sans-serif font draws this text, in font sizes."""

    def width(letter: str) -> float:
        if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
            return 0
        if unicodedata.east_asian_width(letter) in "WF":
            return 1
        if unicodedata.normalize("NFD", letter)[0] in "iljtfrI.,;:!'’|() ":
            return 0.32
        return 0.78 if letter.isupper() or letter in "mwæмжшщюыф" else 0.57

    return max(sum(map(width, text)), 0.3)


def flowing(words: pd.Series, label_lines: int, narrowest: float) -> Layout:
    """Lay words out in lines, in the direction of reading. Short texts are set larger."""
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
    """Return the line of each word's box, counted from 0."""
    middles = (boxes["y"] + boxes["height"] / 2).sort_values()
    return (middles.diff() > boxes["height"].median() / 2).cumsum().reindex(boxes.index)


def as_on_screen(
    words: pd.Series, boxes: pd.DataFrame, label_lines: int, gaze_y: np.ndarray
) -> Layout:
    """Lay words out where they stood along their lines on the screen.

    Lines are spaced anew, to make room for small print. A point inside a word's box stays inside.
    """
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


def placed(path: pd.DataFrame, words: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, bool]:
    """Give fixations the picture's `x, y, original_y`, and say if those are the tracker's."""
    box = layout.places.reindex(path["word"]).set_axis(path.index)
    text = words["word"].reindex(path["word"]).set_axis(path.index).fillna("")
    visits = path.groupby("word")["word"]
    spread = (visits.cumcount() + 1) / (visits.transform("size") + 1)
    share = ((path["landing"] + 0.5) / text.str.len().clip(lower=1)).clip(0, 1).fillna(spread)
    share = share.mask(text.map(is_right_to_left).astype(bool), 1 - share)
    x, y = box["x"] + (0.08 + 0.84 * share) * box["width"], box["y"] + GAZE * box["height"]
    if layout.across and layout.down:
        real = pd.Series(layout.across(path["x"].to_numpy()), path.index)
        # Coordinates in another unit than the boxes would be drawn on the wrong words.
        agrees = real.between(box["x"] - 2, box["x"] + box["width"] + 2)[x.notna()]
        if agrees.empty or agrees.mean() >= 0.5:
            after, before = (
                pd.Series(layout.down(path[name].to_numpy()), path.index)
                for name in ("y", "original_y")
            )
            return path.assign(x=real.fillna(x), y=after.fillna(y), original_y=before), True
    return path.assign(x=x, y=y, original_y=np.nan), False


def traced(path: pd.DataFrame, width: float, height: float) -> pd.DataFrame:
    """Stretch gaze that has no text to fill its panel, and mark its regressions.

    Most saccades go the way of reading. One against it is a regression, or a return sweep if it
    crosses a third of the panel.
    """
    path = path.assign(original_y=np.nan)
    for axis, size in (("x", width), ("y", height)):
        low, high = path[axis].quantile([0.01, 0.99])
        share = (path[axis] - low) / (high - low) if high > low else path[axis] * 0 + 0.5
        path[axis] = (2 * MARGIN + share * (size - 4 * MARGIN)).clip(4, size - 4)
    moves = path["x"].diff()
    back = moves * (1 if moves.median() < 0 else -1)
    return path.assign(regression=back.between(0, width / 3, "neither"), sweep=back >= width / 3)
