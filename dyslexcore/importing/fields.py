"""The fields that a column can hold, for each kind of file."""

import pandas as pd

from dyslexcore.dataset.schema import LEADING_COLUMNS, MEASURES

# These identify a showing: one presentation of one screen to one subject. TITLES explains them.
SHOWING = ("subject", "session", "order", "trial", "reading")
BOX = ("left", "top", "right", "bottom", "width", "height")
IDS = ("subject", "session", "trial", "sentence")
FIELDS = (*LEADING_COLUMNS, "session", "order", "simulated", "textless", *MEASURES)
FIRST_PASS_FLAGS = ("first_pass_skip", "first_pass_read")
TEXT_FIELDS = (*SHOWING, "sentence", "position", "word", "gloss", "areas", "unit", *BOX)
FIXATION_FIELDS = (
    *(*SHOWING, "label", "sentence", "position", "word", "simulated", "textless"),
    *("duration", "index", "start", "end", "x", "y", "landing", "area_box"),
    *("saccade_duration", "saccade_distance", "eye", "event"),
)
SAMPLE_POSITIONS = ("x", "y", "left_x", "left_y", "right_x", "right_y")
# The role of a file is what it holds; "recordings" have a row for each word with its measures.
ROLE_FIELDS = {
    "recordings": (*FIELDS, "unit", "eye", "left", "right", *FIRST_PASS_FLAGS),
    "fixations": FIXATION_FIELDS,
    "samples": (*SHOWING, "label", "simulated", "time", *SAMPLE_POSITIONS, "eye"),
    "words": TEXT_FIELDS,
    "subjects": ("subject", "label", "language", "simulated"),
}
ALL_FIELDS = list(dict.fromkeys(name for names in ROLE_FIELDS.values() for name in names))
RECORDED = ("recordings", "fixations", "samples")
# One field of each group is needed.
NEEDED: dict[str, list[tuple[str, ...]]] = {
    "recordings": [("subject",), ("sentence", "trial", "order"), ("position",)],
    "fixations": [
        ("subject",),
        ("trial", "sentence", "order"),
        ("position", "x"),
        ("duration", "end"),
    ],
    "samples": [("subject",), ("time",), SAMPLE_POSITIONS[::2], SAMPLE_POSITIONS[1::2]],
    "words": [("word", "left")],
    "subjects": [("subject",)],
}
CONTENTS = {
    "recordings": "measures of words",
    "samples": "gaze samples",
    "fixations": "fixations",
    "words": "the text",
    "subjects": "labels and facts",
}
TITLES = {
    "label": "group",
    "trial": "text or item",
    "position": "word number",
    "session": "recording",
    "order": "order of presentation",
    "reading": "repeated reading",
    "index": "fixation number",
    "duration": "fixation duration",
    "time": "time of the sample",
    "textless": "has no text",
    "event": "kind of event",
    "unit": "kind of area",
    "total_duration": "total reading time",
    "go_past_duration": "go-past time",
}
# Marks the user's own columns while they are imported, so that no name is mistaken for ours.
OWN = "own:"


def title(name: str) -> str:
    """Return a field's name in a researcher's words."""
    return TITLES.get(name, name.replace("_", " "))


def own_names(rows: pd.DataFrame) -> list[str]:
    """Return the names of the user's own columns, which no format knows."""
    return [name for name in rows if name.startswith(OWN)]


def header_of(name: str) -> str:
    return name.removeprefix(OWN)
