"""Time and memory of ten folds of CopCo for each word-level model, beside `additive`.

python -m benchmarks.networks COPCO_FOLDER

The workers are warm. Memory is that of all processes together.
"""

import subprocess
import sys

import dyslexcore
from benchmarks.common import Usage, measured, scratch_workspace

MODELS = ("additive", "lstm", "cnn", "norms")


def usage_of(model: str) -> Usage:
    with measured() as usage:
        dyslexcore.evaluate("copco", model=model, replace=True)
    return usage


def main(folder: str) -> None:
    with scratch_workspace():
        # In a process of its own, so that the import's memory is not counted.
        subprocess.run(
            [sys.executable, "-m", "dyslexcore", "corpus", "copco", "--from", folder],
            check=True,
            capture_output=True,
        )
        dyslexcore.evaluate("demo", model="additive", folds=3)
        usages = {model: usage_of(model) for model in MODELS}
    for model, usage in usages.items():
        ratio = usage.seconds / usages["additive"].seconds
        print(f"{model}: {usage.seconds:.1f} s, ratio {ratio:.2f}, {usage.peak_gb:.2f} GB")


if __name__ == "__main__":
    main(sys.argv[1])
