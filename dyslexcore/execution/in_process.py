"""Work that runs at once in this process and is not stored: when it is quick, or itself a unit."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from dyslexcore.execution.arrays import Arrays
from dyslexcore.execution.work import Work
from dyslexcore.execution.workers import Tick
from dyslexcore.progress import silently


def work_here(shared: object) -> Work:
    return Work(here := _Here(shared), here, silently, None)


@dataclass
class _Here:
    shared: object

    def submit(self, function: Callable, tick: Tick, arguments: tuple) -> Future:
        future: Future = Future()
        future.set_result(function(self.shared, tick, *arguments))
        return future

    def load(self, name: str) -> Arrays | None:
        return None

    def save(self, name: str, arrays: Arrays) -> None:
        """Nothing is kept."""
