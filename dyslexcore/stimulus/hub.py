"""Fetch and load Hugging Face models, with progress and a clear message when that fails."""

import io
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from huggingface_hub.errors import EntryNotFoundError
from tqdm import tqdm
from urllib3 import HTTPResponse, Retry

from dyslexcore.errors import InputError
from dyslexcore.messages import Note
from dyslexcore.progress import Progress, Reporter
from dyslexcore.version import __version__

# Weights as safetensors only: the older format is a pickle.
MODEL_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
MOST_TOKENS = 1024
RETRY = Retry(
    total=5, status_forcelist=[429, *range(500, 600)], backoff_factor=1, retry_after_max=300
)


def load_model(name: str, loader: Any, report: Reporter, remedy: Note) -> tuple[Any, Any]:
    """Return the tokenizer and the model. `remedy` ends the message if that fails."""
    folder = name if Path(name).is_dir() else _download(name, report, remedy)
    report(Progress(f"Loading {name}", 0))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        # Unless told, transformers asks on standard input whether to run a model's own code.
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        model, loaded = loader.from_pretrained(
            folder,
            trust_remote_code=False,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
    except (OSError, ValueError) as error:
        raise InputError(
            "{name} cannot be loaded; it needs a config, a tokenizer and safetensors weights, "
            "and no code of its own. {remedy} ({cause})",
            name=name,
            remedy=remedy,
            cause=_first_line(error),
        ) from error
    # What a checkpoint lacks would be random. The pooler is never used.
    if any("pooler" not in key for key in loaded["missing_keys"]) or not tokenizer.is_fast:
        raise InputError(
            "{name} lacks weights or character offsets for this use. {remedy}",
            name=name,
            remedy=remedy,
        )
    return tokenizer, model.eval()


def window_size(tokenizer: Any, model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", MOST_TOKENS)
    return min(tokenizer.model_max_length, positions, MOST_TOKENS)


def _download(name: str, report: Reporter, remedy: Note) -> str:
    size = 0

    def show(done: float) -> None:
        stage = f"Downloading {name}: {done / 1e6:,.1f} of {size / 1e6:,.1f} MB"
        report(Progress(stage, 0))

    class Reporting(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *arguments: Any, **options: Any) -> None:
            if self.unit == "B" and self.total:
                nonlocal size
                size = max(size, self.total)  # a stored model may have been updated
                show(self.n)

    try:
        if not _is_stored(name):
            files = _snapshot(name, dry_run=True, tqdm_class=Reporting)
            size = sum(file.file_size for file in files if file.will_download)
            show(0)
        return _snapshot(name, tqdm_class=Reporting)
    # The hub's client raises from several libraries, with no common base.
    except Exception as error:
        raise InputError(
            "{name} is not on this computer, and could not be downloaded from huggingface.co. "
            "Check the name and the network, or copy its folder here. {remedy} ({cause})",
            name=name,
            remedy=remedy,
            cause=_first_line(error.__cause__ or error),
        ) from error


def _is_stored(name: str) -> bool:
    try:
        return bool(_snapshot(name, local_files_only=True))
    except EntryNotFoundError:
        return False


def _snapshot(name: str, **options: Any) -> Any:
    """Call `snapshot_download`, and again while the server is busy, which it does not always do."""
    retry = RETRY
    while True:
        try:
            return snapshot_download(
                name,
                allow_patterns=MODEL_FILES,
                ignore_patterns=["*/*"],
                library_name="dyslexcore",
                library_version=__version__,
                **options,
            )
        except Exception as error:
            answer = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
            if not (answer and retry.total and retry.is_retry("GET", answer.status_code)):
                raise
            retry = retry.increment()
            retry.sleep(HTTPResponse(headers=dict(answer.headers)))


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200]
