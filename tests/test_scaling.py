"""The benchmark of scaling keeps up with the command line."""

import pytest
import typer

from benchmarks.common import Usage
from benchmarks.scaling import LEFT_OUT, command_lines, over_limits
from dyslexcore.cli.main import app


def test_every_command_is_timed_or_left_out_with_a_reason():
    commands = typer.main.get_group(app).commands
    lines = [line.split() for line in command_lines(commands)]
    timed = {commands[name].make_context(name, rest).info_name for name, *rest in lines}
    assert timed == set(commands) - set(LEFT_OUT)
    with pytest.raises(SystemExit, match="brand-new"):
        command_lines([*commands, "brand-new"])


def test_either_limit_marks_a_command():
    base, fine = Usage(1, 1), Usage(12, 6)
    assert not over_limits(base, fine, fine)
    assert over_limits(base, fine, Usage(12.1, 1)) and over_limits(base, Usage(2, 6.1), fine)
