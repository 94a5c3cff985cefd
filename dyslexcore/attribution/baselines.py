"""The baselines that attributions compare a reading with: their names and descriptions."""

from dyslexcore.models.method import Info

PEERS, CONTROLS = "peers", "controls"
DEFAULT = PEERS
BASELINES = {
    PEERS: "the same word as training controls read it",
    CONTROLS: "the training controls' mean measures",
    "everyone": "all training subjects' mean measures",
    "skipped": "a skipped word",
}


def stored_as(table: str, baseline: str) -> str:
    """Name a run's table for a baseline. Stored runs have these names, whatever the default."""
    return table if baseline == CONTROLS else f"{table}-{baseline}"


def attributions_table(info: Info, baseline: str = DEFAULT) -> str:
    """Name a run's table of attributions. Only those of words depend on the baseline."""
    return stored_as("attributions", baseline) if info.explains == "words" else "attributions"


def baseline_name(
    info: Info, baseline: str = DEFAULT, *, stimulus: bool = False, has_peers: bool = True
) -> str:
    """Say what a model's attributions compare with, to complete "Compared with …".

    `stimulus` is whether it reads the text's features. Without peers, the controls' mean stands in.
    """
    if info.explains == "features":
        return "the mean training subject"
    if baseline == PEERS:  # peers read the same text, so its features stay
        return _reading_name(info, PEERS if has_peers else CONTROLS)
    text = ", and the training mean of the text's features" if stimulus else ""
    return _reading_name(info, baseline) + text


def _reading_name(info: Info, baseline: str) -> str:
    if baseline in (PEERS, "skipped"):
        return BASELINES[baseline]
    if "departures" in info.reads:
        if baseline == CONTROLS:  # they depart from the norm by nothing
            return BASELINES[PEERS]
        return "all training subjects' mean departure from the words' norms"
    if "traits" in info.reads:
        return f"{BASELINES[baseline]} for a word of that length and frequency"
    return f"{BASELINES[baseline]} at every word"
