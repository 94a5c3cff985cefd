"""Plan the next study from a pilot run."""

import pandas as pd

from dyslexcore.analyses import study_size
from dyslexcore.analyses.learning_curve import REFITS, run_thinned
from dyslexcore.errors import InputError
from dyslexcore.evaluation import comparison, runner
from dyslexcore.evaluation.intervals import paired_differences
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.execution.work import Unit
from dyslexcore.messages import Option
from dyslexcore.models.lookup import require_trained_here
from dyslexcore.models.registry import BASELINE
from dyslexcore.progress import Reporter
from dyslexcore.scoring import screening

STORED = "learning_curve"
LEADS = (0.01, 0.02, 0.03, 0.05, 0.08, 0.1, 0.15)


def refit(run: Run, machine: runner.Machine, report: Reporter) -> None:
    """Stores the AUC with fewer training subjects, unless it is stored."""
    _require_auc(run)
    require_trained_here(run.settings)
    if (folder := run.storage).has_table(STORED):
        return
    plan = runner.stored_plan(folder)
    sequences, _ = runner.complete_inputs(plan, folder, report)
    arguments = (plan.method, run.settings, plan.folds())
    units = [
        Unit(f"{STORED}-{plan.method.info.revision}-{at}", run_thinned, (*arguments, *one))
        for at, one in enumerate(REFITS)
    ]
    with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
        points = [result["point"] for result in work.run("Training on fewer subjects", 1, units)]
        folder.add_table(STORED, pd.DataFrame(points, columns=["share", "auc"]))


def is_refitted(run: Run) -> bool:
    return run.storage.has_table(STORED)


def by_subjects(run: Run) -> pd.DataFrame:
    refits = run.storage.table(STORED) if is_refitted(run) else None
    return study_size.auc_by_subjects(run.subject_scores, refits)


def by_sentences(run: Run) -> pd.DataFrame:
    return screening.auc_by_length(run.predictions)


def by_lead(run: Run, leads: tuple[float, ...] = LEADS) -> pd.DataFrame:
    """Empty without reading speed to compare with. No lead can take an AUC above 1."""
    rivals = comparison.rivals_below(run)
    count, rows = run.subject_scores["subject"].nunique(), []
    for speed in (rival for rival in rivals if rival.settings.model == BASELINE):
        paired = paired_differences([run], speed).iloc[0]
        for lead in (lead for lead in leads if paired["auc"] - paired["difference"] + lead <= 1):
            needed = study_size.subjects_for_lead(paired, count, lead)
            rows.append((lead, needed, needed > count, paired["difference"]))
    return pd.DataFrame(rows, columns=["lead", "subjects", "extrapolated", "pilot_lead"])


def plan_table(run: Run, lead: float | None) -> pd.DataFrame:
    _require_auc(run)
    if lead is not None and not 0 < lead < 0.5:
        raise InputError(
            "{lead} is a difference in AUC: above 0 and below 0.5, such as 0.05.",
            kind="out_of_range",
            lead=Option("lead"),
        )
    lengths = by_sentences(run).drop(columns=["low", "high"])
    parts = {
        "subjects": by_subjects(run),
        "sentences": lengths.rename(columns=lambda name: name.removeprefix("interval_")).assign(
            subjects=run.subject_scores["subject"].nunique(), extrapolated=False
        ),
        "lead": by_lead(run, LEADS if lead is None else (lead,)),
    }
    table = pd.concat({name: rows for name, rows in parts.items() if len(rows)}, names=["varying"])
    columns = ["varying", "subjects", "sentences", "auc", "low", "high", "lead", "extrapolated"]
    return table.reset_index().reindex(columns=columns)


def _require_auc(run: Run) -> None:
    if run.settings.target or has_one_group(run):
        raise InputError(
            "A plan needs a run that tells two groups apart, and '{run}' has no AUC.",
            kind="no_auc_to_plan_from",
            run=run.name,
        )
