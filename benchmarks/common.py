"""What the benchmarks share."""

import importlib
import os
import platform
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil


@dataclass
class Usage:
    seconds: float = 0
    peak_gb: float = 0


def import_all(names: list[str]) -> None:
    """Load modules before the clock starts."""
    for name in names:
        importlib.import_module(name)


@contextmanager
def scratch_workspace(kept: str | None = None) -> Iterator[None]:
    print(f"{platform.machine()}, {psutil.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["DYSLEXCORE_HOME"] = kept or folder
        yield


@contextmanager
def measured() -> Iterator[Usage]:
    """Wall time, and the peak resident memory of this process and its workers together."""
    usage, finished, me = Usage(), threading.Event(), psutil.Process()

    def sample() -> None:
        with suppress(psutil.Error):
            total = sum(p.memory_info().rss for p in (me, *me.children(recursive=True)))
            usage.peak_gb = max(usage.peak_gb, total / 1e9)

    def watch() -> None:
        while not finished.wait(0.2):
            sample()

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    yield usage
    usage.seconds = time.perf_counter() - started
    finished.set()
    sample()  # the work may have ended before the first one
