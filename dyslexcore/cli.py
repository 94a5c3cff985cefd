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
from dyslexcore.arguments import parse
from dyslexcore.data.dataset import Dataset
from dyslexcore.data.export import csv_bytes, mark_simulated
from dyslexcore.data.formats import parse_columns
from dyslexcore.errors import InputError
from dyslexcore.notices import SIMULATED
from dyslexcore.progress import Progress, Reporter
from dyslexcore.stimulus.sources import describe_sources


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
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
    options.features = parse_columns(options.features)
    with _progress_bar() as progress:
        run = api.evaluate(**vars(options), progress=progress)
    settings = run.settings
    print(f"Run '{run.name}': {settings.model} on {settings.dataset}, {settings.folds} folds")
    print(f"Measures: {', '.join(settings.measures)}")
    if settings.sources:
        print(f"Stimulus: {describe_sources(settings.sources)}")
    print(f"Scored {len(run.subjects):,} subjects and {len(run.predictions):,} sentences")
    print(_as_text(run.metrics.rename(columns={"mean": "mean_of_folds"})))
    if settings.simulated:
        print(SIMULATED)


def _predictions(options: Namespace) -> None:
    run = api.load_run(options.run)
    _write(mark_simulated(run.scores(options.level), run.settings.simulated), options.out)


def _explain(options: Namespace) -> None:
    from dyslexcore.attribution import relations, words
    from dyslexcore.word_properties import word_properties

    out, relations_out = vars(options).pop("out"), vars(options).pop("relations")
    with _progress_bar() as progress:
        table = api.explain(**vars(options), progress=progress)
    _write(table, out)
    if "completeness_error" not in table:
        if relations_out:
            raise InputError("--relations needs word attributions. Use a run of lstm or cnn.")
        return
    share = words.sentence_totals(table)["converged"].mean()
    print(f"Baseline: {words.baseline_name(table)}. {share:.1%} of sentences converged.")
    if relations_out:
        readers = table if options.subject else table[table["label"] == 1]
        means = relations.word_means(readers, word_properties(api.load_run(options.run)))
        _write(mark_simulated(means, "simulated" in table), relations_out)
        print(f"Spearman correlations:\n{_as_text(relations.correlations(means))}")


def _table(options: Namespace) -> None:
    from dyslexcore.evaluation import table_one

    out, options.features = vars(options).pop("out"), parse_columns(options.features)
    with _progress_bar() as progress:
        table = api.table(**vars(options), progress=progress)
    print(
        _as_text(table_one.readable(table)), table_one.CAPTION, table_one.verdict(table), sep="\n"
    )
    print(*table["sources"].unique(), *([SIMULATED] if "simulated" in table else []), sep="\n")
    if out and out.suffix.lower() == ".tex":
        out.write_text(table_one.latex(table), encoding="utf-8")
    elif out:
        _write(table, out)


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
            bar.set_description_str(
                str(progress), refresh=not bar.desc.startswith(progress.stage[:11])
            )
            bar.update(progress.done - bar.n)

        yield show


COMMANDS = {
    "app": _app,
    "corpus": _corpus,
    "import": _import,
    "export": _export,
    "list": _list,
    "evaluate": _evaluate,
    "table": _table,
    "predictions": _predictions,
    "explain": _explain,
}
