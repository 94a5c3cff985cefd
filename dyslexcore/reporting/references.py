"""The works that our texts cite. In references.bib, a comment over each says how it is cited."""

import re
from pathlib import Path
from typing import NamedTuple


class Work(NamedTuple):
    authors: str
    year: str
    source: str

    def is_cited_in(self, text: str) -> bool:
        return bool(re.search(rf"\b{re.escape(self.authors)}(?: \(|,? ){self.year}\b", text))

    def entry(self) -> str:
        return f"{self.source.strip()}\n"


_BIBLIOGRAPHY = Path(__file__).with_suffix(".bib").read_text(encoding="utf-8")
WORKS = [Work(*found) for found in re.findall(r"% (.+) \((\d+)\)\n((?:.+\n)+)", _BIBLIOGRAPHY)]


def bibtex(text: str) -> str:
    """Return the entries of the works that a text cites, as "Name (2022)" or "(Name, 2022)"."""
    unwrapped = " ".join(text.split())
    return "\n".join(work.entry() for work in WORKS if work.is_cited_in(unwrapped))
