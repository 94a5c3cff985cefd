"""The command line's grammar. Destinations are named as in the Python interface."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence

from dyslexcore.cli import dataset_arguments, run_arguments
from dyslexcore.version import __version__

GRAMMAR: dict[str, tuple[str, Callable]] = {**dataset_arguments.GRAMMAR, **run_arguments.GRAMMAR}


def parse(arguments: Sequence[str]) -> Namespace:
    """Only the named command gets its arguments, since their choices may load libraries."""
    parser = ArgumentParser(
        prog="dyslexcore", description="Classify dyslexia from eye movements in reading."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, add_arguments) in GRAMMAR.items():
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if arguments and arguments[0] == name:
            add_arguments(own)
            # Only a command's own parser lets file names follow its options.
            return own.parse_intermixed_args(arguments[1:], Namespace(command=name))
    return parser.parse_args(arguments)
