from dyslexcore.ui.data import changes, groups, quality, this_dataset
from dyslexcore.ui.shared import layout, shell

dataset = shell.open_page(
    "Data", "Did my files come in right, are the recordings sound, and how do the groups differ?"
)
views = {
    "This dataset": lambda: this_dataset.summary(dataset),
    "Quality": lambda: quality.recordings(dataset),
    "Groups": lambda: groups.differences(dataset),
    "Add data": this_dataset.add_data,
    "Change": lambda: changes.dataset_forms(dataset),
}
layout.tabs("data", views if dataset else {"Add data": this_dataset.add_data})
