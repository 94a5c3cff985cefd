"""Word norms carried between CopCo and ETDD70 by local controls, who are drawn 20 times.

python -m benchmarks.transfer COPCO_FOLDER ETDD70_FOLDER
"""

import sys

import numpy as np
import pandas as pd

import dyslexcore
from benchmarks.common import scratch_workspace

DRAWS = 20
COUNTS = (0, 15, 5, 10)


def carried(model: dyslexcore.Model, cohort: dyslexcore.Dataset, count: int) -> str:
    controls = cohort.subjects.query("label == 0")["subject"].to_numpy()
    rng = np.random.default_rng(0)
    draws = [rng.choice(controls, count, replace=False) for _ in range(DRAWS)] if count else [None]
    tables = (dyslexcore.validate(model, cohort, local_controls=draw) for draw in draws)
    values = pd.DataFrame(table.set_index("metric")["value"] for table in tables)
    both = values[["sensitivity", "specificity"]].mean(axis=1)
    return ("AUC {auc:.3f}, sensitivity {sensitivity:.3f}, specificity {specificity:.3f}, ").format(
        **values.mean()
    ) + f"their mean {both.mean():.3f} ({both.min():.2f} to {both.max():.2f})"


if __name__ == "__main__":
    with scratch_workspace():
        folders = zip(("copco", "etdd70"), sys.argv[1:], strict=True)
        corpora = [dyslexcore.load_corpus(name, folder=folder) for name, folder in folders]
        for source, cohort in (corpora, corpora[::-1]):
            run = dyslexcore.evaluate(
                source.name, model="norms", protocol="paper", measures="portable"
            )
            model = dyslexcore.load_model(run)
            for count in COUNTS:
                figures = carried(model, cohort, count)
                print(f"{source.name} to {cohort.name}, {count} controls: {figures}", flush=True)
