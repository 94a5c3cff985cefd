"""Run the tests on any system: `python -m tests [slow|models] [PYTEST OPTION ...]`."""

import os
import sys

import pytest

# One thread each, or the two test processes fight for the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1"}
SUITES = {
    # Its runs are so small that a second worker would only spend its time loading torch.
    "quick": (
        ["-m", "not slow and not models", "--numprocesses=2", "--dist=loadfile"],
        ONE_THREAD | {"LOKY_MAX_CPU_COUNT": "1"},
    ),
    "slow": (["-m", "slow", "--numprocesses=2", "--dist=worksteal"], ONE_THREAD),
    "models": (["-m", "models"], {}),
}

if __name__ == "__main__":
    given = sys.argv[1:]
    options, environment = SUITES[given.pop(0) if given and given[0] in SUITES else "quick"]
    os.environ.update(environment)
    sys.exit(pytest.main([*options, *given]))
