"""Gaze samples: a time and a position on each row, from any tracker."""

from dyslexcore.importing.formats.base import ITEMS, PEOPLE, PLACES, Format

EYES = ("left", "right")


def _of_eye(eye: str, axis: str) -> str:
    return (
        f"{eye}_{axis} {eye[0]}{axis} {axis}{eye[0]} {axis}_{eye} {eye}_gaze_{axis} "
        f"gaze_{eye}_{axis} gaze_{axis}_{eye} gaze_point_{eye}_{axis} {eye[0]}_POR_{axis} "
        f"{eye[0]}POG{axis}"
    )


GAZE = Format(
    "gaze samples",
    PEOPLE
    | {
        "subject": f"{PEOPLE['subject']} participant_name RECORDING_SESSION_LABEL",
        "trial": f"{ITEMS} presented_stimulus_name {PLACES['trial']}",
        "order": "trial_index",
        "reading": "reading",
        "time": "time t timestamp time_ms timestamp_ms time_s sample_time recording_timestamp",
        "eye": "eye",
    }
    | {axis: f"{axis} gaze_{axis} gaze_point_{axis} {axis}_pix {axis}_pos" for axis in "xy"}
    | {f"{eye}_{axis}": _of_eye(eye, axis) for eye in EYES for axis in "xy"},
)
