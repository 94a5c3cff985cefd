"""What a publication says in words: methods, checklist and its own contents."""

from collections.abc import Mapping

import pandas as pd

from dyslexcore.analyses.effects.fitting import methods_sentence
from dyslexcore.attribution.baselines import PEERS
from dyslexcore.messages import Note
from dyslexcore.reporting.methods import methods_sections
from dyslexcore.reporting.publication.analyses import Analysis
from dyslexcore.reporting.publication.figures import shows_words

CHECKLIST = "The items are those of Collins et al. (2024), in our own words."
CONTENTS = """\
tables/          Each table as CSV with its exact numbers, and as LaTeX (booktabs).
                 tables.docx has them all for Word, and tables.tex for LaTeX.
figures/         Each figure as PDF and SVG, with its caption (.txt) and its data (.csv).
methods.docx     The methods, also as methods.txt. Their sources are in references.bib.
tripod.docx      The TRIPOD+AI items, with what is left for you; also as tripod.csv.
scores/          Every held-out score, and the folds.
reproduce.py     Trains again from the workspace, and compares the tables and scores with these.
checksums.txt    The SHA-256 of every file.
"""


def methods_of(analyses: Mapping[str, Analysis]) -> dict[str, str]:
    """By heading. Of a further run, only what differs from the first is said."""
    sections: dict[str, str] = {}
    for number, analysis in enumerate(analyses.values(), 1):
        start = f"Analysis {number}: " * (len(analyses) > 1)
        first = methods_sections(analysis.main, PEERS if shows_words(analysis) else "")
        sections |= {start + heading: text for heading, text in first.items()}
        for run in analysis.runs[1:]:
            own = methods_sections(run, "")
            if differing := [text for heading, text in own.items() if text != first.get(heading)]:
                sections[f"{start}Further model: {analysis.title_of(run)}"] = " ".join(differing)
        if not isinstance(analysis.effects, Note):
            sections[f"{start}Group differences"] = methods_sentence(analysis.effects)
    return sections


def checklist_sections(checklist: pd.DataFrame) -> dict[str, str]:
    return {f"{row.item}. {row.topic}": str(row.answer) for row in checklist.itertuples()}


def plain_text(sections: Mapping[str, str]) -> str:
    return "\n".join(f"{heading}\n\n{text}\n" for heading, text in sections.items())
