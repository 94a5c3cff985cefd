"""The cache of language models' outputs and of scores. All of it can be computed again."""

import uuid
from collections.abc import Collection
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from dyslexcore.workspace.files import home, write_arrays


def scores_folder(digest: str) -> Path:
    """Return the folder of cached scores for the version of a dataset that has this digest."""
    return home() / "cache" / "scores" / digest


class TextCache:
    """Arrays computed from texts, by key. A `shelf` is a subfolder of the cache."""

    def load(self, shelf: str, keys: Collection[str]) -> dict[str, np.ndarray]:
        found: dict[str, np.ndarray] = {}
        for path in sorted((home() / "cache" / shelf).glob("*.safetensors")):
            try:
                with safe_open(path, "numpy") as stored:
                    found |= {key: stored.get_tensor(key) for key in set(stored.keys()) & set(keys)}
            except SafetensorError:
                path.unlink(missing_ok=True)
        return found

    def save(self, shelf: str, arrays: dict[str, np.ndarray]) -> None:
        write_arrays(home() / "cache" / shelf / f"{uuid.uuid4().hex}.safetensors", arrays)
