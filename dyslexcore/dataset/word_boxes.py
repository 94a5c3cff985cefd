"""The lines that words' boxes form on a screen."""

import numpy as np


def line_numbers(tops: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Each box's line, from 0. A new line starts over half a box lower."""
    order = np.argsort(tops, kind="stable")
    starts = np.diff(tops[order], prepend=tops.min()) > heights[order] / 2
    return starts.cumsum()[np.argsort(order)]
