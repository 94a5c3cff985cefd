"""Simulated children read sentences, fixation by fixation. The demos share this.

Its numbers are invented: it shows how the tool works, and says nothing about how well dyslexia
can be detected.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.measures import reading_measures
from dyslexcore.dataset.schema import MEASURES, TRIAL_KEY
from dyslexcore.dataset.word_table import assemble, in_text_order

LINE_PX, LINE_HEIGHT_PX, LEFT_PX = 384, 40, 80
PLANTED_SHARE = 0.15
PLANTED_DIFFICULTY = 1.0


@dataclass(frozen=True)
class Script:
    language: str
    character_px: int
    space: int = 0  # characters between words
    density: float = 1.0  # how much there is to read in a character; a Chinese one has 1


@dataclass(frozen=True)
class Child:
    name: str
    severity: float  # about 0 for a typical control and 1 for typical dyslexia
    pace: float  # slowness that has nothing to do with dyslexia
    looks_back: float
    sentences: int  # how many they read
    inexperience: float = 0.0  # the effort of being younger than the others


def lay_out(
    words: pd.DataFrame, frequency: pd.Series, script: Script, rng: np.random.Generator
) -> pd.DataFrame:
    """Place the words on the screen, and plant the hard ones."""
    length, rarity = words["word"].str.len(), -np.log10(frequency)
    room = length + script.space
    text = words.assign(
        trial=words["sentence"],
        length=length,
        rarity=(rarity - rarity.mean()) / rarity.std(),
        x=LEFT_PX + (room.groupby(words["sentence"]).cumsum() - room) * script.character_px,
    )
    # One word from each run of alike words, so that planted and other words match.
    alike = text.assign(third=text["position"] // 4).sort_values(["length", "third", "rarity"])
    runs = np.array_split(alike.index.to_numpy(), round(len(text) * PLANTED_SHARE))
    planted = text.index.isin([rng.choice(run) for run in runs])
    return text.assign(planted=np.where(planted, "yes", "no"))


def record(
    children: Sequence[Child], text: pd.DataFrame, script: Script, rng: np.random.Generator
) -> pd.DataFrame:
    """Return everyone's fixations on a text from `lay_out`."""
    sentences = [list(words.itertuples()) for _, words in text.groupby("sentence", sort=False)]
    rows = [
        (child.name, index, *fixation)
        for child in children
        for number in rng.choice(len(sentences), child.sentences, replace=False)
        for index, fixation in enumerate(_read_sentence(child, sentences[number], script, rng))
    ]
    columns = ["subject", "index", "sentence", "position", "landing", "x", "duration"]
    return _add_saccades(pd.DataFrame(rows, columns=columns), rng)


def as_dataset(
    fixations: pd.DataFrame, text: pd.DataFrame, subjects: pd.DataFrame, script: Script, source: str
) -> Dataset:
    shown = fixations[TRIAL_KEY].drop_duplicates().merge(text, on="trial")
    shown = shown.drop(columns=["x", "length", "rarity"])
    boxes = text[["trial", "sentence", "position", "x"]].assign(
        y=LINE_PX - LINE_HEIGHT_PX / 2,
        width=text["length"] * script.character_px,
        height=LINE_HEIGHT_PX,
    )
    return assemble(
        reading_measures(in_text_order(shown), fixations),
        subjects,
        units={name: "px" for name, measure in MEASURES.items() if not measure.unit},
        fixations=fixations,
        boxes=boxes,
        language=script.language,
        simulated=True,
        source=source,
    )


def _read_sentence(
    child: Child, words: list, script: Script, rng: np.random.Generator
) -> Iterator[tuple]:
    """Yield one child's fixations, as sentence, position, landing, x and duration."""

    def fixate(word: Any, place: float, effort: float) -> tuple:
        characters = min(max(place, 0.02), 0.98) * word.length
        duration = 235 * np.exp(child.pace + 0.26 * effort + rng.normal(0, 0.27))
        x = round(word.x + characters * script.character_px, 1)
        return word.sentence, word.position, int(characters), x, round(max(duration, 60))

    mood = rng.normal(0, 0.15)
    for at, word in enumerate(words):
        effort = 0.42 * child.severity + 0.18 * word.rarity + mood + child.inexperience
        if word.planted == "yes":
            effort += PLANTED_DIFFICULTY * max(child.severity, 0)
        size = word.length * script.density
        if at > 0 and rng.random() < expit(0.6 - 1.5 * size - 1.6 * effort):
            continue
        yield fixate(word, rng.normal(0.45 - 0.08 * effort, 0.22), effort)
        for earlier in range(4):
            if rng.random() > expit(-2.9 + 0.8 * size + 1.7 * effort - 0.9 * earlier):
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
