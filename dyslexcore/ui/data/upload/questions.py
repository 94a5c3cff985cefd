"""The importer's questions, as controls."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dyslexcore.api.importing import (
    Attempt,
    Part,
    Question,
)
from dyslexcore.ui.data.upload.draft import Draft, bound
from dyslexcore.ui.shared import widgets
from dyslexcore.ui.shared.wording import worded

ABREAST = 3
SHOWN_FILES = 2
SHOWN_ROWS = 3


def ask(draft: Draft, tried: Attempt) -> None:
    """Show the questions that must be answered. A proposal counts only once it is confirmed."""
    if not (questions := [question for question in tried.questions if question.blocking]):
        return
    answers = []
    with st.container(border=True):
        for number, question in enumerate(questions):
            st.markdown(f":material/help: **{widgets.plain(worded(question.text))}**")
            for place, part in _places(question):
                key = f"ask_{number}_{part.setting}_{part.key}_{part.proposed}"
                shown = draft.unconfirmed.get(key, part.proposed)
                shown = shown if shown in part.options else None
                _control(place, part, key, shown, partial(draft.unconfirmed.__setitem__, key))
                answers.append((part, shown))

        for batch in tried.batches[:SHOWN_FILES]:
            st.dataframe(batch.head[batch.headers].head(SHOWN_ROWS), hide_index=True)

        def confirm() -> None:
            for part, value in answers:
                if value is not None:
                    draft.answer(part, value)
            draft.unconfirmed.clear()

        is_open = any(value is None and part.setting != "columns" for part, value in answers)
        is_open |= all(value is None for _, value in answers)
        st.button("Use these answers", type="primary", disabled=is_open, on_click=confirm)


def offer(draft: Draft, questions: Sequence[Question]) -> None:
    """Show the questions that have an answer, which can be changed."""
    for number, question in enumerate(questions):
        if question.blocking:
            continue
        st.caption(widgets.plain(worded(question.text)))
        for place, part in _places(question):
            # A column that is only proposed is not in force.
            shown = None if part.setting == "columns" else part.proposed
            change = partial(_change, draft, question, part)
            _control(place, part, f"offer_{number}_{part.setting}_{part.key}", shown, change)


def _change(draft: Draft, question: Question, changed: Part, value: Any) -> None:
    """Change one answer, and fix the other labels as they are shown."""
    for part in question.parts:
        if part.setting == "labels":
            draft.answer(part, part.proposed)
    draft.answer(changed, value)


def _places(question: Question) -> Iterator[tuple[DeltaGenerator, Part]]:
    for start in range(0, len(question.parts), ABREAST):
        yield from zip(st.columns(ABREAST), question.parts[start : start + ABREAST], strict=False)


def _control(place: DeltaGenerator, part: Part, key: str, value: Any, change: Any) -> None:
    is_column, title = part.setting == "columns", widgets.plain(part.title)
    titles = part.options if is_column else {k: widgets.plain(v) for k, v in part.options.items()}
    bound(
        place.selectbox if is_column else partial(place.radio, horizontal=True),
        f"‘{title}’ means" if part.setting == "labels" else title,
        key,
        value,
        change,
        options=list(titles),
        format_func=titles.get,
        index=None,
    )
