"""Time and memory of a small CNN search with ten times the demo's subjects.

python -m benchmarks.scaling
"""

import dyslexcore
from benchmarks.common import measured, scratch_workspace
from dyslexcore.corpora.demo import simulate_demo
from dyslexcore.store import datasets

SEED = 14  # its two candidates stop early, which keeps this short


def main() -> None:
    with scratch_workspace():
        seconds = []
        for factor in (1, 10):
            data = datasets.save(
                f"x{factor}", simulate_demo(dyslexic=33 * factor, controls=29 * factor)
            )
            with measured() as usage:
                run = dyslexcore.evaluate(
                    data, model="cnn", search="paper", candidates=2, seed=SEED
                )
            seconds.append(usage.seconds)
            print(
                f"{len(data.subjects)} subjects: {usage.seconds:.0f} s, {usage.peak_gb:.1f} GB, "
                f"{run.search['epochs'].mean():.0f} epochs a fit"
            )
        print(f"Ratio: {seconds[1] / seconds[0]:.1f}")


if __name__ == "__main__":
    main()
