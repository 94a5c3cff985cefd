"""What a run shows, in two or three sentences. Every page, command and report says the same."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from dyslexcore.dataset.dataset import Dataset, study_of
from dyslexcore.dataset.schema import GROUP_NAMES
from dyslexcore.evaluation import comparison
from dyslexcore.evaluation.comparison import relation, rung_title
from dyslexcore.evaluation.intervals import metric_intervals, paired_differences
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.messages import Note, in_sequence, signed
from dyslexcore.models.registry import BASELINE, WITHOUT_GAZE
from dyslexcore.quality.confounds import confound_warnings
from dyslexcore.quality.flags import quality_table
from dyslexcore.quality.warnings import quality_warnings

SMALL_GROUP, MANY_RUNS = 20, 5
GRADES = {0.9: "very well", 0.8: "well", 0.7: "moderately", 0: "weakly"}
# What a warning of the run means for its result.
NOTED = {
    "scores_made_elsewhere": "the scores were made elsewhere, and cannot be checked",
    "duplicate_recordings": "some subjects have the same recordings",
    "different_texts": "the groups read different texts",
}
DOUBTS = {
    "flags_follow_label": "are commoner in one group",
    "flags_follow_fact": "gather where {fact} is {value}",
    "many_flagged": "are common",
}


def verdict(run: Run) -> list[Note]:
    dataset = run.dataset_as_read
    first = _of_one_group(run) if has_one_group(run) else _how_good(run)
    return [first, *_against_rivals(run), _cautions(run, dataset)]


def runs_tried(run: Run) -> int:
    """On this study or its copies. The simpler models that we train unasked do not count."""
    study = study_of(run.settings.dataset_id)
    others = (kept.settings() for kept in run.storage.neighbours())
    return sum(
        study_of(own.dataset_id) == study or own.folds_digest == run.settings.folds_digest
        for own in others
        if own.model not in (BASELINE, WITHOUT_GAZE) and own.target == run.settings.target
    )


def _how_good(run: Run) -> Note:
    own, metrics = run.settings, metric_intervals(run.subject_scores).set_index("metric")
    value, low, high = metrics.loc["r" if own.target else "auc"]
    fields: dict[str, Any] = {"model": rung_title(run), "target": own.target}
    fields |= {
        "value": value,
        "low": low,
        "high": high,
        "count": run.subject_scores["subject"].nunique(),
    }
    if own.target:
        start = "predicts {target}" if low > 0 else "does not clearly predict {target}"
    elif low > 0.5:
        start = "tells the groups apart " + GRADES[max(least for least in GRADES if least <= value)]
    else:
        start = "does not clearly tell the groups apart"
    text = "‘{model}’ " + start + (": correlation" if own.target else ": AUC")
    text += " {value:.2f} (95% interval {low:.2f} to {high:.2f}) in {count} held-out subjects"
    if own.sensitivity or own.specificity:
        text += ", finding {found:.0%} with dyslexia and clearing {cleared:.0%} of controls"
        fields["found"], fields["cleared"] = metrics.loc[["recall", "specificity"], "value"]
    return Note(text + ".", kind="how_good", **fields)


def _of_one_group(run: Run) -> Note:
    label = int(run.subject_scores["label"].iloc[0])
    return Note(
        "Only the group {group} was tested, so there is no AUC; ‘{model}’ is right about "
        "{share:.0%} of those {count} subjects.",
        kind="one_group_tested",
        group=GROUP_NAMES[label],
        model=rung_title(run),
        share=run.pooled("accuracy"),
        count=run.subject_scores["subject"].nunique(),
    )


def _against_rivals(run: Run) -> list[Note]:
    parts = []
    for rival in comparison.rivals_below(run):
        row = paired_differences([run], rival).iloc[0]
        parts.append(
            Note(
                "{relation} ‘{rival}’ ({difference})",
                kind="against_rival",
                relation=relation(row["difference_low"], row["difference_high"]),
                rival=rung_title(rival),
                difference=signed(row["difference"]),
            )
        )
    both = in_sequence(parts, ", and ", kind="against_rivals")
    return [Note("It {both}.", kind="against_rivals", both=both)] if parts else []


def _cautions(run: Run, dataset: Dataset) -> Note:
    if not (found := list(_threats(run, dataset))):
        return Note("None of our checks found a threat to this result.", kind="no_threats")
    threats = in_sequence(found, "; ", kind="threats")
    return Note("Take care: {threats}.", kind="threats", threats=threats)


def _threats(run: Run, dataset: Dataset) -> Iterator[Note]:
    own = run.settings
    if own.simulated:
        yield Note("the data is simulated", kind="simulated")
    yield from (Note(NOTED[n.kind], kind=n.kind) for n in run.notes if n.kind in NOTED)
    yield from _doubtful_recordings(run, dataset)
    if not own.target:
        yield from _confounds(run, dataset)
    labels = run.subject_scores.drop_duplicates("subject")["label"]
    if own.target and len(labels) < 2 * SMALL_GROUP:
        yield Note("there are only {count} subjects", kind="small_sample", count=len(labels))
    if not own.target and (count := labels.value_counts().min()) < SMALL_GROUP:
        yield Note("the smaller group has only {count} subjects", kind="small_sample", count=count)
    if (tried := runs_tried(run)) >= MANY_RUNS:
        text = "{count} runs were tried on these subjects, so the best of them flatters"
        yield Note(text, kind="many_runs", count=tried)


def _doubtful_recordings(run: Run, dataset: Dataset) -> Iterator[Note]:
    for gravest in quality_warnings(dataset)[:1]:
        text = "doubtful recordings, most often for {reason}, " + DOUBTS[gravest.kind]
        fields = dict(gravest.fields)
        if (aucs := without_flagged(run)) is not None:
            text, fields["auc"] = text + " (AUC {auc:.2f} without them)", aucs["auc"].iloc[-1]
        yield Note(text, kind=gravest.kind, **fields)


def _confounds(run: Run, dataset: Dataset) -> Iterator[Note]:
    suspects = [note.fields["suspect"] for note in confound_warnings(dataset)]
    left = [one for one in suspects if one.fields.get("fact") not in run.settings.adjust]
    if left:
        named = [one.fields.get("fact", one.lower()) for one in left]
        yield Note("the groups also differ in {what}", kind="confound", what=named)


FEWEST_IN_GROUP = 2


def without_flagged(run: Run) -> pd.DataFrame | None:
    """The pooled AUC of `all` subjects and of the `unflagged`, from the same models.

    The columns are subjects, dyslexia, control, auc, low and high. None for a regression, and where
    no scored subject is flagged or too few of a group are not.
    """
    own = run.settings
    if own.target:
        return None
    table = quality_table(run.dataset)
    is_flagged = run.subject_scores["subject"].isin(table.loc[table["flagged"], "subject"])
    if not is_flagged.any():
        return None
    rows = []
    for name, scores in {
        "all": run.subject_scores,
        "unflagged": run.subject_scores[~is_flagged],
    }.items():
        counts = [scores.loc[scores["label"] == label, "subject"].nunique() for label in (1, 0)]
        if min(counts) < FEWEST_IN_GROUP:
            return None
        auc = metric_intervals(scores).set_index("metric").loc["auc"]
        rows.append((name, *counts, auc["value"], auc["low"], auc["high"]))
    return pd.DataFrame(rows, columns=["subjects", "dyslexia", "control", "auc", "low", "high"])
