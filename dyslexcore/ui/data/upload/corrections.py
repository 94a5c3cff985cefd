"""Controls for what the importer did not ask about: each field's column, and further choices."""

from functools import partial

import streamlit as st

from dyslexcore.importing.choices import KINDS
from dyslexcore.importing.fields import ALL_FIELDS, CONTENTS, RECORDED, ROLE_FIELDS, title
from dyslexcore.importing.importer import Attempt
from dyslexcore.importing.ledger import Batch
from dyslexcore.messages import listing
from dyslexcore.ui.data.upload.draft import Draft, bound
from dyslexcore.ui.shared import widgets
from dyslexcore.ui.shared.wording import ALWAYS_SHOWN, ORIGINS

SHOWN_ROWS = 5
MOST_BATCHES = 12


def show(draft: Draft, tried: Attempt) -> None:
    has_recordings = any(batch.layout.role in RECORDED for batch in tried.batches)
    for at, batch in enumerate(tried.batches[:MOST_BATCHES]):
        names, layout = widgets.plain(listing(batch.names, 2)), batch.layout
        with st.expander(f"Columns of {names}", key=f"upload_batch_{at}"):
            st.caption(f"Read as {CONTENTS[layout.role]} ({layout.format.name}).")
            st.dataframe(batch.head[batch.headers].head(SHOWN_ROWS), hide_index=True)
            _fields(draft, batch, at, has_recordings and layout.role not in RECORDED)
            _kinds(draft, batch, at)
    with st.expander("More choices"):
        _further(draft, tried)


def _fields(draft: Draft, batch: Batch, at: int, scoped: bool) -> None:
    layout = batch.layout
    fields = ROLE_FIELDS[layout.role] if scoped else ALL_FIELDS
    shown = [name for name in fields if name in ALWAYS_SHOWN or name in layout.headers]
    grid = st.container()
    if others := [name for name in fields if name not in shown]:
        shown += st.multiselect(
            "More fields", others, format_func=title, key=f"upload_more_{at}", placeholder="Choose"
        )
    places = grid.columns(3)
    for place, name in enumerate(shown):
        present = "+".join(layout.headers.get(name, ()))
        bound(
            places[place % len(places)].selectbox,
            title(name),
            f"upload_field_{at}_{name}",
            present,
            partial(_set, draft, "columns", f"{layout.role}.{name}" if scoped else name),
            options=list(dict.fromkeys(["", present, *batch.head])),
            format_func=partial(_column_title, batch),
        )


def _column_title(batch: Batch, header: str) -> str:
    origin, _, part = header.partition(":")
    if origin not in ORIGINS:
        return header or "none"
    return f"{f'part {part} of ' * bool(part)}{ORIGINS[origin]} ({batch.head[header].iloc[0]})"


def _kinds(draft: Draft, batch: Batch, at: int) -> None:
    left, right, _ = st.columns(3)
    others = [header for header in batch.headers if header not in batch.layout.used()]
    if header := left.selectbox("Another column", others, None, key=f"upload_other_{at}"):
        bound(
            right.selectbox,
            "is",
            f"upload_kind_{at}",
            draft.choices.keep.get(header) or None,
            lambda kind: _set(draft, "keep", header, kind or ""),
            options=list(KINDS),
            format_func=KINDS.get,
            index=None,
            placeholder="what its values suggest",
        )


def _set(draft: Draft, setting: str, key: str, value: str) -> None:
    draft.choices = draft.choices.answered(setting, key, value)


def _further(draft: Draft, tried: Attempt) -> None:
    choices, names = draft.choices, list(draft.files)
    left, right = st.columns(2)
    for place, role in ((left, "words"), (right, "subjects")):
        bound(
            place.multiselect,
            f"Files that give {CONTENTS[role]} alone",
            f"upload_{role}",
            getattr(draft, role),
            partial(setattr, draft, role),
            options=names,
            placeholder="Recognised by their columns",
        )
    bound(
        left.text_input,
        "Trials to leave out",
        "upload_without",
        ", ".join(choices.without_trials),
        lambda text: draft.choose(
            without_trials=tuple(filter(None, map(str.strip, text.split(","))))
        ),
        placeholder="such as practice*, 17",
        help="Separate them with commas. A star stands for any characters.",
    )
    bound(
        right.text_input,
        "Encoding",
        "upload_encoding",
        choices.encoding or "",
        lambda text: draft.choose(encoding=text.strip() or None),
        placeholder="detected; or such as cp1252",
    )
    if sheets := list(dict.fromkeys([*tried.sheets, *choices.sheets])):
        bound(
            st.multiselect,
            "Sheets to read",
            "upload_sheets",
            list(choices.sheets),
            lambda chosen: draft.choose(sheets=tuple(chosen)),
            options=sheets,
            placeholder="All",
        )
    bound(
        st.checkbox,
        "Strict first pass: a word has none if a later word was fixated before it",
        "upload_strict",
        bool(tried.choices.strict_first_pass),
        lambda strict: draft.choose(strict_first_pass=strict or None),
    )
    bound(
        st.checkbox,
        "Correct drift between lines: move each fixation to the line that was being read",
        "upload_lines",
        bool(tried.choices.correct_lines),
        lambda correct: draft.choose(correct_lines=correct),
    )
    bound(
        st.checkbox,
        "The recordings have no text: fixations take the place of words",
        "upload_textless",
        bool(tried.dataset.textless if tried.dataset else tried.choices.textless),
        lambda textless: draft.choose(textless=textless or None),
    )
