"""Classify dyslexia from eye movements in reading, and see which words drive the result.

The names in `__all__` are the public interface. Every module is private.
"""

from dyslexcore import api
from dyslexcore.api import *  # noqa: F403
from dyslexcore.errors import InputError
from dyslexcore.version import __version__

__all__ = ["InputError", "__version__"]
__all__ += api.__all__
