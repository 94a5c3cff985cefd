"""Plan a study from a pilot run."""

import pandas as pd

from dyslexcore.api.accepted_forms import run_from
from dyslexcore.dataset.export import mark_simulated
from dyslexcore.evaluation.results import Run
from dyslexcore.progress import Reporter, silently


def plan_study(
    run: str | Run,
    *,
    lead: float | None = None,
    refit: bool = False,
    jobs: int | None = None,
    progress: Reporter = silently,
) -> pd.DataFrame:
    """What a pilot run suggests about more subjects, fewer sentences, and beating reading speed.

    Args:
        run: The pilot, or its name.
        lead: The lead in AUC over reading speed that is to be shown. By default, several.
        refit: Train ten more times on fewer subjects, to learn how the AUC itself grows. The
            result is kept with the run. Without it, the AUC is held constant.
        jobs: How many processes.
        progress: As in `evaluate`.

    Returns:
        Rows of three kinds, by what is `varying`. For `subjects` and `sentences`, the `auc` with
        its 95% interval from `low` to `high`. For `lead`, the `subjects` that give 80% power; a
        lead that would need an AUC above 1 has no row. `extrapolated` is true where the size
        exceeds the pilot's.

    Example:
        >>> run = dyslexcore.evaluate("study", model="speed", folds=3)
        >>> dyslexcore.plan_study(run)["varying"].unique().tolist()
        ['subjects', 'sentences']
    """
    from dyslexcore.analyses import study_size
    from dyslexcore.evaluation import runner

    pilot = run_from(run)
    if refit:
        study_size.refit(pilot, runner.Machine(jobs), progress)
    return mark_simulated(study_size.plan_table(pilot, lead), pilot.settings.simulated)
