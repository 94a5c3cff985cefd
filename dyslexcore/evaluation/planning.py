"""Check a request for a run, and settle everything that decides its result. Stores nothing."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset, fingerprints
from dyslexcore.dataset.digests import digest_of, table_digest
from dyslexcore.dataset.fact_names import names_age, names_grade
from dyslexcore.dataset.facts import choose_fact, choose_facts, choose_target, usual_adjustment
from dyslexcore.dataset.revisions import in_unit
from dyslexcore.errors import InputError
from dyslexcore.evaluation import hold_out, own_tables, thresholds
from dyslexcore.evaluation.folds import (
    build_folds,
    draw_assignment,
    folds_digest,
    read_assignment,
    usual_folds,
)
from dyslexcore.evaluation.model_choice import chosen_model
from dyslexcore.execution.workers import job_count
from dyslexcore.messages import Option
from dyslexcore.models.adjustment import with_adjustment
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info, Method
from dyslexcore.models.options import RunOptions, RunSettings
from dyslexcore.models.own_models import describe, require_trained_here
from dyslexcore.models.protocols import RECOMMENDED
from dyslexcore.models.registry import MODELS, built_in
from dyslexcore.models.sequences import Sequences
from dyslexcore.quality.duplicates import find_twins
from dyslexcore.stimulus.sources import choose_sources

START_SECONDS = 5
NO_ADJUSTMENT = "none"


@dataclass(frozen=True, eq=False)
class Plan:
    """`sequences` has no stimulus yet, since that may need a download. `table` is the user's."""

    settings: RunSettings
    method: Method
    dataset: Dataset
    sequences: Sequences
    assignment: pd.DataFrame
    table: pd.DataFrame | None = None
    pretraining: Dataset | None = None

    def folds(self) -> list[Fold]:
        run = self.settings
        drawn = run.splits_digest is None and run.hold_out is None
        return build_folds(self.sequences, self.assignment, drawn=drawn, repeats=run.repeats)

    def seconds(self, jobs: int | None = None) -> float:
        """From costs measured on one computer; expect it to be within a factor of two or three."""
        work = self.method.seconds(self.settings, self.sequences) * self.settings.repeats
        refits = thresholds.PARTS * bool(self.settings.sensitivity or self.settings.specificity)
        once = dataclasses.replace(self.settings, search="none")
        work += refits * self.method.seconds(once, self.sequences) * self.settings.repeats
        return START_SECONDS + work / job_count(jobs)

    def own_table(self) -> pd.DataFrame | None:
        """The user's table, with a row for each sequence."""
        if self.table is None:
            return None
        folds = self.folds()
        if not self.method.info.learns:
            return own_tables.scores_by_sequence(self.table, self.sequences, folds)
        used = np.unique(np.concatenate([np.r_[fold.training, fold.test] for fold in folds]))
        return own_tables.features_by_sequence(self.table, self.sequences, used)


def plan(dataset: Dataset, options: RunOptions, pretraining: Dataset | None = None) -> Plan:
    """Settle a run on `dataset`. `pretraining` is the dataset that `options.pretrain` names."""
    method, table = chosen_model(options)
    info, protocol = method.info, options.settled_protocol
    _require_able(info, options, table is not None)
    if dataset.textless and options.unit == "trial":
        raise InputError(
            "With {unit}, a model would see how long a recording with no text is, which says "
            "when it was stopped. Use {sentence}.",
            kind="whole_textless_trials",
            unit=Option("unit", "trial"),
            sentence=Option("unit", "sentence"),
        )
    request = options.measures or (info.usual_measures(protocol) if table is None else "all")
    request = request if isinstance(request, str) else ",".join(request)
    measures = method.choose_measures(dataset, request)
    if pretraining:
        _require_fit_to_pretrain(dataset, pretraining, measures)
    searches = options.search != "none" and bool(info.space)
    target = choose_target(dataset, options.target) if options.target else None
    adjust, adjust_choice = _facts_to_adjust(dataset, info, options, target)
    folds = usual_folds(dataset) if options.folds is None else options.folds
    settings = RunSettings(
        dataset=dataset.name,
        dataset_id=dataset.id,
        dataset_digest=dataset.digest or digest_of(dataset),
        model=info.name,
        protocol=protocol,
        measure_choice=request,
        measures=measures,
        search=options.search if searches else "none",
        candidates=(options.candidates or info.candidates)
        if searches and info.candidates
        else None,
        folds=folds,
        unit=options.unit,
        repeats=options.repeats,
        target=target,
        splits_digest=None if options.splits is None else "",  # known once they are read
        seed=options.seed,
        simulated=dataset.simulated,
        stimulus=options.stimulus,
        sources=choose_sources(dataset, options.stimulus, **options.text_sources()),
        pretrain=options.pretrain,
        pretrain_id=pretraining.id if pretraining else None,
        pretrain_digest=(pretraining.digest or digest_of(pretraining)) if pretraining else None,
        adjust=adjust,
        adjust_choice=adjust_choice,
        hold_out=_fact_to_hold_out(dataset, options, target),
        sensitivity=options.sensitivity,
        specificity=options.specificity,
        own_model=describe(method, protocol),
        table_digest=None if table is None else table_digest(table),
    )
    method = with_adjustment(method, settings)
    sequences = build_sequences(method, dataset, settings)
    if settings.hold_out:
        assignment = hold_out.hold_out_assignment(sequences, dataset, settings.hold_out)
    elif options.splits is None:
        assignment = draw_assignment(sequences, folds, options.seed, options.repeats)
    else:
        assignment = read_assignment(options.splits, sequences, dataset.words)
    settings = dataclasses.replace(
        settings,
        folds=assignment["fold"].nunique() // options.repeats,
        splits_digest=None if options.splits is None else table_digest(assignment),
        folds_digest=folds_digest(assignment, dataset.subjects, settings.target),
    )
    planned = Plan(settings, method, dataset, sequences, assignment, table, pretraining)
    if settings.sensitivity or settings.specificity:
        require_trained_here(settings)
        thresholds.require_enough(sequences, planned.folds())
    return planned


def build_sequences(method: Method, dataset: Dataset, run: RunSettings) -> Sequences:
    # From all measures and from sentences, so that every model and unit gets the same folds.
    twins = find_twins(dataset)
    sequences = dataclasses.replace(method.prepare(in_unit(dataset, run.unit), run), twins=twins)
    if not run.target:
        return sequences
    values = dataset.subjects.set_index("subject")[run.target]
    return dataclasses.replace(
        sequences, targets=sequences.keys["subject"].map(values).to_numpy(float)
    )


def _require_able(info: Info, options: RunOptions, has_table: bool) -> None:
    needs = {
        "stimulus": options.stimulus != "none" and "stimulus",
        "pretrain": options.pretrain and "pretraining",
        "feature_table": has_table and "table",
        "target": options.target and "regression",
    }
    for keyword, need in needs.items():
        if need and need not in info.reads + info.tasks:
            others = [built_in(name, options.settled_protocol).info for name in MODELS]
            raise InputError(
                "{option} is for {able}, not for {model}.",
                kind="option_not_for_model",
                option=Option(keyword),
                able=" and ".join(one.name for one in others if need in one.reads + one.tasks),
                model=info.name,
            )
    if options.target and options.search != "none" and info.space:
        raise InputError(
            "A search chooses by F1, so {search} cannot go with {target}.",
            kind="search_with_target",
            search=Option("search"),
            target=Option("target"),
        )
    if not options.target and "classification" not in info.tasks:
        raise InputError(
            "{model} predicts numbers. Name one with {target}.",
            kind="model_needs_target",
            model=info.name,
            target=Option("target"),
        )


def usual_facts(dataset: Dataset, protocol: str, target: str | None = None) -> tuple[str, ...]:
    """Return what a run adjusts for unless it is told otherwise."""
    # Judging a child against their grade would hide the very age that is to be predicted.
    if protocol != RECOMMENDED or (target and (names_grade(target) or names_age(target))):
        return ()
    return usual_adjustment(dataset)


def _facts_to_adjust(
    dataset: Dataset, info: Info, options: RunOptions, target: str | None
) -> tuple[tuple[str, ...], str]:
    """Return the facts, and how they were chosen: `usual`, `named`, or turned `off`."""
    usual = usual_facts(dataset, options.settled_protocol, target) if info.learns else ()
    if options.adjust is None:
        return usual, "usual"
    request = options.adjust if isinstance(options.adjust, str) else ",".join(options.adjust)
    if request.strip().casefold() in ("", NO_ADJUSTMENT):
        return (), "off" if usual else "usual"
    facts = choose_facts(dataset, options.adjust)
    if not info.learns:
        raise InputError(
            "These scores were made elsewhere, so {adjust} cannot change them.",
            kind="scores_made_elsewhere",
            adjust=Option("adjust"),
        )
    if target in facts:
        raise InputError(
            "'{fact}' is what is predicted, so it cannot also be in {adjust}.",
            kind="target_adjusted",
            fact=target,
            adjust=Option("adjust"),
        )
    return facts, "named"


def _fact_to_hold_out(dataset: Dataset, options: RunOptions, target: str | None) -> str | None:
    if not options.hold_out:
        return None
    if (fact := choose_fact(dataset, options.hold_out)) == target:
        raise InputError(
            "'{fact}' is what is predicted, so it cannot also be in {hold_out}.",
            kind="target_held_out",
            fact=fact,
            hold_out=Option("hold_out"),
        )
    return fact


def _require_fit_to_pretrain(dataset: Dataset, source: Dataset, measures: Sequence[str]) -> None:
    if lacking := [measure for measure in measures if measure not in source.measures]:
        raise InputError(
            "'{source}' lacks {lacking}. Pre-train on another dataset, or leave those out with "
            "{measures}.",
            kind="pretraining_lacks_measures",
            source=source.name,
            lacking=lacking,
            measures=Option("measures"),
        )
    ours, theirs = (fingerprints(data.words, measures) for data in (dataset, source))
    same_id = ours.index.str.casefold().isin(theirs.index.str.casefold())
    if len(shared := ours.index[same_id | ours.isin(theirs)]):
        raise InputError(
            "'{source}' shares subjects with '{dataset}', by id or by identical recordings: "
            "{subjects}. Pre-training would see test subjects. Remove them from '{source}', or "
            "give them other ids if they are other people.",
            kind="pretraining_shares_subjects",
            source=source.name,
            dataset=dataset.name,
            subjects=list(shared),
        )
