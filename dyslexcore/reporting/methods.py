"""A run in prose, to paste into a paper. It says only what the records hold, and names nobody."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

from dyslexcore.attribution.baselines import BASELINES, attributions_table, baseline_name
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import fact_table
from dyslexcore.dataset.schema import MEASURE_TITLES
from dyslexcore.errors import require_choice
from dyslexcore.evaluation.intervals import RESAMPLES, widening
from dyslexcore.evaluation.notes import run_notes
from dyslexcore.evaluation.results import Run
from dyslexcore.evaluation.thresholds import PARTS
from dyslexcore.evaluation.verdict import runs_tried
from dyslexcore.messages import NO_DIAGNOSIS
from dyslexcore.models.method import Info
from dyslexcore.models.own_models import info_of
from dyslexcore.models.protocols import PAPER
from dyslexcore.models.settings import RunSettings
from dyslexcore.reporting import changes, flow, recording
from dyslexcore.reporting.changes import counted
from dyslexcore.stimulus.sources import STIMULI, describe_sources

LIMITS = [
    NO_DIAGNOSIS,
    "The intervals allow for who was tested and trained on, not for another school or language.",
    "Precision depends on the share of dyslexia in the sample, which is far above a school's.",
    "Attributions describe the model, not the reader, and depend on their baseline.",
    "Choosing the best of several runs by these figures makes that run look better than it is.",
]
DATA, MEASURES, EXCLUSIONS = "Data", "Eye-movement measures", "Cleaning and exclusions"
MODEL, VALIDATION, STATISTICS, ATTRIBUTIONS = "Model", "Validation", "Statistics", "Attributions"


def methods_sections(run: Run, baseline: str | None = None) -> dict[str, str]:
    """A paragraph under each heading that has something to say.

    `baseline` is that of the attributions which the caller shows, or "" if it shows none. By
    default, the text describes those that are stored with the run.
    """
    dataset, info = run.dataset, info_of(run.settings)
    sections = {
        DATA: recording.source_sentences(dataset),
        MEASURES: recording.measurement_sentences(dataset),
        EXCLUSIONS: _exclusions(run, dataset),
        MODEL: _model(run, dataset, info),
        VALIDATION: _validation(run, info),
        STATISTICS: _statistics(run),
        ATTRIBUTIONS: _attributions(run, info, baseline),
    }
    return {heading: text for heading, parts in sections.items() if (text := " ".join(parts))}


def methods_paragraph(run: Run, baseline: str | None = None) -> str:
    return " ".join(methods_sections(run, baseline).values())


def threshold_phrase(run: RunSettings) -> str:
    if not (share := run.sensitivity or run.specificity):
        return "cut at 0.5"
    aim = "sensitivity" if run.sensitivity else "specificity"
    return f"cut for {100 * share:g}% {aim} within each training set"


def _exclusions(run: Run, dataset: Dataset) -> Iterator[str]:
    yield from recording.import_losses(dataset)
    steps = changes.changes_of(dataset)
    if changes.has_plain_history(dataset):
        yield changes.PLAIN_TEXT
    elif not any(step.kind == "cleaned" for step in steps):
        yield "No cleaning was applied after import."
    yield from (step.text for step in steps)
    yield from (row.detail for row in flow.analysis_rows(run, dataset))


def _model(run: Run, dataset: Dataset, info: Info) -> Iterator[str]:
    own, version = run.settings, run.storage.record()["versions"]["dyslexcore"]
    task = f"predicted {own.target}" if own.target else "classified dyslexia"
    yield f"Using dyslexcore {version}, we {task} with {info.description}."
    yield from _protocol(own, info)
    yield _what_was_read(own, info)
    if own.sources:
        sources = describe_sources({name: _pathless(one) for name, one in own.sources.items()})
        yield f"The words were represented as {STIMULI[own.stimulus]} ({sources})."
    yield from run_notes(run)
    if own.adjust and own.measures:
        has_controls = run.subject_scores["label"].eq(0).any()
        yield (
            f"Each subject's reading was judged against what their {' and '.join(own.adjust)} "
            f"predicted among the training {'controls' if has_controls else 'subjects'}."
        )
    facts = fact_table(dataset, own.adjust).loc[run.subject_scores["subject"].unique()]
    for fact, count in facts.isna().sum().items():
        if count:
            yield f"A missing {fact} ({counted(count, 'subject')}) counted as the average."
    if own.pretrain:
        yield "The network was pre-trained on the masked measures of other subjects."


def _protocol(run: RunSettings, info: Info) -> Iterator[str]:
    if not info.learns:
        return
    if run.protocol == PAPER:
        yield "The run followed the protocol of Haller et al. (2022)."
    elif not (run.target or run.own_model):  # a model of the user's may weight in its own way
        yield (
            "The two groups counted equally in training and calibration, so a score does not "
            "reflect how common dyslexia is."
        )


def _what_was_read(own: RunSettings, info: Info) -> str:
    if not info.learns:
        return "Its scores were imported."
    if not own.measures:
        return f"The facts were {', '.join(own.adjust)}."
    if own.table_digest:
        return "The features were our own, computed outside dyslexcore."
    titles = (MEASURE_TITLES.get(name, "").lower() or name for name in own.measures)
    what = "the mean and SD of these measures" if "table" in info.reads else "these measures"
    return f"It was given {what}: {'; '.join(titles)}."


def _pathless(source: str) -> str:
    kind, _, name = source.partition(":")
    path = PureWindowsPath(name)  # which reads both kinds of slash
    is_local = path.anchor or name.startswith((".", "~")) or len(path.parts) > 2
    return f"{kind}:a local copy" if is_local else source


def _validation(run: Run, info: Info) -> Iterator[str]:
    own = run.settings
    repeats = f", repeated {own.repeats} times with new folds" if own.repeats > 1 else ""
    yield f"We used {_folds(own)}{repeats}."
    if not info.learns:
        yield "Whether that model never saw its test subjects could not be checked."
    else:
        fitted = "everything but the imported features" if own.table_digest else "everything"
        yield (
            f"No subject id was on both sides of a split, and {fitted} was fitted without the "
            "test subjects."
        )
        yield _search(own)
    for note in run.notes:
        if note.kind == "duplicate_recordings":
            fate = "were parted by the folds" if note.fields["parted"] else "stayed in one fold"
            yield f"Ids with the same recordings ({note.fields['count']} in all) {fate}."
        elif note.kind == "different_texts":
            yield "The groups read different texts."
    if tried := runs_tried(run):
        yield (
            f"We kept {counted(tried, 'finished run')} for this outcome on these subjects, not "
            "counting the reference models of reading speed and of facts alone."
            + " The intervals do not allow for a choice among them."
            * (tried > 1)
        )


def _folds(own: RunSettings) -> str:
    if own.splits_digest:
        return counted(own.folds, "predefined subject-wise split")
    if own.hold_out:
        return (
            f"leave-one-{own.hold_out}-out cross-validation, testing the subjects of each "
            f"{own.hold_out} ({own.folds} in all) with a model trained on the others"
        )
    strata = "" if own.target else ", stratified by group"
    return f"{own.folds}-fold cross-validation by subject{strata} (seed {own.seed})"


def _search(own: RunSettings) -> str:
    if own.search == "none":
        whose = "the settings that we gave it" if own.own_model else "its default settings"
        return f"The model had {whose}, with no search in this run."
    among = f" among {counted(own.candidates, 'random candidate')}" if own.candidates else ""
    halving = ", with successive halving" if own.candidates and own.search == "quick" else ""
    return (
        f"Settings were chosen by F1{among} in a nested search within each training set{halving}."
    )


def _statistics(run: Run) -> Iterator[str]:
    own = run.settings
    yield (
        "Metrics were computed on the pooled out-of-fold scores"
        + (" of each repeat, and averaged" if own.repeats > 1 else "")
        + ("." if own.target else f", {threshold_phrase(own)} where a threshold is needed.")
    )
    if own.sensitivity or own.specificity:
        low, high = run.subject_scores["threshold"].agg(["min", "max"])
        yield (
            f"The thresholds came from an inner {PARTS}-fold cross-validation, and ranged from "
            f"{low:.2f} to {high:.2f}."
        )
    widened = ", widened for refitting after Nadeau and Bengio (2003)"
    yield (
        f"The 95% intervals rest on {RESAMPLES:,} bootstrap resamples of subjects"
        f"{widened if widening(run.subject_scores) > 1 else ''}."
    )


def _attributions(run: Run, info: Info, baseline: str | None) -> Iterator[str]:
    folder = run.storage
    stored = [one for one in BASELINES if folder.has_table(attributions_table(info, one))]
    if baseline:
        require_choice("baseline", baseline, BASELINES)
    used = stored if baseline is None else [baseline] if baseline else []
    if used and info.explains == "features":
        yield (
            "Features were attributed by SHAP values (Lundberg and Lee, 2017) of the model that "
            "held the subject out, against the mean training subject."
        )
    elif used and info.explains == "words":
        stimulus = bool(run.settings.sources)
        names = dict.fromkeys(baseline_name(info, one, stimulus=stimulus) for one in used)
        yield (
            "Words were attributed by integrated gradients (Sundararajan et al., 2017) of the "
            f"model that held the subject out, against {'; and separately against '.join(names)}."
        )
