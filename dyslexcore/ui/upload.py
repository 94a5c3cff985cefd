"""The guided upload: files, their columns, labels, a report, and only then storing."""

import dataclasses
from pathlib import PurePath

import streamlit as st

from dyslexcore.data import revisions
from dyslexcore.data.confounds import confound_warnings
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.description import group_overview
from dyslexcore.data.schema import value_key
from dyslexcore.errors import listing
from dyslexcore.importing import cells
from dyslexcore.importing.formats import ROLE_FIELDS
from dyslexcore.importing.importer import read_dataset
from dyslexcore.importing.mapping import ALL_FIELDS, Choices
from dyslexcore.importing.preview import Preview, previews
from dyslexcore.resources import DATA
from dyslexcore.store import datasets
from dyslexcore.store.workspace import suggest_name
from dyslexcore.ui import loading, selection, widgets

EXAMPLES = {
    "example_word_table.csv": "Word table",
    "example_fixation_report.tsv": "Fixation report",
    "example_words.csv": "Its words",
    "example_subjects.csv": "Its subjects",
}
CONTENTS = {
    "recordings": "measures of words",
    "fixations": "fixations",
    "words": "the text",
    "subjects": "labels and facts",
}
ALWAYS_SHOWN = ("subject", "label", "trial", "sentence", "position", "word")
NO_COLUMN = ""


def upload_form() -> None:
    round_ = st.session_state.setdefault("upload_round", 0)  # a new round empties the form
    uploads = st.file_uploader(
        "**1. Files**: EyeLink or Tobii reports, fixation or word tables, with any word lists and "
        "labels. Text, Excel, Parquet or zip. They stay on this computer.",
        accept_multiple_files=True,
        key=f"recordings_{round_}",
    )
    with st.expander("Name a words or subjects file, or reuse a mapping"):
        columns = st.columns(3)
        given = {
            "words": columns[0].file_uploader("The text alone (--words)", key=f"words_{round_}"),
            "subjects": columns[1].file_uploader("Subjects (--subjects)", key=f"subjects_{round_}"),
        }
        saved = columns[2].file_uploader("Saved mapping (--mapping)", key=f"mapping_{round_}")
    if not uploads:
        st.caption("Simulated examples to download:")
        with st.container(horizontal=True):
            for name, title in EXAMPLES.items():
                widgets.file_button(title, (DATA / name).read_bytes, name)
        return
    extras = {role: upload for role, upload in given.items() if upload}
    ids = tuple(upload.file_id for upload in (*uploads, *extras.values(), *filter(None, [saved])))
    sources = [*((upload, None) for upload in uploads), *((u, role) for role, u in extras.items())]

    def look(choices: Choices) -> list[Preview]:
        files = ((widgets.uploaded(upload), role) for upload, role in sources)
        return loading.cached(
            ("previews", ids, choices.columns, choices.encoding), lambda: previews(files, choices)
        )

    choices = Choices.load(widgets.uploaded(saved)) if saved else Choices()
    st.markdown("**2. Columns and labels**")
    left, right = st.columns(2)
    language = left.text_input(
        "Language code", choices.language, placeholder="such as zh, da or en"
    )
    encoding = right.text_input("Encoding (--encoding)", choices.encoding, placeholder="detected")
    choices = dataclasses.replace(choices, language=language or None, encoding=encoding or None)
    choices = choices.overridden(_corrected_columns(look(choices), ids[0]))
    choices = _label_choices(look(choices), choices)

    st.markdown("**3. Check, then store**")
    with st.container(horizontal=True):
        check = st.button("Check the files", type="primary")
        widgets.file_button("Save this mapping", choices.to_json(), "mapping.json", type="tertiary")
    if check:
        with st.spinner("Reading the files"):
            files = {role: widgets.uploaded(upload) for role, upload in extras.items()}
            dataset = read_dataset(
                map(widgets.uploaded, uploads),
                choices,
                subjects=files.get("subjects"),
                words=files.get("words"),
            )
        st.session_state["checked"] = ids, choices, dataset, confound_warnings(dataset)
    *asked, dataset, warnings = st.session_state.get("checked", (None,) * 4)
    if asked == [ids, choices]:
        _report_and_store(dataset, warnings, suggest_name(PurePath(uploads[0].name).stem))


def _corrected_columns(found: list[Preview], key: str) -> dict[str, str]:
    corrections = {}
    has_recordings = any(preview.layout.role in ("recordings", "fixations") for preview in found)
    for at, preview in enumerate(found):
        layout, role = preview.layout, preview.layout.role
        scoped = has_recordings and role in ("words", "subjects")
        fields = ROLE_FIELDS[role] if scoped else ALL_FIELDS
        title = f"{widgets.plain(listing(preview.names, 2))}: {CONTENTS[role]}"
        with st.expander(
            title + ("" if scoped else f" ({layout.format.name})"), expanded=not scoped
        ):
            st.dataframe(preview.head, hide_index=True)
            widgets.notes(preview.notes)
            shown = [name for name in fields if name in ALWAYS_SHOWN or name in layout.headers]
            grid = st.columns(3)
            others = [name for name in fields if name not in shown]
            if others:
                shown += st.multiselect(
                    "More fields",
                    others,
                    key=f"more_{key}_{at}",
                    placeholder="a measure, or duration for fixations",
                )
            for place, name in enumerate(shown):
                guess = "+".join(layout.headers.get(name, ()))
                options = list(dict.fromkeys([guess, NO_COLUMN, *preview.head]))
                chosen = grid[place % len(grid)].selectbox(
                    name.replace("_", " "),
                    options,
                    format_func=lambda h: h or "none",
                    key=f"field_{key}_{at}_{name}",
                )
                if chosen != guess:
                    corrections[f"{role}.{name}" if scoped else name] = chosen
    return corrections


def _label_choices(found: list[Preview], choices: Choices) -> Choices:
    values = sorted({value_key(v) for preview in found for v in preview.labels} - cells.UNKNOWN)
    if not values:
        st.caption("No labels were found. The subjects can be scored, but not trained on.")
        return choices
    likely = {value_key(choices.positive)} if choices.positive else cells.DYSLEXIA
    guess = next((at for at, value in enumerate(values) if value in likely), None)
    left, right = st.columns(2)
    positive = left.selectbox(
        "Label that means dyslexia (--positive)", values, guess, placeholder="none of them"
    )
    others = [value for value in values if value != positive]
    saved = [value for value in map(value_key, choices.leave_out) if value in others]
    leave_out = right.multiselect("Labels to leave out of training (--leave-out)", others, saved)
    control = tuple(value for value in others if value not in leave_out) if positive else ()
    if control:
        st.caption(f"Controls: {widgets.plain(listing(control))}.")
    return dataclasses.replace(
        choices, positive=positive, control=control, leave_out=tuple(leave_out)
    )


def _report_and_store(dataset: Dataset, warnings: list[str], suggested: str) -> None:
    with st.container(border=True):
        st.markdown(f"{dataset.summary()} **Nothing is stored yet.**")
        widgets.table(group_overview(dataset), "checked_groups")
        st.caption(f"Measures: {widgets.plain(', '.join(dataset.measures))}.")
        widgets.notes([*dataset.notes, *(f"Warning: {text}" for text in warnings)])
        name = st.text_input("Name", suggested, width=420).strip()
        action: str | None = "new"
        if datasets.exists(name):
            action = st.radio(
                "That dataset exists", ["Add these subjects to it", "Replace it"], None
            )
        if st.button("Store", type="primary", disabled=action is None):
            if action and action.startswith("Add"):
                dataset = revisions.with_subjects(datasets.load(name), dataset)
            datasets.save(name, dataset)
            del st.session_state["checked"]
            st.session_state["upload_round"] += 1
            selection.show_dataset(name, "Stored. Check it below, then go on to Train or Score.")
