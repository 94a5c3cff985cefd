"""The workspace folder, and atomic reading and writing within it."""

import errno
import json
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import platformdirs
from safetensors.numpy import save

from dyslexcore.errors import InputError

FORMAT_VERSION = 3
# Windows keeps a few names for devices.
NAME = re.compile(r"(?i)(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w([\w .+-]{0,98}[\w+-])?")


def home() -> Path:
    chosen = os.environ.get("DYSLEXCORE_HOME")
    return (
        Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("dyslexcore")
    )


def named_folder(kind: str, name: str) -> Path:
    if not NAME.fullmatch(name):
        raise InputError(
            "'{name}' cannot name a {what}. Use up to 100 letters, digits, spaces, dots, dashes "
            "or underscores, starting with a letter or digit, and no device name such as CON.",
            kind="bad_name",
            name=name,
            what=kind,
        )
    return home() / f"{kind}s" / name


def suggest_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", text)[:60].strip("-") or "study"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield temporary
        _replace(temporary, path)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise InputError(
            "The disk that holds {folder} is full. Free some space and try again; what was stored "
            "before is unharmed.",
            kind="disk_full",
            folder=str(path.parent),
        ) from error
    finally:
        temporary.unlink(missing_ok=True)


def _replace(temporary: Path, path: Path) -> None:
    """Windows refuses for as long as another process is reading `path`."""
    for _ in range(40):
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(0.05)
    temporary.replace(path)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    write_bytes(path, save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))


def write_table(path: Path, table: pd.DataFrame) -> None:
    with replacing(path) as temporary:
        table.to_parquet(temporary, index=False)


def write_json(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT_VERSION} | content, indent=1, ensure_ascii=False)
    write_bytes(path, text.encode())


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(
            "{path} is damaged. Restore it, or remove its folder.",
            kind="damaged_file",
            path=str(path),
        ) from error
    if content.pop("format") > FORMAT_VERSION:
        raise InputError(
            "{path} was written by a newer dyslexcore. Upgrade to open it.",
            kind="newer_format",
            path=str(path),
        )
    return content
