"""A run in prose, to paste into a paper."""

from dyslexcore.attribution.baselines import BASELINES
from dyslexcore.evaluation.results import Run
from dyslexcore.models.catalogue import MODELS
from dyslexcore.notices import NO_DIAGNOSIS, SIMULATED
from dyslexcore.statistics.intervals import RESAMPLES
from dyslexcore.stimulus.sources import STIMULI, describe_sources
from dyslexcore.version import __version__
from dyslexcore.workflows.word_coverage import run_notes

DESCRIPTIONS = {
    "speed": "a model of log reading time per word alone",
    "svm": "a linear support vector machine on each measure's mean and SD (Haller et al., 2022)",
    "forest": "a random forest on each measure's mean and SD",
    "lstm": "the bidirectional LSTM of Haller et al. (2022)",
    "cnn": "the convolutional network of Haller et al. (2022)",
    "additive": "an additive network, whose output is the mean of a score for each word",
}
LIMITS = [
    NO_DIAGNOSIS,
    "The intervals allow for who was tested, not for another training set, school or language.",
    "Precision depends on the share of dyslexia in the sample, which is far above a school's.",
    "Attributions describe the model, not the reader, and depend on their baseline.",
    "Choosing the best of several runs by these figures makes that run look better than it is.",
]


def methods_paragraph(run: Run) -> str:
    own = run.settings
    labels = run.subjects.drop_duplicates("subject")["label"]
    task = f"predicted {own.target}" if own.target else "classified dyslexia"
    folds = (
        f"{own.folds} predefined subject-wise splits"
        if own.splits_digest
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
        f"{DESCRIPTIONS[own.model]}.",
        f"The word-level measures were {', '.join(own.measures).replace('_', ' ')}.",
        f"The words were represented as {STIMULI[own.stimulus]} ({describe_sources(own.sources)})."
        if own.sources
        else "",
        *run_notes(run),
        f"The network was pre-trained on the masked measures of the dataset {own.pretrain}."
        if own.pretrain
        else "",
        f"We used {folds}"
        + (f", repeated {own.repeats} times with new folds." if own.repeats > 1 else "."),
        "No subject was on both sides of a split, and everything was fitted without the "
        "test subjects.",
        searches[own.search],
        "Metrics were computed on the pooled out-of-fold scores"
        + ("" if own.target else ", cut at 0.5 where a threshold is needed")
        + f", with 95% intervals from {RESAMPLES:,} bootstrap resamples of subjects.",
        f"Words were attributed by integrated gradients of the model that held the subject out, "
        f"against {BASELINES['controls']}."
        if MODELS[own.model].reads_words
        else "",
    ]
    return " ".join(filter(None, sentences))
