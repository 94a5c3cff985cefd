"""What language models made of each passage, and scores. Deleting it loses only time."""

import uuid
from collections.abc import Collection
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from dyslexcore.workspace.files import home, write_arrays


def scores_folder(digest: str) -> Path:
    """Return the folder of a snapshot's cached scores, which are deleted with it."""
    return home() / "cache" / "scores" / digest


class TextCache:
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
