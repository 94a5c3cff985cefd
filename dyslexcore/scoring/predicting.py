"""Score new subjects with all of a run's fold models together."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dyslexcore.attribution import explaining
from dyslexcore.attribution.baselines import DEFAULT, PEERS, baseline_name
from dyslexcore.attribution.explaining import require_attributions
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import with_spellings
from dyslexcore.dataset.revisions import in_unit
from dyslexcore.dataset.schema import GROUP_NAMES
from dyslexcore.errors import InputError, require_choice
from dyslexcore.evaluation.intervals import metric_intervals
from dyslexcore.evaluation.own_tables import features_by_sequence, read_own_table
from dyslexcore.importing.tables.files import Source
from dyslexcore.messages import Option
from dyslexcore.models.fitted import FoldModel
from dyslexcore.models.lookup import info_of, method_of
from dyslexcore.models.method import Method
from dyslexcore.models.norms.peers import with_texts
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.settings import RunSettings
from dyslexcore.progress import Progress, Reporter
from dyslexcore.scoring.local_controls import Local, localise, require_usable, subject_scores
from dyslexcore.scoring.model import Model
from dyslexcore.scoring.warnings import FACT_COLUMN, dataset_warnings, subject_warnings
from dyslexcore.stimulus import features
from dyslexcore.stimulus.text import require_words

RESAMPLES = 200


def predict(
    model: Model,
    dataset: Dataset,
    own: Source | None,
    report: Reporter,
    controls: Sequence[str] | None = None,
    ranges: bool = True,
) -> pd.DataFrame:
    """`controls` are local ones. The subjects' `ranges` take most of the time."""
    if controls is not None:
        require_usable(model, dataset, controls)
    given = dataset
    method, dataset, sequences = _prepared(model, dataset, own, report)
    seen, local = model.trained_on(given.words), Local(model.members, model.threshold, {})
    if controls is not None:
        report(Progress("Learning from the local controls", 0))
        local = localise(method, model, sequences, controls, seen)
    table = _ranged(method, local, sequences, report) if ranges else _bare(method, local, sequences)
    table = dataset.subjects[["subject"]].join(table, on="subject")
    table["sentences"] = table["sentences"].fillna(0).astype(int)
    trained, groups = (np.array(model.training[key]) for key in ("scores", "groups"))
    for group in GROUP_NAMES.values():
        if len(theirs := trained[groups == group]):
            share = np.searchsorted(theirs, table["score"]) / len(theirs)
            table[f"{group}_percentile"] = (100 * pd.Series(share)).where(table["score"].notna())
    table["label"] = dataset.subjects["label"]
    table = table.join(dataset.subjects[list(model.settings.adjust)].add_prefix(FACT_COLUMN))
    if (target := model.settings.target) in dataset.subjects.select_dtypes("number"):
        table["target"] = dataset.subjects[target]
    table["in_training"] = table["subject"].isin(seen) & (table["sentences"] > 0)
    general = dataset_warnings(model, dataset)
    table["warnings"] = [
        " ".join([*subject_warnings(model, row["subject"], row), *general])
        for _, row in table.iterrows()
    ]
    if not model.settings.target:
        flagged = table["score"] >= local.threshold
        table["flagged"] = flagged.astype("boolean").mask(table["score"].isna())
    if controls is not None:
        table["local_control"], table["threshold"] = (
            table["subject"].isin(controls),
            local.threshold,
        )
    return table


def threshold_of(model: Model, predicted: pd.DataFrame) -> float:
    return predicted["threshold"].iloc[0] if "threshold" in predicted else model.threshold


def unseen(predicted: pd.DataFrame) -> pd.DataFrame:
    """The scored subjects who had no part in the model, its norms or its threshold."""
    used = predicted["in_training"] | predicted.get("local_control", False)
    return predicted[~used].dropna(subset="score")


def metrics_of(model: Model, predicted: pd.DataFrame) -> pd.DataFrame | None:
    """Over the subjects whose truth is known, and whom the model never saw."""
    truth = "target" if model.settings.target else "label"
    if truth not in predicted:
        return None
    known = unseen(predicted).dropna(subset=truth)
    return metric_intervals(known) if known[truth].nunique() > 1 else None


def explain(
    model: Model,
    dataset: Dataset,
    table: Source | None,
    subject: str | None,
    baseline: str,
    report: Reporter,
) -> pd.DataFrame:
    """The mean of the fold models' attributions, which explains their mean logit."""
    require_attributions(info_of(model.settings), baseline)
    method, dataset, sequences = _prepared(model, dataset, table, report)
    sequences, peers = with_texts(sequences, dataset), {0: model.peers if baseline == PEERS else {}}
    subjects = sequences.keys["subject"]
    if subject is not None:
        require_choice("subject", subject, list(subjects.unique()))
    chosen, tables = np.flatnonzero((subjects == subject) | (subject is None)), []
    for at, member in enumerate(model.members):
        report(Progress("Computing attributions", at / len(model.members)))
        tables.append(
            explaining.explain_with_models(
                method, {0: member}, dataset, sequences, {0: chosen}, None, baseline, peers
            )
        )
    first = tables[0].drop(columns=["label"] * (method.info.explains == "features"))
    numbers = first.select_dtypes("floating").columns
    return first.assign(**pd.concat(table[numbers] for table in tables).groupby(level=0).mean())


def baseline_of(model: Model, baseline: str = DEFAULT) -> str:
    """Say what `explain` compares with for this model."""
    info, stimulus = info_of(model.settings), bool(model.settings.sources)
    return baseline_name(info, baseline, stimulus=stimulus, has_peers=bool(model.peers))


def require_inputs(run: RunSettings, dataset: Dataset) -> None:
    """That the dataset has what a model of this run reads."""
    own = [
        source.removeprefix("column:")
        for source in run.sources.values()
        if source.startswith("column:")
    ]
    lacking = [name for name in run.measures if name not in dataset.measures]
    if lacking := lacking + [name for name in own if name not in dataset.words]:
        raise InputError(
            "The model needs {lacking}, which '{dataset}' lacks. Import that, or train a model "
            "without it, using {measures}.",
            kind="dataset_lacks_measures",
            lacking=lacking,
            dataset=dataset.name,
            measures=Option("measures"),
        )
    facts = with_spellings(dataset, run.adjust).facts
    if lacking := [name for name in run.adjust if name not in facts]:
        raise InputError(
            "The model judges gaze by {lacking}, which '{dataset}' lacks. Import that for each "
            "subject, with {subjects}, or train a model with {adjust}.",
            kind="dataset_lacks_facts",
            lacking=lacking,
            dataset=dataset.name,
            subjects=Option("subjects"),
            adjust=Option("adjust", "none"),
        )
    if run.stimulus != "none" and len(own) < len(run.sources):
        require_words(dataset)


def _prepared(
    model: Model, dataset: Dataset, table: Source | None, report: Reporter
) -> tuple[Method, Dataset, Sequences]:
    run, method = model.settings, method_of(model.settings, model.members[0])
    require_inputs(run, dataset)
    dataset = in_unit(with_spellings(dataset, [*run.adjust, run.target]), run.unit)
    sequences = method.prepare(dataset, dataclasses.replace(run, splits_digest=None, target=None))
    sequences = dataclasses.replace(sequences, table=_own_features(model, table, sequences))
    if run.stimulus == "none":
        return method, dataset, sequences
    if run.stimulus == "linguistic":
        text = features.linguistic_features(dataset, run.sources, model.text_cache, report)
        stimulus = features.linguistic_stimulus(dataset, text, model.training["categories"])
    else:
        stimulus = features.bert_stimulus(
            dataset, run.stimulus, run.sources, model.text_cache, report
        )
    return method, dataset, dataclasses.replace(sequences, stimulus=stimulus)


def _own_features(model: Model, source: Source | None, inputs: Sequences) -> pd.DataFrame | None:
    if not (names := model.training.get("features")):
        return None
    table = pd.DataFrame() if source is None else read_own_table(source, model.settings.target)
    if lacking := [name for name in names if name not in table]:
        raise InputError(
            "The model reads your own features {lacking}. Give them with {table}.",
            kind="features_needed",
            lacking=lacking,
            table=Option("feature_table"),
        )
    return features_by_sequence(table, inputs, np.arange(len(inputs.starts)))[names]


def _bare(method: Method, local: Local, sequences: Sequences) -> pd.DataFrame:
    """Without ranges, and without the local controls' scores."""
    subjects = sequences.keys["subject"]
    table = subjects.value_counts().to_frame("sentences")
    chosen = np.flatnonzero(~subjects.isin(list(local.without)))
    scores = subject_scores(method, local.members, sequences, chosen) if len(chosen) else np.nan
    return table.assign(score=scores)


def _ranged(method: Method, local: Local, sequences: Sequences, report: Reporter) -> pd.DataFrame:
    def scored(members: list[FoldModel], chosen: np.ndarray) -> np.ndarray:
        return np.stack([method.score(one, sequences, chosen).sentences for one in members])

    scores = scored(local.members, np.arange(len(sequences.starts)))
    read, rows = sequences.keys.groupby("subject", sort=False).indices, {}
    for at, (subject, chosen) in enumerate(read.items()):
        report(Progress(f"Scoring subject {at + 1} of {len(read)}", at / len(read)))
        members = local.without.get(subject, local.members)
        theirs = scored(members, chosen) if subject in local.without else scores[:, chosen]
        rows[subject] = _with_interval(method, members, sequences, chosen, theirs)
    return pd.DataFrame.from_dict(rows, "index", columns=["score", "low", "high", "sentences"])


def _with_interval(
    method: Method,
    members: list[FoldModel],
    sequences: Sequences,
    chosen: np.ndarray,
    scores: np.ndarray,
) -> tuple[float, float, float, int]:
    """The score, and its 95% range when the subject's sentences are resampled."""
    count = len(chosen)
    draws = np.r_[
        np.arange(count), np.random.default_rng(0).integers(count, size=RESAMPLES * count)
    ]
    # Each resample stands as a subject of its own, after the real one.
    resampled = dataclasses.replace(
        sequences,
        keys=sequences.keys.iloc[chosen[draws]].reset_index(drop=True),
        lost=sequences.lost[chosen[draws]],
        starts=sequences.starts[chosen[draws]],
        lengths=sequences.lengths[chosen[draws]],
        labels=np.zeros(len(draws)),
        subjects=np.arange(len(draws)) // count,
    )
    values = method.score_subjects(members, resampled, scores[:, draws]).mean(0)
    low, high = np.quantile(values[1:], [0.025, 0.975]) if count > 1 else (np.nan, np.nan)
    return values[0], low, high, count
