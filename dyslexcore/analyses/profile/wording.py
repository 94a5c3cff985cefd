"""A reading profile in plain sentences. They describe, and never claim to know a model's reason."""

import pandas as pd

from dyslexcore.analyses.profile.percentiles import Profile, is_unusual
from dyslexcore.analyses.profile.reading_habits import LONG_WORDS, RARE_WORDS
from dyslexcore.analyses.profile.single_case import LEAST_FREEDOM
from dyslexcore.dataset.facts import shown_number
from dyslexcore.dataset.schema import FIXATION_TIMES

# Percentiles of reading time. Between the two, the pace speaks for neither group.
SLOW, ORDINARY = 90, 75
GAP = 10  # in percentiles: less is no reason to blame a fact
COSTS = {LONG_WORDS: "long", RARE_WORDS: "rare"}
# By whether they have dyslexia, and whether the model was right.
OUTCOMES = {
    (True, True): "recognised their dyslexia",
    (True, False): "missed their dyslexia",
    (False, True): "rightly took them for a control",
    (False, False): "took this control for dyslexic",
}


def comparison(found: Profile) -> str:
    """Who the subject was compared with."""
    if not found.facts:
        return f"{found.count} {found.peers}"
    return (
        f"{found.count} {found.peers}, allowing for {' and '.join(found.facts)} "
        f"({found.alike} with {_facts(found)})"
    )


def reading(found: Profile, rows: pd.DataFrame) -> str:
    if rows.empty:
        if found.count <= LEAST_FREEDOM:
            return f"A profile needs three {found.peers} to compare with; it has {found.count}."
        return f"No measure of {found.subject} can be compared with the {found.peers}."
    peers = f"{found.peers} of their {' and '.join(found.facts)}" if found.facts else found.peers
    who = f"{found.subject} ({_facts(found)})" if found.facts else found.subject
    if (pace := _pace(rows)) is None:
        count = is_unusual(rows).sum()
        return f"{who} stands out from {peers} in {count} of {len(rows)} measures."
    way, share = ("more slowly", pace) if pace >= 50 else ("faster", 100 - pace)
    amount = "over 99%" if share > 99 else f"about {share:.0f}%"
    if found.textless:
        length = "longer" if pace >= 50 else "shorter"
        return f"{who} has {length} fixations than {amount} of {peers}."
    return f"{who} reads words {way} than {amount} of {peers}{_costs(rows, found.peers)}."


def verdict(
    found: Profile,
    rows: pd.DataFrame,
    among_all: pd.DataFrame | None,
    has_dyslexia: bool,
    is_right: bool,
) -> str:
    """`among_all` is the profile without facts, for a model that was not told them."""
    did, is_flagged = OUTCOMES[has_dyslexia, is_right], has_dyslexia == is_right
    if (pace := _pace(rows)) is None:
        return f"The model {did}."

    def fits(percentile: float) -> bool:
        return percentile >= SLOW if is_flagged else percentile < ORDINARY

    if fits(pace):
        kind = "slow" if is_flagged else "unremarkable" if pace >= 100 - SLOW else "quick"
        link = "which fits this pace" if is_right else f"and this {kind} pace may be why"
        return f"The model {did}, {link}."
    overall = None if among_all is None else _pace(among_all)
    if not is_right and overall is not None and fits(overall) and abs(overall - pace) >= GAP:
        return (
            f"The model {did}, perhaps because it was not told their {' and '.join(found.facts)}: "
            f"among all {found.peers}, their pace is {'slow' if is_flagged else 'not slow'}."
        )
    if ORDINARY <= pace < SLOW:
        return f"The model {did}; this pace alone could belong to either group."
    unusual = rows[is_unusual(rows)]
    if is_flagged and len(unusual):
        title = unusual.at[(unusual["percentile"] - 50).abs().idxmax(), "title"]
        return f"The model {did}, which this pace does not explain; “{title}” stands out most."
    return f"The model {did}, which this pace does not explain."


def _pace(rows: pd.DataFrame) -> float | None:
    """One measure that is fixed beforehand: the most extreme of a dozen would mislead."""
    percentiles = rows.set_index("measure")["percentile"].dropna()
    return next((percentiles[name] for name in FIXATION_TIMES if name in percentiles), None)


def _costs(rows: pd.DataFrame, peers: str) -> str:
    costs = rows[rows["measure"].isin(COSTS)]
    if costs.empty:
        return ""
    kinds = costs["measure"].map(COSTS)
    higher = is_unusual(costs) & (costs["percentile"] > 50)
    if not higher.any():
        return f", with no clear sign that {' or '.join(kinds)} words cost them more"
    dear = " and ".join(kinds[higher])
    return f", and {dear} words cost them more than they cost those {peers}"


def _facts(found: Profile) -> str:
    return ", ".join(
        f"{name} {shown_number(value)}" if isinstance(value, float) else f"{name} {value}"
        for name, value in found.facts.items()
    )
