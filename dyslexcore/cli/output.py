"""What commands print and write."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from dyslexcore.dataset.export import csv_bytes
from dyslexcore.notices import SIMULATED
from dyslexcore.progress import Progress, Reporter
from dyslexcore.writing import write_file


def show(table: pd.DataFrame) -> None:
    print(as_text(table.drop(columns="simulated", errors="ignore")))
    if "simulated" in table:
        print(SIMULATED)


def write(table: pd.DataFrame, path: Path) -> None:
    write_file(path, csv_bytes(table))
    print(f"Wrote {len(table):,} rows to {path}")


def as_text(table: pd.DataFrame) -> str:
    return table.to_string(index=False, float_format="{:.3f}".format, na_rep="")


@contextmanager
def progress_bar() -> Iterator[Reporter]:
    pause = 0.5 if sys.stderr.isatty() else 15  # a log file needs few lines
    layout = "{percentage:3.0f}% |{bar:20}| {desc}"
    options = {"leave": False, "mininterval": pause, "miniters": 0, "delay": 1e-9}
    with tqdm(total=1, bar_format=layout, **options) as bar:

        def advance(progress: Progress) -> None:
            bar.set_description_str(
                str(progress), refresh=not bar.desc.startswith(progress.stage[:11])
            )
            bar.update(progress.done - bar.n)

        yield advance
