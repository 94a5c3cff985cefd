"""The reports of the R package popEye, in which MECO is published.

`base.Format` explains the notation of headers, `marks` and `tracker`.
"""

import dataclasses

import pandas as pd

from dyslexcore.importing.formats.base import PEOPLE, Format, landing_from_one

SHARED = PEOPLE | {
    "subject": "subid",
    "trial": "itemid",
    "order": "trialnum trialid",
    "sentence": "sentnum",
    "position": "wordnum ianum",
    "word": "word ia",
}
# MECO's readers have one id across its labs, and its texts one order.
MECO = {"subject": "uniform_id", "trial": "trialid"}


def _on_the_text(rows: pd.DataFrame) -> pd.DataFrame:
    """Count landings from 0, and clear the word that popEye gives to fixations off the text."""
    rows = landing_from_one(rows)
    if "_place" in rows and "position" in rows:
        rows["position"] = rows["position"].mask(rows["_place"].str.lower() == "out")
    return rows


WORDS = Format(
    "popEye word report",
    SHARED
    | {
        "total_duration": "dur",
        "fixation_count": "nfix",
        "visits": "nrun",
        "gaze_duration": "firstrun.dur",
        "first_pass_fixations": "firstrun.nfix",
        "go_past_duration": "firstrun.gopast",
        "first_fixation_duration": "firstfix.dur",
        "first_landing": "firstfix.land",
        "regression_in_flag": "reg.in",
        "regression_out_flag": "firstrun.reg.out",
        "first_pass_skip": "firstrun.skip",
    },
    marks="firstrun.dur firstfix.dur firstrun.skip nrun+dur",
    tracker=r"(blink|skip|reread|trial\w*|itemid|ia|ianum|reg\.out)$|(first|single)(run|fix)",
    converts=landing_from_one,
)
FIXATIONS = Format(
    "popEye fixation report",
    SHARED
    | {
        "index": "fixid",
        "start": "start",
        "duration": "dur",
        "x": "xn xs",
        "y": "yn ys",
        "landing": "word.land ia.land",
        "_place": "type",
    },
    marks="fixid+dur",
    tracker=r"(word|ia|sent|trial|line|sac)\b",
    converts=_on_the_text,
)
MECO_WORDS, MECO_FIXATIONS = (
    dataclasses.replace(
        report,
        name=report.name.replace("popEye", "MECO"),
        headers={**report.headers, **MECO},
        marks=" ".join(f"uniform_id+{mark}" for mark in report.marks.split()),
    )
    for report in (WORDS, FIXATIONS)
)
