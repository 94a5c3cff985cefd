"""Coarse part of speech, dependency relation and distance to the head, from spaCy."""

import json
from collections.abc import Sequence

import numpy as np

from dyslexcore.errors import InputError
from dyslexcore.messages import Note, Option
from dyslexcore.stimulus.text import split_punctuation

REMEDY = Note(
    "{spacy_model_option} takes another name or a folder; {without_option} leaves these features "
    "out.",
    spacy_model_option=Option("spacy_model"),
    without_option=Option("without", "syntax"),
)


class Parser:
    def __init__(self, name: str) -> None:
        import spacy

        try:
            self.pipeline = spacy.load(name, exclude=["ner", "lemmatizer"])
        except (OSError, ImportError) as error:
            raise InputError(
                "The spaCy pipeline {name} is not installed. If spaCy offers one for this "
                "language, get it with 'python -m spacy download {name}'. {remedy}",
                name=name,
                remedy=REMEDY,
            ) from error
        self.name = name

    def __call__(self, sentences: Sequence[list[str]]) -> list[np.ndarray]:
        """Return each sentence's rows as JSON bytes, since the cache holds arrays; see `unpack`."""
        return [np.frombuffer(json.dumps(self.parse(s)).encode(), "uint8") for s in sentences]

    def parse(self, words: list[str]) -> list[tuple[str, str, int]]:
        """Return each word's part of speech, relation and distance to its head, in words.

        The dataset's words stay whole; only punctuation around them is set apart.
        """
        from spacy.tokens import Doc

        pieces = [
            (piece, at, part == 1)
            for at, word in enumerate(words)
            for part, piece in enumerate(split_punctuation(word))
            if piece
        ]
        tokens, owners, is_word = zip(*pieces, strict=True)
        starts: list[bool | int | None] = [at == 0 for at in range(len(tokens))]
        parsed = self.pipeline(Doc(self.pipeline.vocab, list(tokens), sent_starts=starts))
        if not (parsed.has_annotation("POS") and parsed.has_annotation("DEP")):
            raise InputError(
                "The spaCy pipeline {name} does not tag and parse. {remedy}",
                name=self.name,
                remedy=REMEDY,
            )
        return [
            (token.pos_, token.dep_, abs(owners[token.head.i] - owners[token.i]))
            for token in parsed
            if is_word[token.i]
        ]


def unpack(sentences: Sequence[np.ndarray]) -> list[list]:
    return [row for packed in sentences for row in json.loads(packed.tobytes())]
