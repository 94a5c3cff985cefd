"""Runs without worker processes, whose start takes longer than a small study's training."""

from contextlib import nullcontext

import pytest

from dyslexcore.evaluation import runner
from dyslexcore.execution.work import work_here


@pytest.fixture(scope="module", autouse=True)
def in_process():
    """Applies to each test module that imports it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            runner, "open_workers", lambda inputs, jobs: nullcontext(work_here(inputs).workers)
        )
        yield
