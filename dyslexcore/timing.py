"""How long a run will take, before it starts."""

from dyslexcore.evaluation.results import RunSettings
from dyslexcore.execution.workers import job_count
from dyslexcore.models.catalogue import MODELS
from dyslexcore.models.networks.costs import stage_costs
from dyslexcore.models.sequences import Sequences

START_SECONDS = 5


def estimate_seconds(run: RunSettings, sequences: Sequences, jobs: int | None = None) -> float:
    """From the costs measured on one computer; expect it to be within a factor of two or three."""
    if MODELS[run.model].is_network:
        work = sum(stage_costs(run)) * sequences.lengths.sum() * (1 - 2 / max(run.folds, 4))
    elif run.model == "additive":
        subjects = sequences.subjects.max() + 1
        work = run.folds * (0.04 * subjects + 4e-6 * sequences.lengths.sum())
    else:
        fits = {"speed": 1.0, "svm": 8, "forest": 100}[run.model]
        if run.search != "none":
            fits += (1 if run.splits_digest else run.folds / 2) * 8 * len(run.measures)
        work = run.folds * fits * (0.003 + 3e-6 * len(sequences.lengths))
    return START_SECONDS + run.repeats * work / job_count(jobs)
