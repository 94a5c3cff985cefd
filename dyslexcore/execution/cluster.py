"""Workers on a Dask cluster. They share no disk with us: data goes out, arrays come back."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from dyslexcore.errors import InputError
from dyslexcore.execution.workers import Tick, Workers
from dyslexcore.messages import Option
from dyslexcore.version import __version__

CONNECT_SECONDS = 10


@dataclass
class _Cluster:
    executor: Executor
    shared: object

    def submit(self, function: Callable, tick: Tick, arguments: tuple) -> Future:
        return self.executor.submit(_Call(function, tick, arguments), self.shared)


@dataclass
class _Call:
    """A unit as an object, because Dask would search tuples and lists for tasks of its own."""

    function: Callable
    tick: Tick
    arguments: tuple

    def __call__(self, shared: object) -> Any:
        return self.function(shared, self.tick, *self.arguments)


@dataclass
class _Delivery:
    """The data as a task, so that the scheduler can send it again if its worker is lost."""

    shared: object
    version: str

    def __call__(self) -> object:
        if self.version != __version__:
            raise InputError(f"The cluster has dyslexcore {__version__}. Install {self.version}.")
        return self.shared


@contextmanager
def open_cluster(shared: object, address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "{scheduler} needs Dask: pip install distributed", scheduler=Option("scheduler")
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with 'dask scheduler', and give "
            "the address that it prints."
        ) from error
    with client:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            delivery = client.submit(_Delivery(shared, __version__), pure=False)
        yield _Cluster(client.get_executor(pure=False), delivery)
