"""The corpus `demo`: simulated children reading Mandarin, shaped like the paper's private data."""

import numpy as np
import pandas as pd
from wordfreq import get_frequency_dict

from dyslexcore.corpora.simulation import Child, Script, as_dataset, lay_out, record
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.resources import DATA

SOURCE = "Simulated readers. The sentences and their glosses are model-written."
MANDARIN = Script("zh", character_px=40)
FEWEST_SENTENCES, MOST_SENTENCES = 24, 59


def simulate_demo(*, seed: int = 0, dyslexic: int = 33, controls: int = 29) -> Dataset:
    """Simulate the children's reading. The same seed gives the same dataset."""
    rng, words = np.random.default_rng(seed), _words()
    frequency = words["word"].map(get_frequency_dict("zh")).fillna(1e-7)
    text = lay_out(words, frequency, MANDARIN, rng)
    labels = rng.permutation([1] * dyslexic + [0] * controls)
    names = [f"sim{number:02}" for number in range(1, len(labels) + 1)]
    children = [
        Child(
            name,
            severity=rng.normal(label, 0.42),
            pace=rng.normal(0, 0.06),
            looks_back=rng.normal(0, 0.25),
            sentences=count,
        )
        for name, label, count in zip(names, labels, _sentence_counts(len(names), rng), strict=True)
    ]
    ages = rng.normal(10.7, 0.4, len(names)).round(1)
    subjects = pd.DataFrame({"subject": names, "label": labels, "age": ages})
    return as_dataset(record(children, text, MANDARIN, rng), text, subjects, MANDARIN, SOURCE)


def _sentence_counts(children: int, rng: np.random.Generator) -> np.ndarray:
    """Return how many sentences each child reads. Most read nearer the most than the fewest."""
    shares = np.linspace(0, 1, children) ** 0.45
    counts = FEWEST_SENTENCES + shares * (MOST_SENTENCES - FEWEST_SENTENCES)
    return rng.permutation(counts.round().astype(int))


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
