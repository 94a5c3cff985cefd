"""Plan a study from a pilot run: more subjects, fewer sentences, and beating reading speed.

The study is taken to have the pilot's mix of groups.
"""

import dataclasses
import math
import zlib

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from dyslexcore.errors import InputError
from dyslexcore.evaluation import comparison, runner
from dyslexcore.evaluation.cross_validation import cross_validate
from dyslexcore.evaluation.intervals import metric_intervals, paired_differences
from dyslexcore.evaluation.metrics import main_metric_of
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Unit, work_here
from dyslexcore.execution.workers import Tick
from dyslexcore.messages import Option
from dyslexcore.models.folds import Fold, Split
from dyslexcore.models.lookup import require_trained_here
from dyslexcore.models.method import Method
from dyslexcore.models.registry import BASELINE
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings
from dyslexcore.progress import Reporter
from dyslexcore.scoring import screening

STORED = "learning_curve"
LEADS = (0.01, 0.02, 0.03, 0.05, 0.08, 0.1, 0.15)

TIMES_THE_PILOT = (0.5, 0.75, 1, 1.5, 2, 3, 4, 6)
POWER, FEWEST_SUBJECTS = 0.8, 20
NEAR_ONE = 0.999

# Each is a share of the training subjects, and the number of a random draw of them.
REFITS = [*((share, draw) for share in (0.35, 0.5, 0.75) for draw in range(3)), (1.0, 0)]
FEWEST_TRAINED = 3


def refit(run: Run, machine: runner.Machine, report: Reporter) -> None:
    """Cross-validate again on fewer training subjects, and store the AUCs with the run."""
    _require_auc(run)
    require_trained_here(run.settings)
    if is_refitted(run):
        return
    plan, sequences = runner.rebuild(run, report)
    arguments = (plan.method, run.settings, plan.folds())
    units = [
        Unit(f"{STORED}-{plan.method.info.revision}-{at}", _refit_point, (*arguments, share, draw))
        for at, (share, draw) in enumerate(REFITS)
    ]
    with runner.working_on(run, sequences, machine, report) as work:
        points = [result["point"] for result in work.run("Training on fewer subjects", 1, units)]
        run.storage.add_table(STORED, pd.DataFrame(points, columns=["share", "auc"]))


def is_refitted(run: Run) -> bool:
    return run.storage.has_table(STORED)


def by_subjects(run: Run) -> pd.DataFrame:
    refits = run.storage.table(STORED) if is_refitted(run) else None
    return auc_by_subjects(run.subject_scores, refits)


def by_sentences(run: Run) -> pd.DataFrame:
    return screening.auc_by_length(run.predictions)


def by_lead(run: Run, leads: tuple[float, ...] = LEADS) -> pd.DataFrame:
    """Return the subjects needed for each lead over reading speed, if that has been run.

    A lead that would take the AUC above 1 has no row.
    """
    rivals = comparison.rivals_below(run)
    count, rows = run.subject_scores["subject"].nunique(), []
    for speed in (rival for rival in rivals if rival.settings.model == BASELINE):
        paired = paired_differences([run], speed).iloc[0]
        for lead in (lead for lead in leads if paired["auc"] - paired["difference"] + lead <= 1):
            needed = subjects_for_lead(paired, count, lead)
            rows.append((lead, needed, needed > count, paired["difference"]))
    return pd.DataFrame(rows, columns=["lead", "subjects", "extrapolated", "pilot_lead"])


def plan_table(run: Run, lead: float | None) -> pd.DataFrame:
    """Return the three tables as one, as `dyslexcore.plan_study` describes it."""
    _require_auc(run)
    if lead is not None and not 0 < lead < 0.5:
        raise InputError(
            "{lead} is a difference in AUC: above 0 and below 0.5, such as 0.05.",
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


def auc_by_subjects(subjects: pd.DataFrame, refits: pd.DataFrame | None = None) -> pd.DataFrame:
    """Extrapolate a pilot's AUC and interval. Without `refits`, the AUC is held as it is."""
    value, low, high = metric_intervals(subjects).set_index("metric").loc["auc"]
    labels = subjects.drop_duplicates("subject")["label"]
    counts = np.round(np.array(TIMES_THE_PILOT) * len(labels)).astype(int)
    times, smaller = counts / len(labels), labels.value_counts().min()
    aucs = np.full(len(times), value)
    if refits is not None and value < 1:
        aucs = stats.norm.cdf(_probit(value) + _gain(refits) * (1 - 1 / times))
    if 0 < value < 1:
        t_now, t_then = (stats.t.ppf(0.975, np.maximum(2 * smaller * k - 2, 2)) for k in (1, times))
        margins = (logit(high) - logit(value)) * t_then / t_now / np.sqrt(times)
        lows, highs = expit(logit(aucs) - margins), expit(logit(aucs) + margins)
    else:  # the exact bound for no error among more subjects
        lows, highs = low ** (1 / times), 1 - (1 - high) ** (1 / times)
    columns = {"subjects": counts, "auc": aucs, "low": lows, "high": highs}
    return pd.DataFrame(columns).assign(extrapolated=times > 1)


def subjects_for_lead(paired: pd.Series, count: int, lead: float) -> int:
    """Return how many subjects show a true `lead` in AUC in four studies of five.

    `paired` is the row of `paired_differences` for a pilot of `count` subjects.
    """
    error = (paired["difference_high"] - paired["difference"]) / stats.t.ppf(0.975, count - 2)
    needed = count * (error * stats.norm.ppf([0.975, POWER]).sum() / lead) ** 2
    return max(math.ceil(needed) + 2, FEWEST_SUBJECTS)  # two more, since the test is by t


def thinned(fold: Fold, sequences: Sequences, share: float, rng: np.random.Generator) -> Fold:
    """Return the fold with only that share of each group's training subjects."""
    kept = []
    for part, fewest in ((fold.final.train, FEWEST_TRAINED), (fold.final.validation, 1)):
        for label in (0, 1):
            group = np.unique(sequences.subjects[part][sequences.labels[part] == label])
            kept += list(rng.permutation(group)[: max(round(share * len(group)), fewest)])

    def within(split: Split) -> Split:
        train, validation = (
            part[np.isin(sequences.subjects[part], kept)]
            for part in (split.train, split.validation)
        )
        return Split(train, validation, zlib.crc32(train.tobytes()))

    inner = [split for split in map(within, fold.inner) if len(split.validation)]
    return dataclasses.replace(fold, final=within(fold.final), inner=tuple(inner))


def _refit_point(
    sequences: Sequences,
    tick: Tick,
    method: Method,
    settings: RunSettings,
    folds: list[Fold],
    share: float,
    draw: int,
) -> Arrays:
    """Return a point of the learning curve: the share of subjects trained on, and the AUC.

    It is untuned and of the first repeat, since only the curve's slope is used.
    """
    rng = np.random.default_rng([settings.seed, draw])
    first = [fold for fold in folds if fold.repeat == 0]
    fewer = [thinned(fold, sequences, share, rng) for fold in first]
    settings = dataclasses.replace(
        settings, search="none", candidates=None, repeats=1, sensitivity=None, specificity=None
    )
    outcome = cross_validate(method, settings, sequences, fewer, work_here(sequences))
    now, before = (
        sum(len(np.unique(sequences.subjects[fold.training])) for fold in part)
        for part in (fewer, first)
    )
    return {"point": np.array([now / before, main_metric_of(outcome.subjects)])}


def _require_auc(run: Run) -> None:
    if not run.task.has_groups or has_one_group(run):
        raise InputError(
            f"A plan needs a run that tells two groups apart, and '{run.name}' has no AUC."
        )


def _gain(refits: pd.DataFrame) -> float:
    """Return what the AUC's probit would gain from endless training subjects.

    Error falls with one over their number (Fukunaga and Hayes 1989).
    """
    if refits["share"].nunique() < 2:
        return 0.0
    return max(-np.polyfit(1 / refits["share"], _probit(refits["auc"]), 1)[0], 0)


def _probit(auc: float | pd.Series) -> np.ndarray:
    return stats.norm.ppf(np.clip(auc, 1 - NEAR_ONE, NEAR_ONE))
