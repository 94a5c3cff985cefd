"""A process for native code that must not meet torch."""

import os
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import loky

from dyslexcore.errors import InputError
from dyslexcore.execution.workers import WORKER_ENVIRONMENT, end_with_parent

T = TypeVar("T")


def run_apart(function: Callable[..., T], *arguments: object) -> T:
    """Two OpenMP libraries in one process can crash it, or change each other's thread count."""
    executor = _executor()
    try:
        return executor.submit(function, *arguments).result()
    except (loky.BrokenProcessPool, KeyboardInterrupt) as error:
        _executor.cache_clear()
        executor.shutdown(kill_workers=True)
        if isinstance(error, KeyboardInterrupt):
            raise
        text = "The process that fits the model died, perhaps for lack of memory."
        raise InputError(text, kind="worker_died") from error


@cache
def _executor() -> Any:
    """Not the shared workers, in which torch may be loaded."""
    return loky.ProcessPoolExecutor(
        1, timeout=60, initializer=end_with_parent, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
    )
