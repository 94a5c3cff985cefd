import streamlit as st

from dyslexcore.notices import NO_DIAGNOSIS
from dyslexcore.ui.score import scoring
from dyslexcore.ui.shared import shell

dataset = shell.need_dataset(
    shell.open_page("Score", "What does a trained model say about new recordings?")
)
left, right = st.columns(2, gap="large")
with right:
    scoring.model_uploader()
with left:
    chosen = scoring.choose_model(dataset)
    st.markdown(f"**{NO_DIAGNOSIS}** To score other subjects, choose their dataset in the sidebar.")
    st.page_link(
        "pages/data.py",
        label="Upload new recordings",
        icon=":material/upload:",
        query_params={"upload": "1"},
    )
if chosen:
    scoring.scores(*chosen, dataset)
