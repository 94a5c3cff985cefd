import streamlit as st

from dyslexcore.data.description import subject_means, subject_overview
from dyslexcore.data.schema import MEASURES
from dyslexcore.plots.subjects import group_distributions
from dyslexcore.ui import data_forms, loading, selection, shell, widgets

dataset = shell.open_page("Data", "Did my files come in right, and how do the groups differ?")
if st.session_state.pop("just_imported", False):
    st.session_state["data_tab"] = "This dataset"
    st.success("Imported. Check it below, then go on to Train.")
summary, upload, corpus = st.tabs(
    ["This dataset", "Upload", "Public corpora"],
    default=None if dataset else "Upload",
    key="data_tab",
    on_change="rerun",
)
with upload:
    data_forms.upload_form()
with corpus:
    data_forms.corpus_form()
with summary:
    dataset = shell.need_dataset(dataset)
    shell.dataset_tiles(dataset)
    for note in dataset.notes:
        st.markdown(f":material/info: {widgets.plain(note)}")

    st.subheader("How the groups differ", anchor=False)
    first = dataset.measures.index("gaze_duration") if "gaze_duration" in dataset.measures else 0
    measure = st.selectbox("Measure", dataset.measures, first, width=360)
    means = loading.from_dataset(dataset, subject_means)
    meaning = f" The measure: {MEASURES[measure].meaning}." if measure in MEASURES else ""
    widgets.chart(
        group_distributions(means, measure, dataset.units[measure]),
        means,
        "subject_means",
        f"Each point is one subject's mean over the words that they fixated.{meaning}",
    )

    st.subheader("Subjects", anchor=False)
    if clicked := widgets.table(
        loading.from_dataset(dataset, subject_overview),
        "subjects",
        "A sentence without any fixation is lost data, and is not scored. Click a row to open it.",
        opens="subject",
    ):
        selection.go_to("subjects", subject=clicked)

    st.subheader("Word table", anchor=False)
    widgets.table(
        dataset.words.head(200),
        "word_table",
        "The first rows; the CSV has all. A skipped word has no measures.",
        data=dataset.words,
    )
