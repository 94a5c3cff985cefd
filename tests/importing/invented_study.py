"""A small random study, with its reading measures worked out a word at a time."""

import random
from dataclasses import dataclass
from itertools import pairwise, takewhile

import pandas as pd

LETTER_WIDTH = 10
PLAIN = "river foxes sleep under tall trees while boats drift past seven quiet farms".split()
AWKWARD = ['"Nej,"', '"open', 'shut"', "„Größe“", "ёжик", "don't", "well;", "NA", "null", "1984"]


@dataclass(frozen=True)
class Study:
    """`texts` has each word once, and `words` once a subject, in the order in which it was shown.

    `number` counts words through a text and `position` through a sentence, both from 1.
    """

    subjects: pd.DataFrame
    texts: pd.DataFrame
    fixations: pd.DataFrame
    words: pd.DataFrame


def invent(seed: int) -> Study:
    chance = random.Random(seed)
    texts = {text: _text(chance, text) for text in (1, 2, 3)}
    labels = dict(zip(("ab", "cd", "ef", "gh"), chance.sample([0, 0, 1, 1], 4), strict=True))
    fixations, words = [], []
    for at, (subject, label) in enumerate(labels.items()):
        clock = chance.randint(1000, 9000)
        for order, text in enumerate(chance.sample(list(texts), len(texts)), 1):
            shown = {"subject": subject, "label": label, "order": order}
            # Some formats know a word only through somebody's fixation on it.
            unskipped = {word["number"] for word in texts[text][at :: len(labels)]}
            path = _scanpath(chance, texts[text], unskipped, clock)
            clock = path[-1]["end"] + 2000
            fixations += [shown | fixation for fixation in path]
            words += [shown | word | _measures(word["number"], path) for word in texts[text]]
    return Study(
        pd.DataFrame({"subject": list(labels), "label": list(labels.values())}),
        pd.DataFrame([word for text in texts.values() for word in text]),
        pd.DataFrame(fixations),
        pd.DataFrame(words),
    )


def _text(chance: random.Random, text: int) -> list[dict]:
    words: list[dict] = []
    awkward = iter(chance.sample(AWKWARD, len(AWKWARD)))
    for sentence in (1, 2, 3):
        first, *middle, last = chance.sample(PLAIN, chance.randint(3, 5))
        middle += [next(awkward) for _ in range(3)]
        spelled = [first.title(), *chance.sample(middle, len(middle)), last + chance.choice(".?!")]
        right = 100
        for position, word in enumerate(spelled, 1):
            left, right = right, right + LETTER_WIDTH * len(word)
            words.append(
                {"text": text, "sentence": sentence, "position": position, "word": word}
                | {"number": len(words) + 1, "left": left, "right": right}
                | {"top": 60 * sentence, "bottom": 60 * sentence + 40}
            )
    return words


def _scanpath(chance: random.Random, words: list[dict], unskipped: set, clock: int) -> list[dict]:
    numbers = []
    for number in range(1, len(words) + 1):
        if number in unskipped or chance.random() < 0.65:
            numbers += [number] * chance.choice([1, 1, 1, 2, 3])
            if number > 1 and chance.random() < 0.25:
                numbers += [chance.randint(max(1, number - 4), number - 1)]
                numbers += [number] * chance.randint(0, 1)
    path = []
    for index, number in enumerate(numbers, 1):
        word = words[number - 1]
        duration, saccade = chance.randint(80, 450), chance.randint(15, 60)
        landing = chance.randrange(len(word["word"]))
        path.append(
            word
            | {"index": index, "start": clock, "end": clock + duration, "duration": duration}
            | {"saccade": saccade, "landing": landing, "y": word["top"] + 20}
            | {"x": word["left"] + LETTER_WIDTH * landing + LETTER_WIDTH // 2}
        )
        clock += duration + saccade
    return path


def _measures(number: int, path: list[dict]) -> dict:
    numbers = [fixation["number"] for fixation in path]
    if number not in numbers:
        return {}
    entry = numbers.index(number)
    own = [fixation for fixation in path if fixation["number"] == number]
    first_pass = list(takewhile(lambda fixation: fixation["number"] == number, path[entry:]))
    until_passed = takewhile(lambda fixation: fixation["number"] <= number, path[entry:])
    moves = list(pairwise([0, *numbers]))
    regressions_in = sum(start > end == number for start, end in moves)
    after = numbers[entry + len(first_pass) :][:1]
    return {
        "total_duration": sum(fixation["duration"] for fixation in own),
        "gaze_duration": sum(fixation["duration"] for fixation in first_pass),
        "first_fixation_duration": own[0]["duration"],
        "go_past_duration": sum(fixation["duration"] for fixation in until_passed),
        "fixation_count": len(own),
        "first_pass_fixations": len(first_pass),
        "visits": sum(start != end == number for start, end in moves),
        "regressions_in": regressions_in,
        "regressions_out": sum(number == start > end for start, end in moves),
        "regression_in_flag": int(regressions_in > 0),
        "regression_out_flag": int(any(later < number for later in after)),
        "first_landing": own[0]["landing"],
        "last_landing": first_pass[-1]["landing"],
        "fixation_x": own[0]["x"],
        "first_pass_read": int(max(numbers[: entry + 1]) == number),
    }
