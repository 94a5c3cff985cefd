"""The waits of a new user: the first launch, and importing CopCo.

python -m benchmarks.first_use COPCO_FOLDER
"""

import os
import subprocess
import sys
import time

import dyslexcore
from benchmarks.common import measured, scratch_workspace
from dyslexcore.jobs import job

COMMAND = [sys.executable, "-m", "dyslexcore"]


def main() -> None:
    with scratch_workspace():
        started, seen = time.perf_counter(), set[str]()
        headless = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
        with subprocess.Popen([*COMMAND, "app"], env=headless, stdout=subprocess.DEVNULL) as server:
            while not job.recent() or job.running():
                time.sleep(0.5)
                for name in (
                    set(dyslexcore.list_runs().query("status == 'complete'")["name"]) - seen
                ):
                    seen.add(name)
                    print(f"{name}: {time.perf_counter() - started:.0f} s after launch")
            print(f"All attributions: {time.perf_counter() - started:.0f} s after launch")
            server.terminate()
        with measured() as usage:
            command = [*COMMAND, "corpus", "copco", "--from", sys.argv[1]]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        print(f"CopCo import: {usage.seconds:.0f} s, {usage.peak_gb:.1f} GB")


if __name__ == "__main__":
    main()
