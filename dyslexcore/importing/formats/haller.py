"""The files of Haller et al. 2022."""

from dyslexcore.dataset.schema import MEASURES
from dyslexcore.importing.formats.base import Format

WORDS = Format(
    "word table of Haller et al.",
    {"subject": "subj", "label": "group", "sentence": "sn", "position": "wn", "word": "item"}
    | {name: measure.paper_column for name, measure in MEASURES.items() if measure.paper_column},
    marks="sn wn subj+fixdur",
    tracker=".",
)
