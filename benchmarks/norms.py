"""The time of `norms` as a share of that of `additive`, on CopCo with warm workers.

python -m benchmarks.norms COPCO_FOLDER
"""

import sys
import time

import dyslexcore
from benchmarks.common import scratch_workspace


def seconds(model: str) -> float:
    start = time.perf_counter()
    dyslexcore.evaluate("copco", model=model, replace=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    with scratch_workspace():
        dyslexcore.load_corpus("copco", folder=sys.argv[1])
        for model in ("norms", "additive"):
            dyslexcore.evaluate("demo", model=model, folds=3)
        ours, theirs = seconds("norms"), seconds("additive")
        print(f"norms {ours:.1f} s, additive {theirs:.1f} s: {ours / theirs:.2f}")
