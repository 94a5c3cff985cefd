"""The corpus `demo-en`: simulated children of mixed grades reading English."""

import numpy as np
import pandas as pd
from wordfreq import word_frequency

from dyslexcore.corpora.simulation import Child, Script, as_dataset, lay_out, record
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.resources import DATA

SOURCE = "Simulated readers. The sentences are model-written."
ENGLISH = Script("en", character_px=16, space=1, density=0.36)
# Controls and children with dyslexia in each grade. The latter are older, which hides them.
GRADES = {2: (14, 4), 3: (12, 7), 4: (10, 9), 5: (8, 12)}


def simulate_english_demo(*, seed: int = 0) -> Dataset:
    rng, words = np.random.default_rng(seed), _words()
    frequency = words["word"].map(lambda word: word_frequency(word, "en", minimum=1e-7))
    text = lay_out(words, frequency, ENGLISH, rng)
    subjects = _subjects(rng)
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
    return as_dataset(record(children, text, ENGLISH, rng), text, subjects, ENGLISH, SOURCE)


def _subjects(rng: np.random.Generator) -> pd.DataFrame:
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


def _words() -> pd.DataFrame:
    lines = (DATA / "demo_sentences_en.txt").read_text(encoding="utf-8").splitlines()
    return pd.DataFrame(
        [
            (f"e{number:02}", position, word)
            for number, line in enumerate(lines, 1)
            for position, word in enumerate(line.split(), 1)
        ],
        columns=["sentence", "position", "word"],
    )
