"""The corpus `demo`: simulated children reading Mandarin, shaped like the paper's private data."""

import numpy as np
import pandas as pd
from wordfreq import get_frequency_dict

from dyslexcore.corpora.simulation import Child, Script, as_dataset, lay_out, record
from dyslexcore.data.dataset import Dataset
from dyslexcore.resources import DATA

SOURCE = "Simulated readers. The sentences and their glosses are model-written."
MANDARIN = Script("zh", character_px=40)
FEWEST_SENTENCES, MOST_SENTENCES = 24, 59


def simulate_demo(*, seed: int = 0, dyslexic: int = 33, controls: int = 29) -> Dataset:
    rng, words = np.random.default_rng(seed), _words()
    text = lay_out(words, words["word"].map(get_frequency_dict("zh")).fillna(1e-7), MANDARIN, rng)
    labels = rng.permutation([1] * dyslexic + [0] * controls)
    names = [f"sim{number:02}" for number in range(1, len(labels) + 1)]
    spread = np.linspace(0, 1, len(labels)) ** 0.45
    usable = rng.permutation(FEWEST_SENTENCES + spread * (MOST_SENTENCES - FEWEST_SENTENCES))
    # Not a list: in the released data, each child is drawn just before they read.
    children = (
        Child(name, rng.normal(label, 0.42), rng.normal(0, 0.06), rng.normal(0, 0.25), count)
        for name, label, count in zip(names, labels, usable.round().astype(int), strict=True)
    )
    fixations = record(children, text, MANDARIN, rng)
    ages = rng.normal(10.7, 0.4, len(names)).round(1)
    subjects = pd.DataFrame({"subject": names, "label": labels, "age": ages})
    return as_dataset(fixations, text, subjects, MANDARIN, SOURCE)


def _words() -> pd.DataFrame:
    lines = (DATA / "demo_sentences.txt").read_text(encoding="utf-8").splitlines()
    return pd.DataFrame(
        [
            (f"s{number:02}", position, *entry.strip().split("="))
            for number, line in enumerate(lines, 1)
            for position, entry in enumerate(line.split("|"), 1)
        ],
        columns=["sentence", "position", "word", "gloss"],
    )
