"""The exports of Tobii Pro Lab.

`base.Format` explains the notation of headers, `marks` and `tracker`.
"""

import pandas as pd

from dyslexcore.importing.formats.base import PEOPLE, Format, equals


def _repeats_the_texts(cells: pd.DataFrame) -> pd.Series:
    """Return which rows are for the "Entire Recording", unless the file has no others."""
    entire = equals("trial", "entire recording")(cells)
    return pd.Series(False, cells.index) if entire.all() else entire


def _recordings(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby([name for name in ("subject", "session") if name in rows]).ngroup()


def _as_before(rows: pd.DataFrame, names: list[str]) -> pd.Series:
    """Return which rows repeat the values of the row before in the same recording."""
    values = rows.filter(["subject", *names])
    return (values == values.groupby(_recordings(rows)).shift()).all(axis=1)


def _repeats_a_fixation(cells: pd.DataFrame) -> pd.Series:
    """Return the samples after a fixation's first. Each carries the whole fixation."""
    return _as_before(cells, ["index", "duration", "x", "y"])


def _with_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Number the stimuli in the order shown, so that one that comes back counts as read again."""
    changes = (~_as_before(rows, ["trial"])).groupby(_recordings(rows)).cumsum()
    return rows.assign(order=rows.get("order", changes))


# Tobii's first pass is not our gaze duration, and its visits include saccades.
WORD_METRICS = Format(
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
    leaves_out={"'Entire Recording' repeats the texts' own rows": _repeats_the_texts},
)
SAMPLES = Format(
    "Tobii Pro Lab data export",
    PEOPLE
    | {
        "subject": "Participant_name Participant Recording_name",
        "session": "Recording_name",
        "trial": "Presented_Stimulus_name Presented_Media_name",
        "event": "Eye_movement_type",
        "index": "Eye_movement_type_index",
        "start": "Recording_timestamp",
        "duration": "Gaze_event_duration Eye_movement_event_duration",
        "x": "Fixation_point_X_DACS_px Fixation_point_X",
        "y": "Fixation_point_Y_DACS_px Fixation_point_Y",
        "_sensor": "Sensor",
    },
    marks="Eye_movement_type",
    tracker=r"(Recording|Computer|Eyetracker|Sensor|Project|Export|Timeline|Event|Gaze|Pupil|Eye|"
    r"Validity|Presented|Original|Fixation|AOI|Mouse|Average)",
    leaves_out={
        "no text was shown": equals("trial", "", "eyetracker calibration"),
        "the sample is the mouse's": equals("_sensor", "mouse"),
        "each sample repeats its fixation": _repeats_a_fixation,
    },
    converts=_with_order,
)
