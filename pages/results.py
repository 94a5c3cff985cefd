from dyslexcore.ui.results import (
    certainty_views,
    ladder_view,
    planning_view,
    publish_view,
    result_views,
    screening_views,
)
from dyslexcore.ui.shared import shell, widgets

run = shell.need_run(
    shell.open_page("Results", "How good is it, how sure is that, and what does gaze add?")
)
result_views.headline(run)

first = {"What gaze adds": ladder_view.what_gaze_adds}
luck = {"Luck and chance": certainty_views.luck}
if run.settings.target:
    views = {"Predictions": result_views.regression} | first | luck
else:
    views = first | {"ROC and metrics": result_views.roc_curves} | luck
    views |= {
        "Threshold": screening_views.threshold,
        "Calibration": screening_views.calibration,
        "Next study": planning_view.next_study_view,
        "Table 1": result_views.paper_table,
    }
    views |= {"Search": result_views.search} if len(run.search) else {}
widgets.tabs("results_tab", views | {"Publish": publish_view.publish}, run)
