"""One pass over a recording, which keeps its events and passes over its samples."""

import codecs
import io
import re
from functools import partial
from typing import IO

from dyslexcore.importing.tables import limits

HEAD_BYTES = 65_536
LONGEST_LINE = 100_000
SIGNS = re.compile(
    r"^(\*\* (CONVERTED FROM|TYPE: EDF)|(MSG|START)[ \t]+\d|[SE]FIX[ \t]+[LR]\s)", re.MULTILINE
)
WANTED = re.compile(
    r"(?:EFIX|ESACC|EBLINK|START|END|EVENTS)\s|MSG\s+\S+\s+(?:[-+]?\d+\s+)?"
    r"(?:TRIAL|SYNCTIME|DISPLAY[ _]ON|!CAL\s+(?:VALID|CALIBR)ATION"
    r"|!V\s+(?:TRIAL_VAR|IAREA|DRAW_LIST|IMGLOAD))"
)


def is_recording(head: bytes) -> bool:
    return bool(SIGNS.search(head.decode(_unicode(head) or "latin-1", "ignore")))


def event_lines(name: str, stream: IO[bytes], head: bytes) -> tuple[bytes, str | None]:
    """The lines that matter, each after its number, and their encoding if a mark gives it."""
    marked = _unicode(head)
    # Latin-1 leaves every byte as it is, to be decoded when only the words are left.
    lines = io.TextIOWrapper(stream, marked or "latin-1", "replace")
    kept, content = 0, io.BytesIO()
    for number, line in enumerate(iter(partial(lines.readline, LONGEST_LINE), ""), 1):
        if line[0] > "9" and WANTED.match(line):
            content.write(f"{number} {line}".encode("utf-8" if marked else "latin-1"))
            if (kept := kept + 1) % 1000 == 0:
                limits.require_within(name, kept, limits.ROWS, "events")
                limits.require_within(name, content.tell(), limits.FILE_BYTES, "bytes of events")
    lines.detach()
    return content.getvalue(), "utf-8" if marked else None


def _unicode(head: bytes) -> str | None:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if head.startswith(codecs.BOM_UTF8) else None
