"""The three searches on the demo, here and in another checkout, in turns.

python -m benchmarks.beside OTHER_CHECKOUT
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent.parent
SEARCHES = (
    "--model cnn --search quick --candidates 10",
    "--model lstm --search quick --candidates 3 --folds 3 --seed 3",
    "--model svm --search paper --folds 5",
)


def command(checkout: Path, home: str, text: str) -> None:
    environment = os.environ | {"PYTHONPATH": str(checkout), "DYSLEXCORE_HOME": home}
    arguments = [sys.executable, "-m", "dyslexcore", *text.split()]
    subprocess.run(arguments, cwd=home, env=environment, check=True, capture_output=True)


def seconds(checkout: Path, options: str, other: Path) -> float:
    with tempfile.TemporaryDirectory() as home:
        # Both search the other's demo: on other data, other candidates win, at another cost.
        command(other, home, "corpus demo")
        start = time.perf_counter()
        command(checkout, home, f"evaluate demo {options}")
        return time.perf_counter() - start


def main() -> None:
    other = Path(sys.argv[1]).resolve()
    for options in SEARCHES:
        # In this order, a computer that slows down or speeds up favours neither.
        turns = (other, HERE, HERE, other)
        first, ours, again, last = (seconds(checkout, options, other) for checkout in turns)
        print(
            f"{options}: here {ours:.1f} and {again:.1f} s, there {first:.1f} and {last:.1f} s, "
            f"ratio {(ours + again) / (first + last):.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
