"""The forms that add a dataset."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st

from dyslexcore import api
from dyslexcore.data.corpora import CORPORA
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.files import File
from dyslexcore.data.formats import parse_columns
from dyslexcore.errors import InputError
from dyslexcore.resources import DATA
from dyslexcore.store.workspace import suggest_name
from dyslexcore.ui import selection
from dyslexcore.ui.widgets import showing_mistakes

REPLACE = "Replace a dataset of the same name"


def upload_form() -> None:
    st.markdown(
        "Upload a **word table** (a row for each subject and word, with `subject`, `label`, "
        "`sentence`, `position`, `word` and measures), or the paper's `saccades.csv` together "
        "with `all_stimuli.csv`. Files stay on this computer."
    )
    example = DATA / "example_word_table.csv"
    st.download_button(
        "Example word table (simulated)",
        example.read_bytes(),
        example.name,
        type="tertiary",
        icon=":material/download:",
    )
    with st.form("upload"):
        uploads = st.file_uploader("Recordings", accept_multiple_files=True, key="recordings")
        left, right = st.columns(2)
        name = left.text_input("Name", placeholder="from the file's name")
        language = right.text_input("Language code", placeholder="such as zh, da or en")
        with st.expander("Labels in another file, other column names, encoding"):
            subjects = st.file_uploader("Subjects file, with labels and facts")
            positive = st.text_input("Label that means dyslexia (--positive)")
            pairs = st.text_area("Columns, one FIELD=COLUMN a line (--column)")
            encoding = st.text_input("Encoding (--encoding)", placeholder="detected")
        replace = st.checkbox(REPLACE)
        submitted = st.form_submit_button("Import", type="primary")

    def store() -> Dataset:
        if not uploads:
            raise InputError("Choose at least one file of recordings.")
        return api.import_dataset(
            name.strip() or suggest_name(PurePath(uploads[0].name).stem),
            [_file(upload) for upload in uploads],
            subjects=_file(subjects) if subjects else None,
            columns=parse_columns(pairs.splitlines()),
            positive=positive or None,
            language=language or None,
            encoding=encoding or None,
            replace=replace,
        )

    if submitted:
        _store_and_show(store)


def corpus_form() -> None:
    st.markdown(
        "**copco** (57 Danish adults) and **etdd70** (70 Czech children) load from a folder on "
        "this computer that holds their files. **demo** is simulated, and needs none."
    )
    with st.form("corpus"):
        name = st.radio("Corpus", CORPORA, index=1, horizontal=True)
        folder = st.text_input("Folder (--from)").strip()
        replace = st.checkbox(REPLACE)
        submitted = st.form_submit_button("Load", type="primary")
    if submitted:
        _store_and_show(lambda: api.load_corpus(name, folder=folder or None, replace=replace))


def _file(upload: Any) -> File:
    return File(upload.name, upload.getvalue())


def _store_and_show(store: Callable[[], Dataset]) -> None:
    with showing_mistakes():
        with st.spinner("Reading the files"):
            dataset = store()
        selection.select("dataset", dataset.name)
        st.session_state["just_imported"] = True
        st.rerun()
