"""The files of the Potsdam Textbook Corpus, where `trial` is the order of presentation."""

import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.formats.base import PEOPLE, Format, landing_from_one

SHARED = PEOPLE | {"subject": "reader_id", "trial": "text_id", "order": "trial"}
WITHIN_SENTENCES = {"sentence": "sent_index_in_text", "position": "word_index_in_sent"}


def _refuse_characters(rows: pd.DataFrame) -> pd.DataFrame:
    raise InputError(
        "{file} names the fixated characters, but no words. Import PoTeC's scanpaths, which hold "
        "the same fixations with their words.",
        kind="areas_are_characters",
        file=rows.index[0][0],
    )


# FPRT and FFD are the strict first pass; FRT and FD are ours.
WORDS = Format(
    "PoTeC reading measures",
    SHARED
    | WITHIN_SENTENCES
    | {
        "word": "word_with_punct word",
        "total_duration": "TFT",
        "gaze_duration": "FRT FPRT",
        "first_fixation_duration": "FD FFD",
        "go_past_duration": "RPD_inc",
        "fixation_count": "TFC",
        "regressions_in": "TRC_in",
        "regressions_out": "TRC_out",
        "regression_out_flag": "FPReg",
        "first_landing": "LP",
        "first_pass_read": "FPF",
    },
    marks="word_index_in_sent",
    tracker=r"(FFD|SFD|FPRT|RRT|RPD_exc|RBRT|Fix|FPF|RR|SL_in|SL_out|line)$",
    converts=landing_from_one,
)
SCANPATHS = Format(
    "PoTeC scanpaths",
    SHARED
    | {
        "sentence": "sent_index_in_text",
        "position": "word_index_in_text",
        "word": "word",
        "index": "fixation_index",
        "duration": "fixation_duration",
        "saccade_duration": "next_saccade_duration",
        "x": "fixation_position_x",
        "y": "fixation_position_y",
    },
    marks="word_index_in_text+fixation_duration",
)
FIXATIONS = Format(
    "PoTeC fixations",
    SHARED | {"position": "aoi roi", "index": "fixation_index", "duration": "fixation_duration"},
    marks="char_index_in_line+reader_id",
    converts=_refuse_characters,
)
