"""File layouts, each declared as the headers that it uses for our fields."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from dyslexcore.data.files import Table
from dyslexcore.data.schema import LEADING_COLUMNS, MEASURES
from dyslexcore.errors import InputError

FIELDS = (*LEADING_COLUMNS, "simulated", *MEASURES)


@dataclass(frozen=True)
class Format:
    name: str
    headers: Mapping[str, tuple[str, ...]]
    keeps_other_columns: bool = False

    def match(self, table: Table) -> dict[str, str]:
        found = {field: table.find(*names) for field, names in self.headers.items()}
        return {field: header for field, header in found.items() if header}


SUBJECT_HEADERS = ("subject", "subject_id", "participant", "participant_id", "subj")
LABEL_HEADERS = ("label", "dyslexia", "dyslexic", "group")

WORD_TABLE = Format(
    "word table",
    {field: (field,) for field in FIELDS} | {"subject": SUBJECT_HEADERS, "label": LABEL_HEADERS},
    keeps_other_columns=True,
)
HALLER = Format(
    "Haller et al. (2022)",
    {
        "subject": ("subj",),
        "label": ("group",),
        "sentence": ("sn",),
        "position": ("wn",),
        "word": ("item",),
    }
    | {name: (m.paper_column,) for name, m in MEASURES.items() if m.paper_column},
)
FORMATS = (WORD_TABLE, HALLER)
KNOWN_HEADERS = {name for layout in FORMATS for names in layout.headers.values() for name in names}


def recognise(table: Table, chosen: Mapping[str, str]) -> tuple[Format, dict[str, str]]:
    """The format that explains most columns, and each field's header; `chosen` overrides."""
    layout = max(FORMATS, key=lambda layout: len(layout.match(table)))
    overrides = {field: header for field, name in chosen.items() if (header := table.find(name))}
    guessed = {f: h for f, h in layout.match(table).items() if h not in overrides.values()}
    return layout, guessed | overrides


def parse_columns(pairs: Iterable[str]) -> dict[str, str]:
    """A mapping from texts such as `subject=ID`."""
    columns = {}
    for pair in filter(str.strip, pairs):
        field, equals, header = pair.partition("=")
        if not equals:
            raise InputError(f"Write '{pair}' as FIELD=COLUMN, such as subject=ID.")
        columns[field.strip().lower()] = header.strip()
    return columns
