from dyslexcore.notices import NO_DIAGNOSIS
from dyslexcore.ui.shared import layout, shell, threshold
from dyslexcore.ui.subjects import error_views, subject_views

run = threshold.applied(
    shell.need_run(shell.open_page("Subjects", f"Who is misclassified, and why? {NO_DIAGNOSIS}"))
)
error_views.headline(run)

views = {"All subjects": error_views.all_subjects, "One subject": subject_views.one_subject}
if not run.settings.target:
    views |= {"Across models": error_views.across_models, "By a fact": error_views.for_each_value}
layout.tabs("subjects", views, run)
