"""What a reading is compared with."""

import pandas as pd

BASELINES = {
    "controls": "the training controls' mean measures",
    "everyone": "all training subjects' mean measures",
    "skipped": "a skipped word",
}


def baseline_name(words: pd.DataFrame, baseline: str = "controls") -> str:
    text = " and the training mean of the text's features" if "text_attribution" in words else ""
    if "contribution" in words and baseline != "skipped":
        return f"{BASELINES[baseline]} for a word of that length and frequency"
    return f"{BASELINES[baseline]}{text}, at every word"
