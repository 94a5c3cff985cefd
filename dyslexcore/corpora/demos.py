"""The simulated corpora: `demo` in Mandarin, shaped like the paper's data, and `demo-en`."""

import numpy as np
import pandas as pd
from wordfreq import get_frequency_dict, word_frequency

from dyslexcore.corpora.simulation import Child, Script, as_dataset, lay_out, record
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.resources import DATA

MANDARIN_SOURCE = "Simulated readers. The sentences and their glosses are model-written."
MANDARIN = Script("zh", character_px=40)
FEWEST_SENTENCES, MOST_SENTENCES = 24, 59
ENGLISH_SOURCE = "Simulated readers. The sentences are model-written."
ENGLISH = Script("en", character_px=16, space=1, density=0.36)
# Controls and children with dyslexia in each grade. The latter are older, which hides them.
GRADES = {2: (14, 4), 3: (12, 7), 4: (10, 9), 5: (8, 12)}


def simulate_demo(*, seed: int = 0, dyslexic: int = 33, controls: int = 29) -> Dataset:
    """Simulate children reading Mandarin. The same seed gives the same dataset."""
    rng, words = np.random.default_rng(seed), _mandarin_words()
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
    ages = rng.normal(10.7, 0.4, len(names)).clip(10, 11.5).round(1)
    subjects = pd.DataFrame({"subject": names, "label": labels, "age": ages})
    return as_dataset(
        record(children, text, MANDARIN, rng), text, subjects, MANDARIN, MANDARIN_SOURCE
    )


def _sentence_counts(children: int, rng: np.random.Generator) -> np.ndarray:
    """Return how many sentences each child reads. Most read nearer the most than the fewest."""
    shares = np.linspace(0, 1, children) ** 0.45
    counts = FEWEST_SENTENCES + shares * (MOST_SENTENCES - FEWEST_SENTENCES)
    return rng.permutation(counts.round().astype(int))


def _mandarin_words() -> pd.DataFrame:
    lines = (DATA / "demo_sentences.txt").read_text(encoding="utf-8").splitlines()
    return pd.DataFrame(
        [
            (f"s{number:02}", position, *entry.strip().split("="))
            for number, line in enumerate(lines, 1)
            for position, entry in enumerate(line.split("|"), 1)
        ],
        columns=["sentence", "position", "word", "gloss"],
    )


def simulate_english_demo(*, seed: int = 0) -> Dataset:
    """Simulate children of mixed grades reading English."""
    rng, words = np.random.default_rng(seed), _english_words()
    frequency = words["word"].map(lambda word: word_frequency(word, "en", minimum=1e-7))
    text = lay_out(words, frequency, ENGLISH, rng)
    subjects = _english_subjects(rng)
    youth = np.log(3.5 / subjects["grade"])  # a year matters more early on
    children = [
        Child(
            name,
            severity=rng.normal(label, 0.38),
            pace=rng.normal(0.16 * young, 0.06),
            looks_back=rng.normal(0, 0.25),
            sentences=words["sentence"].nunique(),
            inexperience=0.8 * young,
        )
        for name, label, young in zip(subjects["subject"], subjects["label"], youth, strict=True)
    ]
    return as_dataset(record(children, text, ENGLISH, rng), text, subjects, ENGLISH, ENGLISH_SOURCE)


def _english_subjects(rng: np.random.Generator) -> pd.DataFrame:
    places = [
        (label, float(grade))
        for grade, counts in GRADES.items()
        for label, count in enumerate(counts)
        for _ in range(count)
    ]
    subjects = pd.DataFrame([places[at] for at in rng.permutation(len(places))])
    subjects.columns = ["label", "grade"]
    subjects.insert(0, "subject", [f"sim-en{number:02}" for number in subjects.index + 1])
    return subjects.assign(age=(subjects["grade"] + rng.uniform(5, 6, len(subjects))).round(1))


def _english_words() -> pd.DataFrame:
    lines = (DATA / "demo_sentences_en.txt").read_text(encoding="utf-8").splitlines()
    return pd.DataFrame(
        [
            (f"e{number:02}", position, word)
            for number, line in enumerate(lines, 1)
            for position, word in enumerate(line.split(), 1)
        ],
        columns=["sentence", "position", "word"],
    )
