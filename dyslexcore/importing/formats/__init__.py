"""File layouts, each declared as the headers that it uses for our fields."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from dyslexcore.data.schema import LEADING_COLUMNS, MEASURES

SHOWING = ("subject", "session", "order", "trial", "reading")
BOX = ("left", "top", "right", "bottom", "width", "height")
FIELDS = (*LEADING_COLUMNS, "session", "order", "simulated", *MEASURES)
TEXT_FIELDS = (*SHOWING, "sentence", "position", "word", "gloss", "areas", "unit", *BOX)
FIXATION_FIELDS = (
    *(*SHOWING, "label", "sentence", "position", "word", "simulated"),
    *("duration", "index", "start", "end", "x", "y", "landing", "area_box"),
    *("saccade_duration", "saccade_distance"),
)
ROLE_FIELDS = {
    "recordings": (*FIELDS, "unit"),
    "fixations": FIXATION_FIELDS,
    "words": TEXT_FIELDS,
    "subjects": ("subject", "label"),
}
WORD_UNITS = ("word", "sub-line")  # rows of any other `unit` are lines, sentences or characters


@dataclass(frozen=True)
class Format:
    """`headers` has each field's possible headers, best first; `a+b` joins two columns.

    Of the other columns, `kept` says what they may become, and `tracker` matches those that
    are not read at all.
    """

    name: str
    headers: Mapping[str, str]
    kept: Literal["measures", "facts", "nothing"] = "facts"
    tracker: str = ""
    units: Mapping[str, str] = field(default_factory=dict)

    def keeps(self, header: str) -> bool:
        own = self.tracker and re.match(self.tracker, header, re.IGNORECASE)
        return self.kept != "nothing" and not own


PEOPLE = {
    "subject": "subject subject_id participant participant_id subj",
    "label": "label dyslexia dyslexic group",
    "simulated": "simulated",
}
ITEMS = "item item_id text_id stimulus stimulus_id"
PLACES = {
    "trial": f"trial trial_id {ITEMS} paragraph_id",
    "sentence": "sentence sentence_id sentence_index sentence_number",
    "position": "position word_index word_id word_number word_position",
}
EYELINK = PEOPLE | {
    "subject": f"{PEOPLE['subject']} RECORDING_SESSION_LABEL",
    "session": "RECORDING_SESSION_LABEL",
    "order": "TRIAL_INDEX",
    "trial": f"unique_paragraph_id speechid+paragraphid {ITEMS} image_id sentence_id",
}
DATA_VIEWER = (
    r"(IA|IP|EYE|TRIAL|CURRENT|NEXT|PREVIOUS|INTEREST_AREA|DATA|GROUPING)[_ ]|Session_Name_$"
)

WORD_TABLE = Format(
    "word table",
    {name: name for name in FIELDS if name not in ("session", "order")}
    | PEOPLE
    | PLACES
    | {
        "total_duration": "total_duration total_reading_time total_fixation_duration "
        "dwell_time TRT",
        "fixation_count": "fixation_count number_of_fixations n_fixations nfix",
    },
    kept="measures",
)
FORMATS = (
    WORD_TABLE,
    Format(
        "word table of Haller et al.",
        {"subject": "subj", "label": "group", "sentence": "sn", "position": "wn", "word": "item"}
        | {name: m.paper_column for name, m in MEASURES.items() if m.paper_column},
        kept="nothing",
    ),
    Format(
        "EyeLink interest-area report",
        EYELINK
        | {
            "position": "IA_ID",
            "word": "IA_LABEL",
            "total_duration": "IA_DWELL_TIME",
            "gaze_duration": "IA_FIRST_RUN_DWELL_TIME",
            "first_fixation_duration": "IA_FIRST_FIXATION_DURATION",
            "go_past_duration": "IA_REGRESSION_PATH_DURATION",
            "fixation_count": "IA_FIXATION_COUNT",
            "first_pass_fixations": "IA_FIRST_RUN_FIXATION_COUNT",
            "visits": "IA_RUN_COUNT",
            "regressions_in": "IA_REGRESSION_IN_COUNT",
            "regressions_out": "IA_REGRESSION_OUT_FULL_COUNT",
            "fixation_x": "IA_FIRST_FIXATION_X",
            "in_saccade_distance": "IA_FIRST_SACCADE_AMPLITUDE",
        }
        | {side: f"IA_{side}" for side in BOX[:4]},
        tracker=DATA_VIEWER,
        units={"fixation_x": "px", "in_saccade_distance": "degree"},
    ),
    Format(
        "EyeLink fixation report",
        EYELINK
        | {
            "position": "CURRENT_FIX_INTEREST_AREA_ID CURRENT_FIX_INTEREST_AREA_INDEX",
            "word": "CURRENT_FIX_INTEREST_AREA_LABEL",
            "area_box": "CURRENT_FIX_INTEREST_AREA_DATA",
            "saccade_duration": "NEXT_SAC_DURATION",
            "saccade_distance": "NEXT_SAC_AMPLITUDE",
        }
        | {name: f"CURRENT_FIX_{name}" for name in ("duration", "index", "start", "x", "y")},
        tracker=DATA_VIEWER,
        units={"in_saccade_distance": "degree", "out_saccade_distance": "degree"},
    ),
    # Tobii's first pass is not our gaze duration, and its visits include saccades.
    Format(
        "Tobii Pro Lab word metrics",
        PEOPLE
        | {
            "session": "Recording",
            "order": "Interval",
            "trial": "TOI Media",
            "sentence": "Sentence_index",
            "position": "Word_index",
            "word": "AOI_string AOI",
            "unit": "Text_unit_type",
            "total_duration": "Total_duration_of_fixations",
            "first_fixation_duration": "Duration_of_first_fixation",
            "fixation_count": "Number_of_fixations",
            "visits": "Number_of_Visits",
        },
        tracker=r".*(duration|fixation|visit|glance|saccade|regression|pupil|openness|interval|AOI)",
    ),
    Format(
        "fixation table",
        {name: name for name in FIXATION_FIELDS if name not in ("session", "order")}
        | PEOPLE
        | {
            "subject": f"{PEOPLE['subject']} sid",
            "trial": f"stimfile {PLACES['trial']}",
            "sentence": PLACES["sentence"],
            "position": f"{PLACES['position']} aoi_subline aoi area",
            "duration": "duration duration_ms fixation_duration fix_duration",
            "index": "fixation_index fixation_number fix_index index id",
            "start": "start start_ms start_time onset",
            "end": "end end_ms end_time offset",
            "x": "x fix_x fixation_x",
            "y": "y fix_y fixation_y",
        },
    ),
    Format(
        "word list",
        {name: name for name in TEXT_FIELDS if name not in SHOWING}
        | {
            "trial": f"stimfile speechid+paragraphid {PLACES['trial']}",
            "sentence": PLACES["sentence"],
            "position": f"{PLACES['position']} aoi area name",
            "word": "word content",
            "areas": "areas char_IA_ids",
            "unit": "unit kind",
            "left": "left x_min x1 x",
            "top": "top y_min y1 y",
            "right": "right x_max x2",
            "bottom": "bottom y_max y2",
        },
    ),
)
KNOWN_HEADERS = {
    name
    for layout in FORMATS
    for names in layout.headers.values()
    for name in re.split("[ +]", names)
}
