"""Classify dyslexia from eye movements in reading, and see which words drive the result.

The names in `__all__` are the public interface. Every module is private.
"""

from dyslexcore import api
from dyslexcore.api import *  # noqa: F403
from dyslexcore.data.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.evaluation.results import Model, Run
from dyslexcore.models.fitted import FoldModel, Scores
from dyslexcore.models.folds import Fold
from dyslexcore.models.method import Info, Method
from dyslexcore.models.sequences import Sequences
from dyslexcore.version import __version__

__all__ = ["Dataset", "InputError", "Model", "Run", "__version__"]
__all__ += ["Fold", "FoldModel", "Info", "Method", "Scores", "Sequences"]
__all__ += api.__all__
