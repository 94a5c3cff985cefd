import streamlit as st

from dyslexcore.messages import NO_DIAGNOSIS
from dyslexcore.ui.overview import welcome
from dyslexcore.ui.shared import shell

dataset = shell.open_page("dyslexcore", f"After Haller et al. 2022. {NO_DIAGNOSIS}")
st.markdown(
    "Finds signs of dyslexia in eye movements during reading, and shows whom it gets wrong and "
    "which words drive it."
)
welcome.ways_on()
welcome.findings(shell.need_dataset(dataset))
