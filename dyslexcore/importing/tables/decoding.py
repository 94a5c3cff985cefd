"""A file's bytes as lines of text."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet

from dyslexcore.errors import InputError
from dyslexcore.importing.tables.files import File
from dyslexcore.messages import Note, Option, listing

LATIN_PAGES = ("cp1252", "cp1250", "cp1254", "cp1257")


def guess_encoding(content: bytes) -> str | None:
    # In UTF-7, a plus sign in plain ASCII starts a run of other characters.
    found = chardet.detect(content, max_bytes=len(content) + 1, exclude_encodings=["utf-7"])
    return found.get("encoding")


def guess_from_words(words: bytes) -> str | None:
    """In a few words, a lone accented letter is as likely to be taken for Cyrillic."""
    guess = guess_encoding(words)
    unusual = b"".join(word for word in words.split() if not word.isascii())
    is_latin = 2 * len(re.findall(rb"[A-Za-z]", unusual)) > len(unusual)
    if is_latin and not str(guess).lower().startswith("utf"):
        return chardet.detect(words, include_encodings=LATIN_PAGES).get("encoding")
    return guess


class Text:
    """`guess` is an encoding that was guessed from something better than the whole file."""

    def __init__(self, file: File, encoding: str | None = None, guess: str | None = None) -> None:
        self._file, self._named = file, file.encoding or encoding
        self._codec = self._named or guess or guess_encoding(file.content)
        if self._codec is None:
            raise InputError(
                "{file} is not a text table. Save it as CSV (UTF-8).",
                kind="not_text",
                file=file.name,
            )

    def __iter__(self) -> Iterator[str]:
        try:
            lines = io.TextIOWrapper(io.BytesIO(self._file.content), self._codec)
            yield lines.readline().removeprefix("\ufeff")
            yield from lines
        except (UnicodeError, LookupError) as error:
            raise InputError(
                "{file} cannot be read as {encoding}: {cause}. Name its encoding with "
                "{encoding_option}.",
                kind="wrong_encoding",
                file=self._file.name,
                encoding=self._codec,
                cause=str(error),
                encoding_option=Option("encoding"),
            ) from error

    def notes(self) -> list[Note]:
        """A guess at a code page, with words by which to judge it."""
        if self._named or str(self._codec).lower().startswith(("utf", "ascii")):
            return []
        unusual = islice((line for line in self if not line.isascii()), 50)
        samples = re.findall(r"\w*[^\x00-\x7f]\w*", "".join(line[:2000] for line in unusual))
        return [
            Note(
                "{file} is not Unicode and was read as {encoding}, which gives: {samples}. If "
                "that looks wrong, name the encoding with {encoding_option}.",
                kind="encoding_guessed",
                file=self._file.name,
                encoding=self._codec,
                samples=listing(list(dict.fromkeys(samples))[:5]),
                encoding_option=Option("encoding"),
            )
        ]
