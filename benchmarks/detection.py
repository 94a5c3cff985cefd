"""Fixations detected in gaze samples, beside those that the EyeLink itself found in them.

    python -m benchmarks.detection ZIP_OF_ASC_FILES ...

Only the first eye is read. Lower rates keep every nth sample, so they lack a slow tracker's noise.
"""

import sys
import zipfile

import numpy as np
import pandas as pd

from dyslexcore.importing.gaze import detection, signal

RATES = (1000, 250, 50)


def samples_and_events(lines: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """[sample, time x y] and [fixation, start end duration]."""
    samples = pd.DataFrame([line.split()[:3] for line in lines if line[:1].isdigit()])
    events = [line.split() for line in lines if line.startswith("EFIX")]
    own = np.array([event[2:5] for event in events if event[1] == events[0][1]], float)
    samples = samples.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    return samples, own[own[:, 2] >= detection.SHORTEST_MS]


def agreement(samples: np.ndarray, theirs: np.ndarray, method: str) -> dict[str, float]:
    """Two fixations match if they share over half of the time that either covers."""
    interval = signal.usual_step(samples[:, 0])
    points = signal.without_far(signal.without_lost(samples[:, 1:], interval))
    settings = detection.Detection(method, None, detection.default_shortest(interval))
    ours = detection.detect(samples[:, 0], points, interval, settings).fixations
    start, length = ours[["start"]].to_numpy(), ours[["duration"]].to_numpy()
    shared = np.minimum(start + length, theirs[:, 1]) - np.maximum(start, theirs[:, 0])
    matches = shared / (length + theirs[:, 2] - shared) > 0.5
    return {
        "ours": len(ours),
        "theirs": len(theirs),
        "theirs matched": matches.any(axis=0).mean(),
        "our median": np.median(length),
        "their median": np.median(theirs[:, 2]),
    }


def main() -> None:
    rows = {}
    for path in sys.argv[1:]:
        with zipfile.ZipFile(path) as archive:
            for name in (name for name in archive.namelist() if name.endswith(".asc")):
                samples, theirs = samples_and_events(
                    archive.read(name).decode("latin1").split("\n")
                )
                recorded = 1000 / signal.usual_step(samples[:, 0])
                for rate in (rate for rate in RATES if rate <= round(recorded)):
                    for method in detection.METHODS:
                        kept = samples[:: round(recorded / rate)]
                        rows[name, method, rate] = agreement(kept, theirs, method)
    print(pd.DataFrame(rows).T.sort_index().round(2).to_string())


if __name__ == "__main__":
    main()
