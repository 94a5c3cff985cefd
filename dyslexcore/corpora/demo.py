"""A seeded simulation of children reading Mandarin, fixation by fixation.

It has the shape of the paper's private recordings. Its numbers are invented: it shows how the
tool works, and says nothing about how well dyslexia can be detected.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from wordfreq import get_frequency_dict

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.measures import reading_measures
from dyslexcore.data.schema import MEASURES, TRIAL_KEY
from dyslexcore.data.word_table import assemble, in_text_order
from dyslexcore.resources import DATA

SOURCE = "Simulated readers. The sentences and their glosses are model-written."
CHARACTER_PX = 40
LEFT_PX, LINE_PX = 80, 384
PLANTED_SHARE = 0.15
PLANTED_DIFFICULTY = 1.0
FEWEST_SENTENCES, MOST_SENTENCES = 24, 59


@dataclass(frozen=True)
class _Child:
    severity: float  # about 0 for a typical control and 1 for typical dyslexia
    pace: float  # slowness that has nothing to do with dyslexia
    looks_back: float


def simulate_demo(*, seed: int = 0, dyslexic: int = 33, controls: int = 29) -> Dataset:
    rng = np.random.default_rng(seed)
    text = _read_text(rng)
    sentences = [list(words.itertuples()) for _, words in text.groupby("sentence", sort=False)]
    labels = rng.permutation([1] * dyslexic + [0] * controls)
    names = [f"sim{number:02}" for number in range(1, len(labels) + 1)]
    spread = np.linspace(0, 1, len(labels)) ** 0.45
    usable = rng.permutation(FEWEST_SENTENCES + spread * (MOST_SENTENCES - FEWEST_SENTENCES))

    rows = []
    for name, label, count in zip(names, labels, usable.round().astype(int), strict=True):
        child = _Child(rng.normal(label, 0.42), rng.normal(0, 0.06), rng.normal(0, 0.25))
        for number in rng.choice(len(sentences), count, replace=False):
            for index, fixation in enumerate(_read_sentence(child, sentences[number], rng)):
                rows.append((name, index, *fixation))
    columns = ["subject", "index", "sentence", "position", "landing", "x", "duration"]
    fixations = _add_saccades(pd.DataFrame(rows, columns=columns), rng)

    shown = fixations[TRIAL_KEY].drop_duplicates().merge(text, on="trial")
    shown = shown.drop(columns=["x", "length", "rarity"])
    boxes = text[["trial", "sentence", "position", "x"]].assign(
        y=LINE_PX - CHARACTER_PX / 2, width=text["length"] * CHARACTER_PX, height=CHARACTER_PX
    )
    return assemble(
        reading_measures(in_text_order(shown), fixations),
        pd.DataFrame({"subject": names, "label": labels}).assign(
            age=rng.normal(10.7, 0.4, len(names)).round(1)
        ),
        units={name: "px" for name, measure in MEASURES.items() if not measure.unit},
        fixations=fixations,
        boxes=boxes,
        language="zh",
        simulated=True,
        source=SOURCE,
    )


def _read_text(rng: np.random.Generator) -> pd.DataFrame:
    lines = (DATA / "demo_sentences.txt").read_text(encoding="utf-8").splitlines()
    text = pd.DataFrame(
        [
            (f"s{number:02}", position, *entry.strip().split("="))
            for number, line in enumerate(lines, 1)
            for position, entry in enumerate(line.split("|"), 1)
        ],
        columns=["sentence", "position", "word", "gloss"],
    )
    length = text["word"].str.len()
    rarity = -np.log10(text["word"].map(get_frequency_dict("zh")).fillna(1e-7))
    text = text.assign(
        trial=text["sentence"],
        length=length,
        rarity=(rarity - rarity.mean()) / rarity.std(),
        x=LEFT_PX + (length.groupby(text["sentence"]).cumsum() - length) * CHARACTER_PX,
    )
    # One word from each run of alike words, so that planted and other words match.
    alike = text.assign(third=text["position"] // 4).sort_values(["length", "third", "rarity"])
    runs = np.array_split(alike.index.to_numpy(), round(len(text) * PLANTED_SHARE))
    planted = text.index.isin([rng.choice(run) for run in runs])
    return text.assign(planted=np.where(planted, "yes", "no"))


def _read_sentence(child: _Child, words: list, rng: np.random.Generator) -> Iterator[tuple]:
    def fixate(word: tuple, place: float, effort: float) -> tuple:
        sentence, position, length, left = (
            getattr(word, name) for name in ("sentence", "position", "length", "x")
        )
        characters = min(max(place, 0.02), 0.98) * length
        duration = 235 * np.exp(child.pace + 0.26 * effort + rng.normal(0, 0.27))
        x = round(left + characters * CHARACTER_PX, 1)
        return sentence, position, int(characters), x, round(max(duration, 60))

    mood = rng.normal(0, 0.15)
    for at, word in enumerate(words):
        extra = PLANTED_DIFFICULTY * max(child.severity, 0) * (word.planted == "yes")
        effort = 0.42 * child.severity + 0.18 * word.rarity + extra + mood
        if at > 0 and rng.random() < expit(0.6 - 1.5 * word.length - 1.6 * effort):
            continue
        yield fixate(word, rng.normal(0.45 - 0.08 * effort, 0.22), effort)
        for earlier in range(4):
            if rng.random() > expit(-2.9 + 0.8 * word.length + 1.7 * effort - 0.9 * earlier):
                break
            yield fixate(word, rng.normal(0.72, 0.2), effort - 0.4)
        if at > 0 and rng.random() < expit(-2.4 + child.looks_back + 0.7 * effort):
            back = min(rng.geometric(0.7), at)
            yield fixate(words[at - back], rng.normal(0.5, 0.25), 0.42 * child.severity - 0.3)
            if rng.random() < 0.6:
                yield fixate(word, rng.normal(0.55, 0.25), effort - 0.4)


def _add_saccades(fixations: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Add vertical jitter, and saccades that last longer the further they go."""
    distance = fixations.groupby(["subject", "sentence"])["x"].diff(-1).abs()
    return fixations.assign(
        trial=fixations["sentence"],
        reading=1,
        y=rng.normal(LINE_PX, 6, len(fixations)).round(1),
        saccade_duration=(18 + 0.09 * distance + rng.gamma(2, 2, len(fixations))).round(),
    )
