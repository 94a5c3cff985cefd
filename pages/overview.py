import streamlit as st

from dyslexcore.jobs import job, recipes
from dyslexcore.notices import NO_DIAGNOSIS
from dyslexcore.ui.results import result_views
from dyslexcore.ui.shared import shell

NEXT_STEPS = [
    ("subjects", "Who is misclassified?", "group"),
    ("words", "Which words drive it?", "ink_highlighter"),
    ("data", "Add your own recordings", "upload"),
]

dataset = shell.open_page(
    "dyslexcore",
    f"Dyslexia from eye movements in reading, after Haller et al. 2022. {NO_DIAGNOSIS}",
)
if dataset is None and not job.running() and st.button("Set up the demo", type="primary"):
    recipes.demo()
    st.rerun()
dataset = shell.need_dataset(dataset)
shell.dataset_tiles(dataset)
st.subheader("What the models found", anchor=False)
result_views.headline(shell.need_run(dataset))
result_views.all_runs(shell.need_finished_runs(dataset))
for (page, label, icon), column in zip(NEXT_STEPS, st.columns(3, border=True), strict=True):
    link = {"upload": "1"} if page == "data" else None
    column.page_link(f"pages/{page}.py", label=label, icon=f":material/{icon}:", query_params=link)
