"""Arguments that several commands take."""

from argparse import ArgumentParser
from pathlib import Path


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def add_repeated(parser: ArgumentParser, flag: str, metavar: str, meaning: str) -> None:
    parser.add_argument(
        flag, metavar=metavar, action="append", default=[], help=f"{meaning}; may be repeated"
    )


def add_out(parser: ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT.csv", type=Path)


def add_replace(parser: ArgumentParser, kind: str) -> None:
    parser.add_argument("--replace", action="store_true", help=f"discard a {kind} of that name")
