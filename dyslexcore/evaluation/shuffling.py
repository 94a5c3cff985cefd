"""A run against chance: the same training again, on shuffled labels."""

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.evaluation import permutation, runner
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.execution.work import Unit
from dyslexcore.messages import Option
from dyslexcore.models.own_models import require_trained_here
from dyslexcore.progress import Reporter, silently


def permutation_test(
    run: Run, count: int, machine: runner.Machine, report: Reporter
) -> pd.DataFrame:
    """A row for each shuffle. Earlier ones are kept, so a larger `count` adds to them, unless
    another revision of the model made them."""
    if count < 1:
        raise InputError(
            "{permutations} must be 1 or more.",
            kind="out_of_range",
            permutations=Option("permutations"),
        )
    folder = run.storage
    require_trained_here(run.settings)
    if has_one_group(run):
        raise InputError(
            "Run '{run}' tested only one group, so it has no AUC to compare with chance.",
            kind="one_group_tested",
            run=run.name,
        )
    kept_as = _shuffles_table(run)
    stored = folder.table(kept_as) if folder.has_table(kept_as) else pd.DataFrame()
    values = list(stored.get("value", ()))
    if len(values) < count:
        plan = runner.stored_plan(folder)
        revision = plan.method.info.revision
        values = values if set(stored.get("revision", [1])) == {revision} else []
        sequences, _ = runner.complete_inputs(plan, folder, report)
        arguments = (plan.method, run.settings, plan.folds())
        units = [
            Unit(f"{kept_as}-{revision}-{number}", permutation.run_shuffled, (*arguments, number))
            for number in range(len(values), count)
        ]
        with folder.claimed(), runner.working(folder, sequences, machine, report) as work:
            values += [
                result["value"][0] for result in work.run("Training on shuffled labels", 1, units)
            ]
            folder.add_table(kept_as, pd.DataFrame({"value": values, "revision": revision}))
    observed, values = permutation.statistic(run.subject_scores), values[:count]
    table = pd.DataFrame({"shuffle": range(count), "value": values})
    return table.assign(observed=observed, p=permutation.p_value(observed, np.array(values)))


def stored_permutations(run: Run) -> pd.DataFrame | None:
    folder = run.storage
    if not folder.has_table(kept_as := _shuffles_table(run)):
        return None
    return permutation_test(run, len(folder.table(kept_as)), runner.Machine(), silently)


def _shuffles_table(run: Run) -> str:
    """Earlier versions shuffled only the first of several repeats, which does not serve."""
    return "permutations" if run.settings.repeats == 1 else "permutations-of-repeats"
