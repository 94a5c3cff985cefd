from dyslexcore.ui.results import (
    certainty_views,
    ladder_view,
    planning_view,
    publish_view,
    result_views,
    screening_views,
)
from dyslexcore.ui.shared import layout, shell

run = shell.need_run(
    shell.open_page("Results", "How good is it, how sure is that, and what does gaze add?")
)
result_views.headline(run)

if run.settings.target:
    views = {
        "Predictions": result_views.regression,
        "What gaze adds": ladder_view.what_gaze_adds,
        "Luck and chance": certainty_views.luck_and_search,
    }
else:
    views = {
        "What gaze adds": ladder_view.what_gaze_adds,
        "Threshold and ROC": screening_views.threshold_and_roc,
        "Luck and chance": certainty_views.luck_and_search,
        "Next study": planning_view.next_study_view,
    }
layout.tabs("results", views | {"Publish": publish_view.publish}, run)
