"""Time and memory of ten folds of CopCo for each word-level model, beside `additive`.

python -m benchmarks.networks COPCO_FOLDER

Each model runs in a new process, on warm workers. Memory is that of all its processes together.
"""

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import loky

import dyslexcore
from benchmarks.common import Usage, measured, scratch_workspace

MODELS = ("additive", "lstm", "cnn", "norms")


def usage_of(model: str) -> Usage:
    dyslexcore.evaluate("demo", model=model, folds=3)
    with measured() as usage:
        dyslexcore.evaluate("copco", model=model)
    loky.get_reusable_executor(reuse=True).shutdown()  # or this process would wait for them
    return usage


def usage_alone(model: str) -> Usage:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(usage_of, model).result()


def main(folder: str) -> None:
    with scratch_workspace():
        # In a process of its own, so that the import's memory is not counted.
        subprocess.run(
            [sys.executable, "-m", "dyslexcore", "corpus", "copco", "--from", folder],
            check=True,
            capture_output=True,
        )
        usages = {model: usage_alone(model) for model in MODELS}
    for model, usage in usages.items():
        ratio = usage.seconds / usages["additive"].seconds
        print(f"{model}: {usage.seconds:.1f} s, ratio {ratio:.2f}, {usage.peak_gb:.2f} GB")


if __name__ == "__main__":
    main(sys.argv[1])
