"""An import's account and examples, as text."""

import textwrap
from collections.abc import Iterator
from unicodedata import east_asian_width

from dyslexcore.dataset.history import Account
from dyslexcore.importing.examples import Example

WIDTH = 100


def account_lines(account: Account) -> Iterator[str]:
    for use in account.row_uses:
        time = f" with {use.ms:,.0f} ms" if use.ms else ""
        why = f", since {use.reason} (such as {use.example})" if use.reason else ""
        start = f"Rows of {use.contents}:" if use.fate == "read" else " "
        yield f"{start} {use.rows:,} {use.fate}{time}{why}"
    for (files, contents), uses in account.columns.groupby(["files", "contents"], sort=False):
        yield f"Columns of {files} ({contents}):"
        used = uses[uses["fate"] == "used"]
        yield _wrapped("used", [f"{use.column} as {use.detail}" for use in used.itertuples()], "; ")
        for (fate, detail), same in uses[uses["fate"] != "used"].groupby(["fate", "detail"]):
            yield _wrapped(f"{fate} ({detail})", list(same["column"]), ", ")
    if any(use.fate == "ignored" for use in account.column_uses):
        yield "Keep an ignored column with --keep COLUMN."


def example_lines(example: Example) -> Iterator[str]:
    yield f"{example.title}:"
    lines = [["", *example.words], *([name, *row] for name, row in example.times.iterrows())]
    widths = [max(map(_width, column)) + 2 for column in zip(*lines, strict=True)]
    fitting = max(2, sum(sum(widths[: at + 1]) <= WIDTH for at in range(len(widths))))
    for line in lines:
        cells = zip(line[:fitting], widths, strict=False)
        yield "  " + "".join(cell + " " * (width - _width(cell)) for cell, width in cells).rstrip()


def _wrapped(start: str, names: list[str], separator: str) -> str:
    text = f"{start}: {separator.join(names)}"
    return textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="    ")


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
