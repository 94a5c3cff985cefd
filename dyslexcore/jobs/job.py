"""Start, watch and cancel jobs. All state is on disk, so any page or server can see it."""

import os
import subprocess
import sys
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import psutil

from dyslexcore.messages import Note
from dyslexcore.resources import PACKAGE
from dyslexcore.store.workspace import home, now, read_json, write_json


class Step(TypedDict):
    title: str
    verb: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Job:
    folder: Path

    def record(self) -> dict[str, Any]:
        return read_json(self.folder / "job.json")

    def steps(self) -> list[Step]:
        return read_json(self.folder / "steps.json")["steps"]

    def state(self) -> dict[str, Any]:
        """`status` is running, complete, failed, cancelled or interrupted.

        The `message` of a failed job is a `Note`.
        """
        alive = self._process() is not None  # asked first: it may finish while we read
        state = read_json(self.folder / "state.json")
        if state["status"] == "running" and not alive:
            state["status"] = "cancelled" if (self.folder / "cancelled").exists() else "interrupted"
        if state["status"] == "failed":
            state["message"] = Note.from_json(state["message"])
        return state

    def write_state(self, status: str, message: str, done: float = 0) -> None:
        stored = message.to_json() if isinstance(message, Note) else message
        write_json(self.folder / "state.json", {"status": status, "message": stored, "done": done})

    def cancel(self) -> None:
        """Nothing is lost: finished units are stored, and all writes are atomic."""
        (self.folder / "cancelled").touch()
        with suppress(psutil.NoSuchProcess):
            if process := self._process():
                family = [process, *process.children(recursive=True)]
                for member in family:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                psutil.wait_procs([process], timeout=3)

    def _process(self) -> psutil.Process | None:
        record = self.record()
        with suppress(psutil.Error):
            process = psutil.Process(record["pid"])
            # The system reuses process ids.
            same = abs(process.create_time() - record["process_started"]) < 5
            if same and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


def start(title: str, steps: list[Step]) -> Job:
    job = Job(home() / "jobs" / uuid.uuid4().hex)
    write_json(job.folder / "steps.json", {"steps": steps})
    job.write_state("running", "Starting")
    # In a checkout the package need not be installed.
    path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    with (job.folder / "log.txt").open("wb") as log:
        process = psutil.Popen(
            [sys.executable, "-m", "dyslexcore.jobs.worker", str(job.folder)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | {"PYTHONPATH": path, "DYSLEXCORE_HOME": str(home())},
            start_new_session=True,
        )
    record = {"title": title, "started": now(), "pid": process.pid}
    write_json(job.folder / "job.json", record | {"process_started": process.create_time()})
    threading.Thread(target=process.communicate, daemon=True).start()  # collects its exit
    return job


def recent(count: int = 20) -> list[Job]:
    """Newest first."""
    records = sorted(home().glob("jobs/*/job.json"), key=lambda path: -path.stat().st_mtime)
    return [Job(path.parent) for path in records[:count]]


def running() -> list[Job]:
    return [job for job in recent() if job.state()["status"] == "running"]
