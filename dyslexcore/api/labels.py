"""The names of options and of their values, by which the dashboard words its messages."""

from dyslexcore.importing.fields import title as field_title
from dyslexcore.models.options import OPTIONS, PLAIN_OPTIONS
from dyslexcore.models.protocols import PAPER, RECOMMENDED
from dyslexcore.stimulus.sources import STIMULI

__all__ = ["OPTIONS", "PAPER", "PLAIN_OPTIONS", "RECOMMENDED", "STIMULI", "field_title"]
