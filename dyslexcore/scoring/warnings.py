"""Reasons to doubt a trained model's scores of new subjects."""

from collections.abc import Iterator

import pandas as pd

from dyslexcore.dataset.dataset import Dataset, id_digest
from dyslexcore.dataset.facts import outside_range
from dyslexcore.dataset.languages import base_code
from dyslexcore.messages import Note
from dyslexcore.models.lookup import info_of
from dyslexcore.scoring.model import Model
from dyslexcore.stimulus.sources import base_language

FACT_COLUMN = "fact_"
FEWEST_SENTENCES = 5
UNUSUAL_RATIO = 3  # between a measure's typical size here and in training
DIFFERS = "{what} is {here}, but was {then} in training."


def dataset_warnings(model: Model, dataset: Dataset) -> list[Note]:
    def differs(kind: str, what: str, here: str, then: str) -> Note:
        return Note(DIFFERS, kind=kind, what=what, here=here, then=then)

    training, warnings = model.training, []
    if (language := base_language(dataset)) != base_code(training["language"]):
        here, then = (code or "not given" for code in (language, training["language"]))
        warnings.append(differs("other_language", "The language", here, then))
    if dataset.strict_first_pass != training.get("strict_first_pass", False):
        here, then = ("strict", "not") if dataset.strict_first_pass else ("not strict", "strict")
        warnings.append(differs("other_first_pass", "The first pass", here, then))
    if dataset.textless != training.get("textless", False):
        here, then = ("a fixation", "a word") if dataset.textless else ("a word", "a fixation")
        warnings.append(differs("other_rows", "What is measured", here, then))
    reads_traits = "traits" in info_of(model.settings).reads
    if reads_traits and training["has_words"] and "word" not in dataset.words:
        text = "The words are unknown, but their lengths were used in training."
        warnings.append(Note(text, kind="words_unknown"))
    for name, unit in training["units"].items():
        size, trained = dataset.words[name].abs().mean(), training["sizes"][name]
        if unit and dataset.units[name] not in ("", unit):
            warnings.append(differs("other_unit", name, f"in {dataset.units[name]}", f"in {unit}"))
        elif not trained / UNUSUAL_RATIO <= size <= trained * UNUSUAL_RATIO:
            warnings.append(differs("other_size", name, f"typically {size:.3g}", f"{trained:.3g}"))
    if model.settings.simulated:
        text = "The model was trained on simulated data, and says nothing about real readers."
        warnings.append(Note(text, kind="simulated_model"))
    return warnings


def subject_warnings(model: Model, subject: str, row: pd.Series) -> Iterator[Note]:
    """`row` is the subject's among the scores."""
    if row["in_training"]:
        text = "These recordings were in the training data, so the score is too good."
        yield Note(text, kind="recordings_seen")
    elif id_digest(subject) in model.training["ids"]:
        text = "A training subject had this id. If it is the same person, the score is too good."
        yield Note(text, kind="id_seen")
    for name, known in model.training.get("facts", {}).items():
        if warning := outside_range(name, row[FACT_COLUMN + name], known):
            yield warning
    fewest = model.training["fewest_sentences"]
    if row["sentences"] < max(min(FEWEST_SENTENCES, fewest), fewest / 2):
        yield Note(
            "Too few sentences: {count}, where training subjects had {fewest} or more.",
            kind="few_sentences",
            count=int(row["sentences"]),
            fewest=fewest,
        )
