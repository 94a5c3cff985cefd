"""The benchmark of scaling keeps up with the command line."""

import pytest

from benchmarks.common import Usage
from benchmarks.scaling import LEFT_OUT, command_lines, over_limits
from dyslexcore.cli.arguments import GRAMMAR, parse


def test_every_command_is_timed_or_left_out_with_a_reason():
    timed = {parse(line.split()).command for line in command_lines(GRAMMAR)}
    assert timed == set(GRAMMAR) - set(LEFT_OUT)
    with pytest.raises(SystemExit, match="brand-new"):
        command_lines([*GRAMMAR, "brand-new"])


def test_either_limit_marks_a_command():
    base, fine = Usage(1, 1), Usage(12, 6)
    assert not over_limits(base, fine, fine)
    assert over_limits(base, fine, Usage(12.1, 1)) and over_limits(base, Usage(2, 6.1), fine)
