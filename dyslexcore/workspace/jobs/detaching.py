"""Start a process that outlives the server, its terminal and its Ctrl+C."""

import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

WINDOWS = sys.platform == "win32"
# `subprocess` defines these only on Windows.
CREATE_NEW_PROCESS_GROUP = 0x00000200
CREATE_BREAKAWAY_FROM_JOB = 0x01000000
CREATE_NO_WINDOW = 0x08000000


def detach(command: list[str], environment: dict[str, str], log: Path) -> psutil.Popen:
    with log.open("ab") as output:
        launch = partial(
            psutil.Popen,
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
        )
        process = _on_windows(launch) if WINDOWS else launch(start_new_session=True)
    threading.Thread(target=process.communicate, daemon=True).start()  # collects its exit
    return process


def _on_windows(launch: partial[psutil.Popen]) -> psutil.Popen:
    # A hidden console rather than DETACHED_PROCESS: with none, each child would open a window.
    flags = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW
    # Some terminals end all that they started when they close, and some forbid breaking away.
    with suppress(PermissionError):
        return launch(creationflags=flags | CREATE_BREAKAWAY_FROM_JOB)
    return launch(creationflags=flags)
