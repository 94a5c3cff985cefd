"""The layout of the Beijing Sentence Corpus, in which ZuCo is also shared.

`nw` is the number of words among the fixations, and the word's position in the word list.
"""

from dyslexcore.importing.formats.base import PEOPLE, Format

FIXATIONS = Format(
    "Beijing or ZuCo fixations",
    PEOPLE
    | {
        "subject": f"id {PEOPLE['subject']}",
        "trial": "sn",
        "position": "wn",
        "duration": "dur",
        "word": "CURRENT_FIX_INTEREST_AREA_LABEL word",
    },
    marks="sn+wn+dur",
    # The landing position `fl` is in characters in one corpus, and a share in the other.
    tracker=r"(nw|fl)$",
)
WORDS = Format(
    "Beijing or ZuCo word list",
    {"sentence": "SN", "position": "wn NW", "word": "WORD"},
    marks="SN+NW+WORD",
)
