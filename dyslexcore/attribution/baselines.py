"""What a reading is compared with."""

import pandas as pd

DEFAULT, PEERS = "controls", "peers"
BASELINES = {
    "controls": "the training controls' mean measures",
    "peers": "the same word as training controls read it",
    "everyone": "all training subjects' mean measures",
    "skipped": "a skipped word",
}


def shown_baseline(explains: str | None) -> str:
    """The one explanation of pages and reports. SHAP values have no choice of baseline."""
    return PEERS if explains == "words" else DEFAULT


def stored_as(table: str, baseline: str) -> str:
    return table if baseline == DEFAULT else f"{table}-{baseline}"


def baseline_name(words: pd.DataFrame, baseline: str = DEFAULT) -> str:
    # A model that needs no integration reads departures from the word's own norm.
    if baseline == PEERS or (baseline == DEFAULT and not words["steps"].any()):
        return BASELINES[PEERS]
    text = " and the training mean of the text's features" if "text_attribution" in words else ""
    if "contribution" in words and baseline != "skipped":
        return f"{BASELINES[baseline]} for a word of that length and frequency"
    return f"{BASELINES[baseline]}{text}, at every word"
