from dyslexcore.ui.score import model_choice
from dyslexcore.ui.shared import job_views, layout, shell
from dyslexcore.ui.train import run_list, training

dataset = shell.open_page("Train", "Cross-validate by subject: no model sees whom it scores.")
job_views.job_list()
views = {
    "New training": lambda: training.training_form(shell.need_stored(dataset)),
    "Runs": lambda: run_list.runs_of(shell.need_dataset(dataset)),
    "Load a model": model_choice.model_uploader,
}
run_list.resume_buttons(dataset)
layout.tabs("train", views)
