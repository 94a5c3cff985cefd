"""A run in prose, to paste into a paper."""

from dyslexcore.attribution.baselines import BASELINES, PEERS
from dyslexcore.evaluation.results import Run
from dyslexcore.models.method import Info
from dyslexcore.models.options import RunSettings
from dyslexcore.models.own_models import info_of
from dyslexcore.notices import NO_DIAGNOSIS, SIMULATED
from dyslexcore.statistics.intervals import RESAMPLES
from dyslexcore.stimulus.sources import STIMULI, describe_sources
from dyslexcore.version import __version__
from dyslexcore.workflows.word_coverage import run_notes

LIMITS = [
    NO_DIAGNOSIS,
    "The intervals allow for who was tested and trained on, not for another school or language.",
    "Precision depends on the share of dyslexia in the sample, which is far above a school's.",
    "Attributions describe the model, not the reader, and depend on their baseline.",
    "Choosing the best of several runs by these figures makes that run look better than it is.",
]


def methods_paragraph(run: Run) -> str:
    own, info = run.settings, info_of(run.settings)
    labels = run.subjects.drop_duplicates("subject")["label"]
    task = f"predicted {own.target}" if own.target else "classified dyslexia"
    folds = (
        f"{own.folds} predefined subject-wise splits"
        if own.splits_digest
        else f"leave-one-{own.hold_out}-out cross-validation, testing the subjects of each "
        f"{own.hold_out} ({own.folds} in all) with a model trained on the others"
        if own.hold_out
        else f"{own.folds}-fold cross-validation by subject (seed {own.seed})"
    )
    searches = {
        "none": "Settings were fixed in advance.",
        "paper": "Settings were chosen by F1 in a nested search within each training set.",
        "quick": "Settings were chosen by F1 in a nested search within each training set"
        + (", with successive halving." if own.candidates else "."),
    }
    sentences = [
        SIMULATED if own.simulated else "",
        f"Using dyslexcore {__version__}, we {task} for {len(labels)} subjects "
        f"({labels.eq(1).sum()} with dyslexia) from "
        f"{len(run.predictions) // own.repeats:,} {own.unit} readings, with "
        f"{info.description}.",
        _what_was_read(run, info),
        f"The words were represented as {STIMULI[own.stimulus]} ({describe_sources(own.sources)})."
        if own.sources
        else "",
        *run_notes(run),
        f"Each subject's reading was judged against what their {' and '.join(own.adjust)} "
        "predicted among the training controls."
        if own.adjust and own.measures
        else "",
        f"The network was pre-trained on the masked measures of the dataset {own.pretrain}."
        if own.pretrain
        else "",
        f"We used {folds}"
        + (f", repeated {own.repeats} times with new folds." if own.repeats > 1 else "."),
        "No subject was on both sides of a split, and everything was fitted without the "
        f"test subjects. {searches[own.search]}"
        if info.learns
        else "",
        "Metrics were computed on the pooled out-of-fold scores"
        + ("" if own.target else f", {threshold_phrase(own)} where a threshold is needed")
        + f", with 95% intervals from {RESAMPLES:,} bootstrap resamples of subjects"
        + (", widened for refitting after Nadeau and Bengio (2003)." if own.folds > 1 else "."),
        f"Words were attributed by integrated gradients of the model that held the subject out, "
        f"against {BASELINES[PEERS]}."
        if info.explains == "words"
        else "",
    ]
    return " ".join(filter(None, sentences))


def threshold_phrase(run: RunSettings) -> str:
    if not (share := run.sensitivity or run.specificity):
        return "cut at 0.5"
    aim = "sensitivity" if run.sensitivity else "specificity"
    return f"cut for {100 * share:g}% {aim} within each training set"


def _what_was_read(run: Run, info: Info) -> str:
    if not info.learns:
        return "Its scores were imported."
    if not run.settings.measures:
        return f"The facts were {', '.join(run.settings.adjust)}."
    if run.settings.table_digest:
        return "The features were our own, computed outside dyslexcore."
    return f"The word-level measures were {', '.join(run.settings.measures).replace('_', ' ')}."
