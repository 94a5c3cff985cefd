"""The one threshold that errors, slices, metrics and their downloads follow."""

from dyslexcore.api import Run
from dyslexcore.api.pages.results import threshold_phrase
from dyslexcore.api.pages.subjects import at_threshold
from dyslexcore.ui.shared import loading, selection

FLATTERS = (
    "A threshold chosen here is chosen on test subjects, so it flatters. The verdict, Publish and "
    "Score keep the model's own, and the Train page can choose one honestly."
)


def moved(run: Run) -> float | None:
    """Return the threshold that the user chose, or None while it is the model's."""
    if not run.task.has_groups:
        return None
    usual = _of_model(run)
    return None if (cut := selection.number("threshold", 0, 1, usual)) == usual else cut


def applied(run: Run) -> Run:
    """Return the run with its flags set by the chosen threshold."""
    stored = loading.run(run.name)
    return stored if (cut := moved(run)) is None else loading.from_run(stored, at_threshold, cut)


def phrase(run: Run) -> str:
    """Say where scores are cut, to follow the words "Scores are"."""
    cut = moved(run)
    return threshold_phrase(run.settings) if cut is None else f"flagged from {cut:g}, as you chose"


def slider(run: Run) -> None:
    label = "Threshold: flag a subject from this score up"
    selection.choose_number(
        "threshold", label, 0.0, 1.0, _of_model(run), step=0.01, help=FLATTERS, width=380
    )


def _of_model(run: Run) -> float:
    return round(float(loading.run(run.name).subject_scores["threshold"].mean()), 2)
