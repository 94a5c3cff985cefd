"""The output of the R package EMreading, where `word` is a number and `wordID` the word.

`base.Format` explains the notation of headers, `marks` and `tracker`.
"""

from dyslexcore.importing.formats.base import PEOPLE, Format, equals, landing_from_one

SHARED = PEOPLE | {
    "subject": "sub",
    "trial": "item",
    "order": "seq",
    "sentence": "sent",
    "position": "word",
    "word": "wordID",
}

FIXATIONS = Format(
    "EMreading fixations",
    SHARED
    | {
        "index": "fix_num",
        "start": "SFIX",
        "duration": "fix_dur",
        "x": "xPos",
        "y": "yPos",
        "landing": "land_pos",
        "_outside": "outOfBnds",
    },
    marks="wordID+word+fix_dur",
    leaves_out={"the gaze was off the screen": equals("_outside", "1", "true")},
    converts=landing_from_one,
)
WORDS = Format(
    "EMreading word measures",
    SHARED
    | {
        "total_duration": "TVT",
        "gaze_duration": "GD",
        "first_fixation_duration": "FFD",
        "fixation_count": "nfixAll",
        "first_pass_fixations": "nfix1",
    },
    marks="wordID+word+TVT wordID+word+nfix1",
    tracker=r"(SFD|nfix2|line|word_line|regress|RS|RS_type|SFIX|EFIX.*)$",
)
