"""What is known about a run's words without loading a language model."""

import pandas as pd

from dyslexcore.attribution.relations import PROPERTIES
from dyslexcore.dataset.schema import TEXT_KEY
from dyslexcore.evaluation.results import Run
from dyslexcore.stimulus.features import own_column
from dyslexcore.stimulus.frequency import frequencies, has_wordfreq
from dyslexcore.stimulus.sources import base_language
from dyslexcore.stimulus.text import text_table, word_length


def word_properties(run: Run) -> pd.DataFrame:
    """From the run's own features, else another run's on the same data, else the dataset."""
    dataset = run.dataset_as_read
    text = text_table(dataset)
    for folder in [run.storage, *run.storage.neighbours()]:
        other, own = folder.settings(), run.settings
        alike = (other.dataset_digest, other.unit) == (own.dataset_digest, own.unit)
        if alike and folder.has_table("text_features"):
            stored = folder.table("text_features")
            new = [name for name in PROPERTIES if name in stored and name not in text]
            text = text.merge(stored[TEXT_KEY + new], on=TEXT_KEY)
    for name in PROPERTIES[1:]:
        if name in dataset.words and name not in text:
            text[name] = own_column(dataset, text, name, name)
    if "word" in text:
        words, language = text["word"].dropna(), base_language(dataset)
        text["length"] = words.map(word_length)
        if "word_frequency" not in text and has_wordfreq(language):
            text["word_frequency"] = frequencies("word_frequency", f"wordfreq:{language}", words)
    return text.filter([*TEXT_KEY, *PROPERTIES])
