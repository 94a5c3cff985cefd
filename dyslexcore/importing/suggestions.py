"""Likely columns of an unknown table, by their names and values, for the user to confirm."""

import re
from collections.abc import Callable, Collection

import pandas as pd

from dyslexcore.dataset.schema import FIXATION_TIMES
from dyslexcore.importing.tables import cells

WORD = r"word|wort|woord|^ord|mot|palabra|parola|token|slovo|слов"
FEWEST_STEPS = 20
TIME = r"time|zeit|temps|tiempo|tijd|^tid|^t$|^ms$|sample|frame|время"
AREA = rf"{WORD}|^ia|aoi|roi|region|area"


def _changes(values: pd.Series) -> float:
    return float((values != values.shift())[1:].mean()) if len(values) > 1 else 0.0


def _is_id(values: pd.Series) -> bool:
    fractions = cells.rough_numbers(values).dropna() % 1 != 0
    return not cells.is_missing(values).any() and not fractions.any()


def _is_group(values: pd.Series) -> bool:
    return values.nunique() <= 5 and (_changes(values) < 0.3 or len(values) < 500)


def _counts_words(values: pd.Series) -> bool:
    numbers = cells.rough_numbers(values).dropna()
    return len(numbers) > 1 and (numbers % 1 == 0).all() and (numbers.diff() == 1).mean() > 0.25


def are_words(values: pd.Series) -> bool:
    present = values[~cells.is_missing(values)]
    wordy = present.str.contains(r"^[^\d]+$").mean() > 0.8
    return wordy and _changes(present) > 0.4 and present.nunique() > 2


def are_durations(values: pd.Series) -> bool:
    numbers = cells.rough_numbers(values)
    typical = numbers[numbers > 0].median()
    return cells.are_numbers(values) and 50 <= typical <= 5000 and _changes(values) > 0.4


def is_clock(values: pd.Series) -> bool:
    """Samples come at a steady pace, which fixations do not."""
    steps = cells.rough_numbers(values).diff()
    steps = steps[steps.abs() > 0]
    return len(steps) >= FEWEST_STEPS and (steps / steps.median()).between(0.74, 1.34).mean() > 0.8


def _are_counts(values: pd.Series) -> bool:
    numbers = cells.rough_numbers(values).dropna()
    return len(numbers) > 0 and (numbers % 1 == 0).all() and numbers.median() < 20


# In the order in which they take their columns: the most particular names first.
HINTS: dict[str, tuple[str, Callable[[pd.Series], bool]]] = {
    "position": (rf"({AREA}).*(n[or]|num|id|index|pos)|^(pos|wn)|position$", _counts_words),
    "word": (rf"{WORD}|label|text|string", are_words),
    "first_fixation_duration": (r"ffd|first.?fix.*(dur|time)|erste.?fix", are_durations),
    "gaze_duration": (r"^gd|gaze|first.?(pass|run)|fprt|blickdauer", are_durations),
    "go_past_duration": (r"go.?past|gpt|rpd|regression.?path", are_durations),
    "total_duration": (r"tvt|trt|tft|tfd|total|gesamt|dwell|reading.?time|lesezeit", are_durations),
    "fixation_count": (r"(^n|num|anzahl|count).*fix|fix.*count", _are_counts),
    "duration": (r"dur|dauer|duur|length.?ms", are_durations),
    "x": (r"^(fix|gaze|mean)?.?x(.?(pos|coo?rd|px).*)?$|(pos|fix).*[ _.]x$", cells.are_numbers),
    "y": (r"^(fix|gaze|mean)?.?y(.?(pos|coo?rd|px).*)?$|(pos|fix).*[ _.]y$", cells.are_numbers),
    "label": (r"gro?up|diagn|dysl|label|lrs|status|групп", _is_group),
    "sentence": (r"^sn$|sent|satz|phrase|frase|^zin|sætning", _is_id),
    "trial": (r"item|text|stim|passage|parag|page|screen|image|trial|durchgang", _is_id),
    "subject": (r"^su?b|particip|^vp|proband|child|kind|reader|^p?id|^pp|person|suje|code", _is_id),
}
BY_VALUES_ALONE = ("position", "word")


def suggest(rows: pd.DataFrame, known: Collection[str], taken: Collection[str]) -> dict[str, str]:
    """A header for some of the fields that are not `known`."""
    free = [header for header in rows if header not in taken and not header.startswith("@")]
    found = _of_samples(rows, free, known)
    free = [header for header in free if header not in found.values()]
    for name, (pattern, fits) in HINTS.items():
        if name in known or _is_superfluous(name, {*known, *found}):
            continue
        named = [header for header in free if re.search(pattern, header, re.IGNORECASE)]
        options = named + free if name in BY_VALUES_ALONE else named
        if header := next((header for header in options if fits(rows[header])), None):
            found[name] = header
            free.remove(header)
    if "subject" not in {*known, *found} and {"position", "x", "time"} & {*known, *found}:
        origin = next((name for name in ("@sheet", "@file", "@folder") if name in rows), "@file")
        found["subject"] = _slowest_id(rows[free]) or origin
    return found


def _of_samples(rows: pd.DataFrame, free: list[str], known: Collection[str]) -> dict[str, str]:
    """A steady clock and a position, in a table with no sign of fixations or words."""
    lasting = [header for header in free if re.search(HINTS["duration"][0], header, re.IGNORECASE)]
    if lasting or {"duration", "end", "position", *FIXATION_TIMES} & set(known):
        return {}
    found = {}
    for name, pattern, fits in (
        ("time", TIME, is_clock),
        *((axis, rf"(^|[\W_]){axis}([\W_]|$)|{axis}$", cells.are_numbers) for axis in "xy"),
    ):
        if not any(field.endswith(name) for field in known):
            named = (one for one in free if re.search(pattern, one, re.IGNORECASE))
            found[name] = next((one for one in named if fits(rows[one])), "")
    return found if all(found.values()) else {}


def _is_superfluous(name: str, fields: set[str]) -> bool:
    has_times = bool(fields & set(FIXATION_TIMES))
    if "time" in fields:
        return name not in ("subject", "label", "trial") or (name == "trial" and "order" in fields)
    return (
        (name in ("duration", "x", "y") and has_times)
        or (name in (*FIXATION_TIMES, "fixation_count") and "duration" in fields)
        or (name == "position" and {"duration", "x", "y"} <= fields)
        or (name in ("sentence", "trial") and bool(fields & {"trial", "order"}))
    )


def _slowest_id(rows: pd.DataFrame) -> str | None:
    """People come in long blocks of rows, each block once."""
    blocks = {
        header: values.nunique()
        for header, values in rows.items()
        if _is_id(values)
        and 1 < values.nunique() == (values != values.shift()).sum() < len(rows) / 2
    }
    return max(blocks, key=blocks.__getitem__, default=None)
