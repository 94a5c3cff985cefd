import streamlit as st

from dyslexcore.ui.data import changes, data_views, groups_tab, quality_tab
from dyslexcore.ui.shared import shell, widgets

dataset = shell.open_page(
    "Data", "Did my files come in right, are the recordings sound, and how do the groups differ?"
)
if message := st.session_state.pop("stored_message", None):
    st.session_state["data_tab"] = "This dataset"
    st.success(widgets.plain(message))

views = {
    "This dataset": lambda: data_views.summary(dataset),
    "Quality": lambda: quality_tab.recordings(dataset),
    "Groups": lambda: groups_tab.differences(dataset),
    "Add data": data_views.add_data,
    "Change": lambda: changes.dataset_forms(dataset),
}
widgets.tabs("data_tab", views if dataset else {"Add data": data_views.add_data})
