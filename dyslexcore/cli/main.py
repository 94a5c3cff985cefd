"""The command line's entry point."""

import sys
from collections.abc import Sequence
from io import TextIOWrapper

from dyslexcore.cli.arguments import parse
from dyslexcore.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
    # Only now, so that help and mistakes in the grammar come at once.
    from dyslexcore.api import register_method
    from dyslexcore.cli import dataset_commands, run_commands

    commands = dataset_commands.COMMANDS | run_commands.COMMANDS
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show Chinese
    try:
        if method := vars(options).pop("method", None):
            register_method(method)
        commands[vars(options).pop("command")](options)
    except (InputError, OSError) as error:
        print(f"dyslexcore: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("dyslexcore: stopped. The same command resumes a run.", file=sys.stderr)
        return 130
    return 0
