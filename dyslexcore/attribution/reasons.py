"""Why a word has its colour, in plain terms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dyslexcore.attribution.words import measure_parts, with_gaze
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import MEASURES

PARTS = {"skipped": "that it was not skipped"} | {name: m.meaning for name, m in MEASURES.items()}


def with_reasons(words: pd.DataFrame, dataset: Dataset, adjust: Sequence[str]) -> pd.DataFrame:
    """Add the gaze on each word, and `why`. `adjust` names the facts that its peers share."""
    words = with_gaze(words, dataset)
    facts = dataset.subjects.set_index("subject").loc[words["subject"].unique(), list(adjust)]
    peers = {subject: _peers_of(own.dropna().index) for subject, own in facts.iterrows()}
    rows = zip(words.to_dict("records"), _strongest_parts(words), strict=True)
    return words.assign(why=[_why(word, peers[word["subject"]], part) for word, part in rows])


def _peers_of(facts: pd.Index) -> str:
    shared = " and ".join(facts).replace("_", " ")
    return f"controls of the same {shared}" if shared else "controls"


def _strongest_parts(words: pd.DataFrame) -> list[str | None]:
    """The measure that pushes furthest in the word's own direction."""
    parts = measure_parts(words)
    pushes = parts.to_numpy() * np.sign(words[["attribution"]].to_numpy())
    return [parts.columns[own.argmax()] if own.max() > 0 else None for own in pushes]


def _why(word: dict, peers: str, part: str | None) -> str:
    time, count = word.get("time", np.nan), word.get("fixations", np.nan)
    own = "skipped" if word["skipped"] else "read"
    if not word["skipped"] and pd.notna(time):
        own += f" for {time:,.0f} ms"
        if pd.notna(count):
            own += f" in {count:.0f} fixation{'s' * (count != 1)}"
    said = [own]
    if "peer_time" in word:
        if pd.isna(usual := word["peer_time"]):
            said.append("no time is known for controls on this word")
        else:
            said.append(f"{peers} take {usual:,.0f} ms" if usual else "most controls skip it")
    if part and not word["skipped"]:
        said.append(f"what counted most: {PARTS.get(part) or f'‘{part}’'}")
    return "; ".join(said)
