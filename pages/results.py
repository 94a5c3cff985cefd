from dyslexcore.ui.results import summary
from dyslexcore.ui.results.luck_and_chance import luck_and_chance
from dyslexcore.ui.results.next_study import plan_next_study
from dyslexcore.ui.results.publish import publish
from dyslexcore.ui.results.threshold_and_roc import threshold_and_roc
from dyslexcore.ui.results.what_gaze_adds import what_gaze_adds
from dyslexcore.ui.shared import layout, shell

run = shell.need_run(
    shell.open_page("Results", "How good is it, how sure is that, and what does gaze add?")
)
summary.headline(run)

if run.task.has_groups:
    views = {
        "What gaze adds": what_gaze_adds,
        "Threshold and ROC": threshold_and_roc,
        "Luck and chance": luck_and_chance,
        "Next study": plan_next_study,
    }
else:
    views = {
        "Predictions": summary.regression,
        "What gaze adds": what_gaze_adds,
        "Luck and chance": luck_and_chance,
    }
layout.tabs("results", views | {"Publish": publish}, run)
