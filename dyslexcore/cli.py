"""The command line: what each command does with its arguments."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from dyslexcore import api
from dyslexcore.arguments import build_parser
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.export import csv_bytes, mark_simulated
from dyslexcore.data.formats import parse_columns
from dyslexcore.errors import InputError
from dyslexcore.notices import SIMULATED
from dyslexcore.progress import Progress, Reporter


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show Chinese
    try:
        COMMANDS[vars(options).pop("command")](options)
    except (InputError, OSError) as error:
        print(f"dyslexcore: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("dyslexcore: stopped. The same command resumes a run.", file=sys.stderr)
        return 130
    return 0


def _app(options: Namespace) -> None:
    from dyslexcore.ui.server import serve

    serve(options.port)


def _corpus(options: Namespace) -> None:
    _describe(api.load_corpus(**vars(options)))


def _import(options: Namespace) -> None:
    options.columns = parse_columns(options.columns)
    _describe(api.import_dataset(**vars(options)))


def _export(options: Namespace) -> None:
    _write(api.export_dataset(options.name), options.out)


def _list(options: Namespace) -> None:
    for title, table in (("Datasets", api.list_datasets()), ("Runs", api.list_runs())):
        shown = table.drop(columns="started", errors="ignore")
        print(f"{title}\n{_as_text(shown) if len(shown) else 'None yet.'}\n")


def _evaluate(options: Namespace) -> None:
    with _progress_bar() as progress:
        run = api.evaluate(**vars(options), progress=progress)
    settings = run.settings
    print(f"Run '{run.name}': {settings.model} on {settings.dataset}, {settings.folds} folds")
    print(f"Measures: {', '.join(settings.measures)}")
    print(f"Scored {len(run.subjects):,} subjects and {len(run.predictions):,} sentences")
    print(_as_text(run.metrics.rename(columns={"mean": "mean_of_folds"})))
    if settings.simulated:
        print(SIMULATED)


def _predictions(options: Namespace) -> None:
    run = api.load_run(options.run)
    _write(mark_simulated(run.scores(options.level), run.settings.simulated), options.out)


def _explain(options: Namespace) -> None:
    out = vars(options).pop("out")
    with _progress_bar() as progress:
        table = api.explain(**vars(options), progress=progress)
    _write(table, out)
    if "completeness_error" in table:
        from dyslexcore.attribution.words import BASELINE, sentence_totals

        share = sentence_totals(table)["converged"].mean()
        print(f"Integrated gradients against {BASELINE}. {share:.1%} of sentences converged.")


def _describe(dataset: Dataset) -> None:
    print(f"Stored '{dataset.name}': {dataset.summary()}")
    for note in (*dataset.notes, *([SIMULATED] if dataset.simulated else [])):
        print(note)


def _write(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(csv_bytes(table))
    print(f"Wrote {len(table):,} rows to {path}")


def _as_text(table: pd.DataFrame) -> str:
    return table.to_string(index=False, float_format="{:.3f}".format, na_rep="")


@contextmanager
def _progress_bar() -> Iterator[Reporter]:
    pause = 0.5 if sys.stderr.isatty() else 15  # a log file needs few lines
    layout = "{percentage:3.0f}% |{bar:20}| {desc}"
    with tqdm(total=1, bar_format=layout, leave=False, mininterval=pause, miniters=0) as bar:

        def show(progress: Progress) -> None:
            bar.set_description_str(str(progress), refresh=not bar.desc.startswith(progress.stage))
            bar.update(progress.done - bar.n)

        yield show


COMMANDS = {
    "app": _app,
    "corpus": _corpus,
    "import": _import,
    "export": _export,
    "list": _list,
    "evaluate": _evaluate,
    "predictions": _predictions,
    "explain": _explain,
}
