import streamlit as st

from dyslexcore.ui import result_views, shell

dataset = shell.need_dataset(
    shell.open_page("Results", "How good is it, and does it beat reading speed?")
)
run = shell.need_run(dataset)
result_views.headline(run, shell.finished_runs(dataset))
result_views.metrics_table(run)

views = {
    "ROC curves": result_views.roc_curves,
    "Spread across folds": result_views.spread,
    "The paper's Table 1": result_views.paper_table,
    "Search": result_views.search,
    "Settings and scores": result_views.settings,
}
tabs = st.tabs(list(views), key="results_tab", on_change="rerun")
for tab, view in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab:
            view(run)
