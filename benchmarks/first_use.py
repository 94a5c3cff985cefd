"""The waits of a new user at the first launch.

python -m benchmarks.first_use
"""

import os
import subprocess
import sys
import time

import dyslexcore
from benchmarks.common import scratch_workspace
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


if __name__ == "__main__":
    main()
