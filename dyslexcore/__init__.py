"""Classify dyslexia from eye movements in reading, and see which words drive the result.

The names in `__all__` are the public interface. Every module is private.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from dyslexcore.errors import InputError as InputError
from dyslexcore.version import __version__ as __version__

if TYPE_CHECKING:
    from dyslexcore.api import *  # noqa: F403
else:
    # The folder `quality` must not hide the function of that name, so it is imported and unbound.
    import_module("dyslexcore.quality")
    del globals()["quality"]

    def __getattr__(name: str) -> Any:
        """pandas and the rest load when a name is first used, so that help comes at once."""
        if name == "__all__":
            return ["InputError", "__version__", *import_module("dyslexcore.api").__all__]
        if name.startswith("_") or (name != "quality" and find_spec(f"{__name__}.{name}")):
            raise AttributeError(name)  # so that `from dyslexcore import api` imports it
        if name not in (api := import_module("dyslexcore.api")).__all__:
            raise AttributeError(f"module 'dyslexcore' has no attribute '{name}'")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
