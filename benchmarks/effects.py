"""The time and memory of `effects` on CopCo.

python -m benchmarks.effects COPCO_FOLDER [MEASURE ...]
"""

import sys

import psutil

import dyslexcore
from benchmarks.common import measured, scratch_workspace


def processor_seconds() -> float:
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (me, *me.children(recursive=True)))


if __name__ == "__main__":
    with scratch_workspace():
        dyslexcore.load_corpus("copco", folder=sys.argv[1])
        for measure in sys.argv[2:] or ["total_duration", "skipping"]:
            before = processor_seconds()
            with measured() as usage:
                dyslexcore.effects("copco", measure=measure)
            print(
                f"{measure}: {usage.seconds:.0f} s, {processor_seconds() - before:.0f} s of "
                f"processor time, {usage.peak_gb:.1f} GB",
                flush=True,
            )
