"""Where doubtful recordings threaten a result. The flags are set before labels are looked at."""

import pandas as pd
from scipy import stats

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.messages import Note
from dyslexcore.quality.categories import categorical_facts, chance_of_association
from dyslexcore.quality.flags import CHECKS, commonest_failure, failures, quality_table

LEVEL, MANY, FEWEST_FLAGGED = 0.05, 0.1, 3


def quality_warnings(dataset: Dataset) -> list[Note]:
    """The gravest first. Each is one sentence, with the commonest reason in the field `reason`."""
    return warnings_from(quality_table(dataset), dataset)


def warnings_from(table: pd.DataFrame, dataset: Dataset) -> list[Note]:
    flagged = table.set_index("subject")["flagged"]
    if flagged.sum() < FEWEST_FLAGGED:
        return []
    reason = CHECKS[commonest_failure(table)].reason
    found = [*_with_label(flagged, dataset, reason), *_with_fact(flagged, dataset, reason)]
    if found or flagged.mean() <= MANY:
        return found
    return [
        Note(
            "{count} of {total} recordings are doubtful, most often for {reason}.",
            kind="many_flagged",
            warning=True,
            count=flagged.sum(),
            total=len(flagged),
            reason=reason,
        )
    ]


def quality_summary(table: pd.DataFrame) -> Note:
    if not table["flagged"].any():
        return Note("None of the {total} recordings is flagged.", kind="no_flags", total=len(table))
    failed = failures(table).sum()
    return Note(
        "{count} of {total} recordings {verb} flagged: {reasons}.",
        kind="flags",
        count=(count := table["flagged"].sum()),
        total=len(table),
        verb="is" if count == 1 else "are",
        reasons=[
            f"{number} for {CHECKS[str(name)].reason}"
            for name, number in failed[failed > 0].sort_values(ascending=False).items()
        ],
    )


def _with_label(flagged: pd.Series, dataset: Dataset, reason: str) -> list[Note]:
    labels = dataset.subjects.set_index("subject")["label"].dropna()
    counts = pd.crosstab(labels, flagged[labels.index])
    if counts.shape != (2, 2) or stats.fisher_exact(counts).pvalue >= LEVEL:
        return []
    return [
        Note(
            "Doubtful recordings, most often for {reason}, go with the label: {flagged_controls} "
            "of {controls} controls, and {flagged_dyslexia} of {dyslexia} with dyslexia.",
            kind="flags_follow_label",
            warning=True,
            reason=reason,
            flagged_controls=counts.iloc[0, 1],
            controls=counts.iloc[0].sum(),
            flagged_dyslexia=counts.iloc[1, 1],
            dyslexia=counts.iloc[1].sum(),
        )
    ]


def _with_fact(flagged: pd.Series, dataset: Dataset, reason: str) -> list[Note]:
    facts, notes = categorical_facts(dataset), []
    for fact, values in facts.items():
        # With many facts, one would go with the flags by chance.
        if chance_of_association(values, flagged) >= LEVEL / len(facts):
            continue
        own = flagged[values.index]
        value = (own - own.mean()).groupby(values).sum().idxmax()
        inside, outside = own[values == value], own[values != value]
        notes.append(
            Note(
                "Doubtful recordings, most often for {reason}, gather where '{fact}' is {value}: "
                "{count} of {total}, against {other_count} of {others} elsewhere.",
                kind="flags_follow_fact",
                warning=True,
                reason=reason,
                fact=fact,
                value=value,
                count=inside.sum(),
                total=len(inside),
                other_count=outside.sum(),
                others=len(outside),
            )
        )
    return notes
