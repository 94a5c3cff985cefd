from dyslexcore.messages import NO_DIAGNOSIS
from dyslexcore.ui.shared import layout, shell, threshold
from dyslexcore.ui.subjects import all_subjects, one_subject

run = threshold.applied(
    shell.need_run(shell.open_page("Subjects", f"Who is misclassified, and why? {NO_DIAGNOSIS}"))
)
all_subjects.headline(run)

views = {"All subjects": all_subjects.all_subjects, "One subject": one_subject.one_subject}
if run.task.has_groups:
    views |= {"Across models": all_subjects.across_models, "By a fact": all_subjects.for_each_value}
layout.tabs("subjects", views, run)
