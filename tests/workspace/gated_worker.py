"""The real worker with stand-in steps, which last until a test lets them end."""

import runpy
import sys
import time
from types import SimpleNamespace

from dyslexcore.progress import Progress
from dyslexcore.workspace.files import home
from dyslexcore.workspace.jobs import queueing


def use_gated_workers(monkeypatch):
    monkeypatch.setattr(queueing, "WORKER", [sys.executable, __file__])


def start(name):
    # The tuple comes back from disk as a list, and must still count as the same.
    return queueing.start(name, [{"title": name, "verb": "gate", "arguments": {"some": (1, 2)}}])


def release(*names):
    for name in names:
        (home() / f"{name}.gate").touch()


def events():
    return _log().read_text().splitlines() if _log().exists() else []


def _log():
    return home() / "events.txt"


def _carry_out(step, began, progress):
    def tell(event):
        with _log().open("a") as log:
            log.write(f"{event} {step['title']}\n")

    tell("begin")
    while not (home() / f"{step['title']}.gate").exists():
        progress(Progress("At the gate", 0.5))
        time.sleep(0.05)
    tell("end")


if __name__ == "__main__":
    queueing.POLL_SECONDS = 0.05
    sys.modules["dyslexcore.api.jobs.steps"] = SimpleNamespace(carry_out=_carry_out)
    runpy.run_module("dyslexcore.api.jobs.worker", run_name="__main__")
