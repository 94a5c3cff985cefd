"""The command line's entry point."""

import sys
from collections.abc import Sequence
from io import TextIOWrapper

from dyslexcore.api import register_method
from dyslexcore.commands import dataset_commands, run_commands
from dyslexcore.commands.arguments import parse
from dyslexcore.errors import InputError

COMMANDS = dataset_commands.COMMANDS | run_commands.COMMANDS


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show Chinese
    try:
        if method := vars(options).pop("method", None):
            register_method(method)
        COMMANDS[vars(options).pop("command")](options)
    except (InputError, OSError) as error:
        print(f"dyslexcore: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("dyslexcore: stopped. The same command resumes a run.", file=sys.stderr)
        return 130
    return 0
