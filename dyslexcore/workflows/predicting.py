"""Score new subjects with all of a run's fold models together."""

import dataclasses
import hashlib

import numpy as np
import pandas as pd

from dyslexcore.attribution import held_out
from dyslexcore.data.dataset import Dataset, fingerprints
from dyslexcore.data.languages import base_code
from dyslexcore.data.revisions import by_trial
from dyslexcore.data.schema import GROUP_NAMES
from dyslexcore.errors import InputError, listing, require_choice
from dyslexcore.evaluation.results import Model
from dyslexcore.models.catalogue import MODELS
from dyslexcore.models.scoring import sentence_scores, subject_scores
from dyslexcore.models.sequences import Sequences
from dyslexcore.progress import Progress, Reporter
from dyslexcore.statistics.intervals import metric_intervals
from dyslexcore.statistics.subject_errors import subject_outcomes
from dyslexcore.stimulus import features
from dyslexcore.stimulus.sources import base_language
from dyslexcore.stimulus.text import require_words
from dyslexcore.store.cache import TextCache
from dyslexcore.store.runs import RunFolder
from dyslexcore.workflows import planning, runner

RESAMPLES = 200
FEWEST_SENTENCES = 5
UNUSUAL_RATIO = 3  # between a measure's typical size here and in training
SEEN = "These recordings were in the training data, so the score is too good."


def model_of(name: str) -> Model:
    """It holds the training subjects' scores and labels, and digests of their ids and data."""
    folder = RunFolder(name)
    run = folder.open()
    dataset, measures = runner.dataset_of(run.settings), list(run.settings.measures)
    words = dataset.words[dataset.words["subject"].isin(run.folds["subject"])]
    outcomes = subject_outcomes(run).sort_values("score")
    has_features = folder.has_table("text_features")
    training = {
        "language": base_language(dataset),
        "strict_first_pass": dataset.strict_first_pass,
        "has_words": "word" in dataset.words,
        "units": {name: dataset.units[name] for name in measures},
        "sizes": words[measures].abs().mean().fillna(0).to_dict(),
        "fewest_sentences": int(
            run.predictions.query("repeat == 0").groupby("subject").size().min()
        ),
        "scores": outcomes["score"].tolist(),
        "groups": outcomes["group"].tolist(),
        "ids": sorted(map(_id_digest, words["subject"].unique())),
        "fingerprints": sorted(map(int, fingerprints(words, measures))),
        "categories": features.categories_of(folder.table("text_features")) if has_features else {},
    }
    return Model(
        name=name, settings=run.settings, training=training, members=list(folder.models().values())
    )


def predict(model: Model, dataset: Dataset, report: Reporter) -> pd.DataFrame:
    dataset, sequences = _prepared(model, dataset, report)
    scores = sentence_scores(model.members, sequences, np.arange(len(sequences.starts)))
    read = sequences.keys.groupby("subject", sort=False).indices
    rows = {}
    for at, (subject, chosen) in enumerate(read.items()):
        report(Progress(f"Scoring subject {at + 1} of {len(read)}", at / len(read)))
        rows[subject] = _with_interval(model, sequences, chosen, scores[:, chosen])
    table = pd.DataFrame.from_dict(rows, "index", columns=["score", "low", "high", "sentences"])
    table = dataset.subjects[["subject"]].join(table, on="subject")
    table["sentences"] = table["sentences"].fillna(0).astype(int)
    trained, groups = (np.array(model.training[key]) for key in ("scores", "groups"))
    for group in GROUP_NAMES.values():
        if len(theirs := trained[groups == group]):
            share = np.searchsorted(theirs, table["score"]) / len(theirs)
            table[f"{group}_percentile"] = (100 * pd.Series(share)).where(table["score"].notna())
    table["label"] = dataset.subjects["label"]
    if (target := model.settings.target) in dataset.subjects.select_dtypes("number"):
        table["target"] = dataset.subjects[target]
    seen = (
        fingerprints(dataset.words, model.settings.measures)
        .map(int)
        .isin(model.training["fingerprints"])
    )
    table["in_training"] = table["subject"].map(seen) & (table["sentences"] > 0)
    general = dataset_warnings(model, dataset)
    table["warnings"] = [
        " ".join([*_subject_warnings(model, row), *general]) for _, row in table.iterrows()
    ]
    return table


def metrics_of(model: Model, predicted: pd.DataFrame) -> pd.DataFrame | None:
    """Over the subjects whose truth is known, and whom the model never saw."""
    truth = "target" if model.settings.target else "label"
    if truth not in predicted:
        return None
    known = predicted[~predicted["in_training"]].dropna(subset=[truth, "score"])
    return metric_intervals(known) if known[truth].nunique() > 1 else None


def explain(model: Model, dataset: Dataset, subject: str | None, report: Reporter) -> pd.DataFrame:
    """The mean of the fold models' attributions, which explains their mean logit."""
    spec = MODELS[model.settings.model]
    if spec.explains is None:
        raise InputError(f"The model {model.settings.model} has no attributions.")
    dataset, sequences = _prepared(model, dataset, report)
    subjects = sequences.keys["subject"]
    if subject is not None:
        require_choice("subject", subject, list(subjects.unique()))
    chosen, tables = np.flatnonzero((subjects == subject) | (subject is None)), []
    for at, member in enumerate(model.members):
        report(Progress("Computing attributions", at / len(model.members)))
        if spec.reads_words:
            tables.append(
                held_out.explain_words({0: member}, dataset, sequences, {0: chosen}, None)
            )
        else:
            tables.append(
                held_out.explain_features({0: member}, sequences, {0: chosen}).drop(columns="label")
            )
    numbers = tables[0].select_dtypes("floating").columns
    return tables[0].assign(**pd.concat(table[numbers] for table in tables).groupby(level=0).mean())


def dataset_warnings(model: Model, dataset: Dataset) -> list[str]:
    training, warnings = model.training, []
    if (language := base_language(dataset)) != base_code(training["language"]):
        warnings.append(
            f"The language is {language or 'not given'}, but was "
            f"{training['language'] or 'not given'} in training."
        )
    if dataset.strict_first_pass != training.get("strict_first_pass", False):
        here, then = ("strict", "not") if dataset.strict_first_pass else ("not strict", "strict")
        warnings.append(f"The first pass is {here}, but was {then} in training.")
    if model.settings.model == "additive" and training["has_words"] and "word" not in dataset.words:
        warnings.append("The words are unknown, but their lengths were used in training.")
    for name, unit in training["units"].items():
        size, trained = dataset.words[name].abs().mean(), training["sizes"][name]
        if unit and dataset.units[name] not in ("", unit):
            warnings.append(f"{name} is in {dataset.units[name]}, but was in {unit} in training.")
        elif not trained / UNUSUAL_RATIO <= size <= trained * UNUSUAL_RATIO:
            warnings.append(f"{name} is typically {size:.3g}, but was {trained:.3g} in training.")
    if model.settings.simulated:
        warnings.append(
            "The model was trained on simulated data, and says nothing about real readers."
        )
    return warnings


def _subject_warnings(model: Model, row: pd.Series) -> list[str]:
    warnings = []
    if row["in_training"]:
        warnings.append(SEEN)
    elif _id_digest(row["subject"]) in model.training["ids"]:
        warnings.append(
            "A training subject had this id. If it is the same person, the score is too good."
        )
    fewest = model.training["fewest_sentences"]
    if row["sentences"] < max(min(FEWEST_SENTENCES, fewest), fewest / 2):
        warnings.append(
            f"Too few sentences: {row['sentences']}, where training subjects had {fewest} or more."
        )
    return warnings


def _prepared(model: Model, dataset: Dataset, report: Reporter) -> tuple[Dataset, Sequences]:
    run = model.settings
    own = [
        source.removeprefix("column:")
        for source in run.sources.values()
        if source.startswith("column:")
    ]
    lacking = [name for name in run.measures if name not in dataset.measures]
    if lacking := lacking + [name for name in own if name not in dataset.words]:
        raise InputError(
            f"The model needs {listing(lacking, 20)}, which '{dataset.name}' lacks. "
            f"Import that, or "
            "train a model without it, using --measures."
        )
    dataset = by_trial(dataset) if run.unit == "trial" else dataset
    sequences = planning.build_sequences(dataset, run.model, run.measures)
    if run.stimulus == "none":
        return dataset, sequences
    if len(own) < len(run.sources):
        require_words(dataset)
    if run.stimulus == "linguistic":
        table = features.linguistic_features(dataset, run.sources, TextCache(), report)
        stimulus = features.linguistic_stimulus(dataset, table, model.training["categories"])
    else:
        stimulus = features.bert_stimulus(dataset, run.stimulus, run.sources, TextCache(), report)
    return dataset, dataclasses.replace(sequences, stimulus=stimulus)


def _with_interval(
    model: Model, sequences: Sequences, chosen: np.ndarray, scores: np.ndarray
) -> tuple[float, float, float, int]:
    """The score, and its 95% range when the subject's sentences are resampled."""
    count = len(chosen)
    draws = np.r_[
        np.arange(count), np.random.default_rng(0).integers(count, size=RESAMPLES * count)
    ]
    # Each resample stands as a subject of its own, after the real one.
    resampled = dataclasses.replace(
        sequences,
        starts=sequences.starts[chosen[draws]],
        lengths=sequences.lengths[chosen[draws]],
        labels=np.zeros(len(draws)),
        subjects=np.arange(len(draws)) // count,
    )
    values = subject_scores(model.members, resampled, np.arange(len(draws)), scores[:, draws]).mean(
        0
    )
    low, high = np.quantile(values[1:], [0.025, 0.975]) if count > 1 else (np.nan, np.nan)
    return values[0], low, high, count


def _id_digest(subject: str) -> str:
    return hashlib.sha256(subject.casefold().encode()).hexdigest()[:16]
