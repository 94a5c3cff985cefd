from dyslexcore.ui.data import changes, data_views, groups_tab, quality_tab
from dyslexcore.ui.shared import layout, shell

dataset = shell.open_page(
    "Data", "Did my files come in right, are the recordings sound, and how do the groups differ?"
)
views = {
    "This dataset": lambda: data_views.summary(dataset),
    "Quality": lambda: quality_tab.recordings(dataset),
    "Groups": lambda: groups_tab.differences(dataset),
    "Add data": data_views.add_data,
    "Change": lambda: changes.dataset_forms(dataset),
}
layout.tabs("data", views if dataset else {"Add data": data_views.add_data})
