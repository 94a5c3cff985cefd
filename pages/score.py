import streamlit as st

from dyslexcore.messages import NO_DIAGNOSIS
from dyslexcore.ui.data.upload.form import upload_form
from dyslexcore.ui.score import model_choice, scores
from dyslexcore.ui.shared import layout, selection, shell

shell.heading("Score", f"What does a trained model say about new recordings? {NO_DIAGNOSIS}")
recordings, model, controls = st.columns(3)
with recordings:
    dataset = shell.choose_dataset("Recordings to score")
shell.name_dataset(dataset)
with st.container(horizontal=not selection.get_all("open")):
    layout.sections(
        {"Upload new recordings": upload_form, "Load a saved model": model_choice.model_uploader}
    )
dataset = shell.need_dataset(dataset)
if chosen := model_choice.choose_model(dataset, model):
    scores.scores(*chosen, dataset, controls)
