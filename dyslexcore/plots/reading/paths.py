"""One reading's fixations: their order, their clock and their places in the picture."""

import numpy as np
import pandas as pd

from dyslexcore.dataset.languages import is_right_to_left
from dyslexcore.dataset.schema import TEXT_KEY
from dyslexcore.plots.reading.layout import GAZE, MARGIN, Layout

USUAL_SACCADE_MS, LONGEST_PAUSE_MS = 30, 1000
NUMBERS = ["duration", "x", "y", "original_y", "landing", "onset", "saccade_duration"]
NO_WORD = -1


def path_through(fixations: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    """A trial's fixations on the words in `focus`, and those on no word in between.

    `word` is the row in `words`. Time spent on other sentences is cut out of `start` and `end`.
    """
    path = fixations.sort_values("index").merge(
        words[TEXT_KEY].reset_index(names="word"), "left", on=TEXT_KEY
    )
    word = path["word"]
    path = path.reindex(columns=NUMBERS).astype(float)
    pause = path["onset"].diff().shift(-1) - path["duration"]
    pause = pause.fillna(path["saccade_duration"]).fillna(USUAL_SACCADE_MS)
    path["regression"] = word < word.ffill().shift()

    focus = word.map(words["focus"].astype(float))
    kept = (focus.ffill().fillna(1) == 1) & (focus.bfill().fillna(1) == 1)
    path["joined"] = kept.shift(fill_value=False)
    path = path.assign(word=word.fillna(NO_WORD).astype(int))[kept]
    pause = pause[kept].clip(0, LONGEST_PAUSE_MS)
    end = (path["duration"] + pause).cumsum() - pause
    return path.assign(start=end - path["duration"], end=end).reset_index(drop=True)


def word_by_word(words: pd.DataFrame) -> pd.DataFrame:
    """What is played where there are no fixations: each word's time, in the order of the text."""
    times = words.loc[words["focus"] & (words["time"] > 0), "time"].astype(float)
    steps = {"word": times.index, "duration": times, "end": times.cumsum()}
    return pd.DataFrame(steps).assign(start=times.cumsum() - times).reset_index(drop=True)


def placed(path: pd.DataFrame, words: pd.DataFrame, layout: Layout) -> tuple[pd.DataFrame, bool]:
    """With the picture's x, y and original_y, and whether those are the tracker's own."""
    own = layout.places.reindex(path["word"]).set_axis(path.index)
    text = words["word"].reindex(path["word"]).set_axis(path.index).fillna("")
    visits = path.groupby("word")["word"]
    spread = (visits.cumcount() + 1) / (visits.transform("size") + 1)
    share = ((path["landing"] + 0.5) / text.str.len().clip(lower=1)).clip(0, 1).fillna(spread)
    share = share.mask(text.map(is_right_to_left).astype(bool), 1 - share)
    x, y = own["x"] + (0.08 + 0.84 * share) * own["width"], own["y"] + GAZE * own["height"]
    if layout.across and layout.down:
        real = pd.Series(layout.across(path["x"].to_numpy()), path.index)
        # Coordinates in another unit than the boxes would be drawn on the wrong words.
        agrees = real.between(own["x"] - 2, own["x"] + own["width"] + 2)[x.notna()]
        if agrees.empty or agrees.mean() >= 0.5:
            after, before = (
                pd.Series(layout.down(path[name].to_numpy()), path.index)
                for name in ("y", "original_y")
            )
            return path.assign(x=real.fillna(x), y=after.fillna(y), original_y=before), True
    return path.assign(x=x, y=y, original_y=np.nan), False


def traced(path: pd.DataFrame, width: float, height: float) -> pd.DataFrame:
    """Gaze with no text, stretched to fill its panel. Most saccades go the way of reading; one
    against it is a regression, or a return sweep if it crosses a third of the panel."""
    path = path.assign(original_y=np.nan)
    for axis, size in (("x", width), ("y", height)):
        low, high = path[axis].quantile([0.01, 0.99])
        share = (path[axis] - low) / (high - low) if high > low else path[axis] * 0 + 0.5
        path[axis] = (2 * MARGIN + share * (size - 4 * MARGIN)).clip(4, size - 4)
    moves = path["x"].diff()
    back = moves * (1 if moves.median() < 0 else -1)
    return path.assign(regression=back.between(0, width / 3, "neither"), sweep=back >= width / 3)
