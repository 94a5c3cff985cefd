"""Classify dyslexia from eye movements in reading, and see which words drive the result.

The names below are the public interface. Every module is private.
"""

from dyslexcore.api import (
    evaluate,
    explain,
    export_dataset,
    import_dataset,
    list_datasets,
    list_runs,
    load_corpus,
    load_dataset,
    load_run,
    table,
)
from dyslexcore.errors import InputError
from dyslexcore.version import __version__

__all__ = [
    "InputError",
    "__version__",
    "evaluate",
    "explain",
    "export_dataset",
    "import_dataset",
    "list_datasets",
    "list_runs",
    "load_corpus",
    "load_dataset",
    "load_run",
    "table",
]
