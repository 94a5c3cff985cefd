"""Time and memory of importing one and ten hours of simulated EyeLink recording at 1,000 Hz.

python -m benchmarks.asc

Each is one file with all its samples, the hardest case for memory: 1.5 GB for ten hours.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import dyslexcore
from benchmarks.common import Usage, measured, scratch_workspace
from tests.importing.eyelink.asc_writer import Asc

HOUR_MS = 3_600_000
TEXTS, WORDS = 400, 12


def write_recording(path: Path, hours: int) -> int:
    """Returns the number of fixations."""
    rng, asc = np.random.default_rng(0), Asc().validate(0.4)
    recorded = fixations = trials = 0
    with path.open("w", encoding="utf-8") as file:
        while recorded < hours * HOUR_MS:
            text = " ".join(f"word{trials % TEXTS}x{at}" for at in range(WORDS))
            looks = np.clip(np.cumsum(rng.choice([-1, 0, 1, 1, 2], 20)), 1, WORDS).tolist()
            began = asc.now + 1000
            asc.trial(text, looks, item=trials % TEXTS, condition=trials % 2)
            recorded, fixations, trials = recorded + asc.now - began, fixations + 20, trials + 1
            file.write(asc.text())
            asc.lines.clear()
    return fixations


def import_hours(hours: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        fixations = write_recording(path := Path(folder, "simulated.asc"), hours)
        command = [sys.executable, "-m", "dyslexcore", "import", f"hours{hours}", str(path)]
        before = os.times()
        with measured() as usage:
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        cpu, size = sum(os.times()[2:4]) - sum(before[2:4]), path.stat().st_size / 1e9
    stored = dyslexcore.load_dataset(f"hours{hours}").fixations
    assert stored is not None and len(stored) == fixations
    print(
        f"{hours} h, {size:.2f} GB, {fixations:,} fixations: {usage.seconds:.1f} s "
        f"({cpu:.1f} s of CPU), {usage.peak_gb:.2f} GB of memory",
        flush=True,
    )
    return usage


def main() -> None:
    with scratch_workspace():
        once, tenfold = (import_hours(hours) for hours in (1, 10))
    print(f"Ratio of times: {tenfold.seconds / once.seconds:.1f}")


if __name__ == "__main__":
    main()
