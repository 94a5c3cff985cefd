"""Fetch and load Hugging Face models, with progress and a clear message when that fails."""

import io
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from tqdm import tqdm

from dyslexcore.errors import InputError
from dyslexcore.messages import Note
from dyslexcore.progress import Progress, Reporter

# Weights as safetensors only: the older format is a pickle.
MODEL_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
MOST_TOKENS = 1024


def load_model(name: str, loader: Any, report: Reporter, remedy: Note) -> tuple[Any, Any]:
    """The tokenizer and the model."""
    folder = name if Path(name).is_dir() else _download(name, report, remedy)
    report(Progress(f"Loading {name}", 0))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        model, loaded = loader.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise InputError(
            "{name} cannot be loaded; it needs a config, a tokenizer and safetensors weights. "
            "{remedy} ({cause})",
            kind="model_not_loadable",
            name=name,
            remedy=remedy,
            cause=_first_line(error),
        ) from error
    # What a checkpoint lacks would be random. The pooler is never used.
    if any("pooler" not in key for key in loaded["missing_keys"]) or not tokenizer.is_fast:
        raise InputError(
            "{name} lacks weights or character offsets for this use. {remedy}",
            kind="model_incomplete",
            name=name,
            remedy=remedy,
        )
    return tokenizer, model.eval()


def window_size(tokenizer: Any, model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", MOST_TOKENS)
    return min(tokenizer.model_max_length, positions, MOST_TOKENS)


def _download(name: str, report: Reporter, remedy: Note) -> str:
    class Reporting(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *arguments: Any, **options: Any) -> None:
            if self.unit == "B" and self.total:
                report(
                    Progress(
                        f"Downloading {name}: {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB", 0
                    )
                )

    try:
        return snapshot_download(
            name, allow_patterns=MODEL_FILES, ignore_patterns=["*/*"], tqdm_class=Reporting
        )
    # The hub's client raises from several libraries, with no common base.
    except Exception as error:
        raise InputError(
            "{name} is not on this computer, and could not be downloaded from huggingface.co. "
            "Check the name and the network, or copy its folder here. {remedy} ({cause})",
            kind="model_not_downloaded",
            name=name,
            remedy=remedy,
            cause=_first_line(error),
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]
