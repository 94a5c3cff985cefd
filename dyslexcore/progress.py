"""How long work reports on itself."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float
    seconds_left: float | None = None

    def __str__(self) -> str:
        if self.seconds_left is None:
            return self.stage
        return f"{self.stage}, about {rough_duration(self.seconds_left)} left"


Reporter = Callable[[Progress], None]


def rough_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds / 5) * 5, 5)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def silently(progress: Progress) -> None:
    """The reporter for when nobody watches."""
