"""The command line's grammar. Destinations are named as in the Python interface."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from dyslexcore.attribution.baselines import BASELINES
from dyslexcore.corpora.public import CORPORA
from dyslexcore.data.exported_tables import TABLES
from dyslexcore.data.revisions import LABELS
from dyslexcore.models.options import DEVICES, SEARCHES, UNITS
from dyslexcore.models.registry import DEFAULT, MODELS
from dyslexcore.stimulus.sources import FEATURES, STIMULI
from dyslexcore.version import __version__


def parse(arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="dyslexcore", description="Classify dyslexia from eye movements in reading."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    command("app", "open the dashboard").add_argument("--port", type=int, help="default: 8501")

    corpus = command("corpus", "store the demo or a public corpus")
    corpus.add_argument("name", choices=CORPORA)
    corpus.add_argument(
        "--from", dest="folder", metavar="DIR", help="its files; default: download them"
    )
    _add_replace(corpus, "dataset")

    _add_import(command("import", "store your own recordings"))

    export = command("export", "write a dataset's words, subjects or fixations")
    export.add_argument("name", metavar="NAME")
    _add_out(export)
    export.add_argument("--table", choices=TABLES, default="words", help="default: words")

    command("list", "show the stored datasets and runs")
    _add_revisions(command)

    evaluate = command("evaluate", "cross-validate a model by subject")
    evaluate.add_argument(
        "--model",
        default=DEFAULT,
        help=f"{', '.join(MODELS)}; your own as PACKAGE.MODULE:NAME; or a file of your scores. "
        f"Default: {DEFAULT}",
    )
    _add_feature_table(evaluate)
    evaluate.add_argument("--name", metavar="RUN", help="default: dataset, model and settings")
    evaluate.add_argument("--stimulus", choices=STIMULI, default="none", help="for the networks")
    _add_evaluation(evaluate)

    table = command("table", "produce the paper's Table 1")
    _add_evaluation(table)
    table.add_argument("out", metavar="OUT", type=Path, nargs="?", help="a .csv or .tex file")
    table.add_argument("--name", metavar="PREFIX", help="starts the name of each of the nine runs")

    predictions = command("predictions", "write a run's out-of-fold scores")
    predictions.add_argument("run", metavar="RUN")
    _add_out(predictions)
    predictions.add_argument("--level", choices=["sentence", "subject"], default="sentence")

    folds = command("folds", "write a run's folds, for training elsewhere")
    folds.add_argument("run", metavar="RUN")
    _add_out(folds)

    explain = command("explain", "write a run's attributions")
    explain.add_argument("run", metavar="RUN")
    _add_out(explain)
    explain.add_argument("--subject", metavar="ID", help="only this subject")
    explain.add_argument(
        "--relations", metavar="FILE", type=Path, help="also write each word's mean and properties"
    )
    explain.add_argument("--baseline", choices=BASELINES, default="controls")
    _add_jobs(explain)
    _add_method(explain)
    _add_uses_of_runs(command)

    # Only a command's own parser lets file names follow its options.
    if arguments and (own := commands.choices.get(arguments[0])):
        return own.parse_intermixed_args(arguments[1:], Namespace(command=arguments[0]))
    return parser.parse_args(arguments)


def _add_revisions(command: Callable[[str, str], ArgumentParser]) -> None:
    command("describe", "show data quality and group differences").add_argument(
        "name", metavar="NAME"
    )

    relabel = command("relabel", "correct a subject's label")
    relabel.add_argument("dataset", metavar="NAME")
    relabel.add_argument("subject", metavar="ID")
    relabel.add_argument("label", choices=LABELS)

    subset = command("subset", "store part of a dataset under a new name")
    clean = command("clean", "store a cleaned copy of a dataset")
    for parser in (subset, clean):
        parser.add_argument("dataset", metavar="NAME")
        parser.add_argument("name", metavar="NEW")
        _add_replace(parser, "dataset")
    _add_repeated(subset, "--where", "FACT=VALUE", "keep subjects with this value")
    for kind in ("subjects", "trials"):
        subset.add_argument(f"--without-{kind}", metavar="A,B", type=_comma_list, default=[])
    clean.add_argument("--min-duration", type=float, metavar="MS", help="drop shorter fixations")
    clean.add_argument("--max-duration", type=float, metavar="MS", help="drop longer fixations")
    clean.add_argument(
        "--stray-starts", action="store_true", help="drop fixations before reading begins"
    )
    clean.add_argument(
        "--max-loss", type=float, metavar="SHARE", help="drop trials with more words never fixated"
    )

    rename, delete = (
        command("rename", "rename a dataset or run"),
        command("delete", "delete a dataset or run"),
    )
    for parser in (rename, delete):
        parser.add_argument("kind", choices=["dataset", "run"])
        parser.add_argument("name", metavar="NAME")
    rename.add_argument("new_name", metavar="NEW")
    delete.add_argument("--with-runs", action="store_true", help="a dataset's runs too")
    delete.add_argument("--yes", action="store_true", help="don't ask")


def _add_uses_of_runs(command: Callable[[str, str], ArgumentParser]) -> None:
    compare = command("compare", "pair runs with each other and with reading speed")
    compare.add_argument("runs", metavar="RUN", nargs="+")
    compare.add_argument("--level", choices=["subject", "sentence"], default="subject")

    permute = command("permute", "test a run against labels shuffled between subjects")
    check = command("check", "test whether a run's attributions can be trusted")
    for parser in (permute, check):
        parser.add_argument("run", metavar="RUN")
        _add_jobs(parser)
    permute.add_argument("--permutations", type=int, default=99, metavar="N", help="default: 99")

    save = command("save", "write a run's model as one portable file")
    save.add_argument("run", metavar="RUN")
    save.add_argument("file", metavar="FILE", type=Path)

    predict = command("predict", "score a dataset's subjects with a trained model")
    predict.add_argument("model", metavar="RUN|FILE")
    predict.add_argument("dataset", metavar="NAME")
    _add_out(predict)
    predict.add_argument("--attributions", metavar="FILE", type=Path, help="also write these")

    report = command("report", "write one HTML file about some runs")
    report.add_argument("runs", metavar="RUN", nargs="+")
    report.add_argument("out", metavar="OUT.html", type=_html_path)
    _add_feature_table(predict)
    for parser in (permute, check, predict, report):
        _add_method(parser)


def _add_feature_table(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--feature-table", metavar="FILE", help="your own features, a row a subject or sentence"
    )


def _add_method(parser: ArgumentParser) -> None:
    parser.add_argument("--method", metavar="PACKAGE.MODULE:NAME", help="your own model's code")


def _html_path(text: str) -> Path:
    if not text.lower().endswith((".html", ".htm")):
        raise ArgumentTypeError(f"'{text}' must end in .html")
    return Path(text)


def _comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _add_repeated(parser: ArgumentParser, flag: str, metavar: str, meaning: str) -> None:
    parser.add_argument(
        flag, metavar=metavar, action="append", default=[], help=f"{meaning}; may be repeated"
    )


def _add_import(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("files", metavar="FILE", nargs="+")
    _add_repeated(parser, "--subjects", "FILE", "labels and facts, one row a subject")
    _add_repeated(parser, "--words", "FILE", "the text, one row a word")
    parser.add_argument(
        "--column",
        dest="columns",
        metavar="FIELD=COLUMN",
        action="append",
        default=[],
        help="which column holds a field; may be repeated",
    )
    _add_repeated(parser, "--positive", "VALUE", "a label that means dyslexia")
    _add_repeated(parser, "--control", "VALUE", "a label that means control")
    _add_repeated(parser, "--leave-out", "VALUE", "a label whose subjects are not trained on")
    _add_repeated(parser, "--keep", "COLUMN[=KIND]", "as a measure, fact, property or extra")
    _add_repeated(parser, "--ignore", "COLUMN", "a column not to keep")
    parser.add_argument(
        "--sheets", metavar="A,B", type=_comma_list, default=[], help="or R objects; default: all"
    )
    parser.add_argument(
        "--without-trials", metavar="A,B", type=_comma_list, default=[], help="such as practice*"
    )
    parser.add_argument("--eye", metavar="left|right", help="where a trial has both")
    parser.add_argument(
        "--join-recordings", action=BooleanOptionalAction, help="p1_a and p1_b are one subject"
    )
    parser.add_argument(
        "--strict-first-pass",
        action=BooleanOptionalAction,
        help="none if a later word was fixated first",
    )
    parser.add_argument("--mapping", metavar="FILE", help="saved choices; options override them")
    parser.add_argument("--save-mapping", metavar="FILE", help="save these choices")
    parser.add_argument("--append", action="store_true", help="add subjects to the dataset")
    parser.add_argument("--dry-run", action="store_true", help="report, and store nothing")
    parser.add_argument("--language", metavar="CODE", help="such as zh, da or German")
    parser.add_argument("--encoding", metavar="NAME", help="such as cp1252; default: detected")
    _add_replace(parser, "dataset")


def _add_evaluation(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="NAME")
    parser.add_argument(
        "--measures", metavar="paper|all|portable|A,B", help="default: paper, or all for additive"
    )
    parser.add_argument("--search", choices=SEARCHES, default="none")
    parser.add_argument("--candidates", type=int, metavar="N", help="default: 50 LSTMs, 100 CNNs")
    folds = parser.add_mutually_exclusive_group()
    folds.add_argument("--folds", type=int, default=10, metavar="N", help="default: 10")
    folds.add_argument("--splits", metavar="FILE", help="fold,subject,role and optionally trial")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="with new folds each")
    parser.add_argument("--unit", choices=UNITS, default="sentence", help="what one score is for")
    parser.add_argument("--target", metavar="FACT", help="predict this number, not the label")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    _add_jobs(parser)
    parser.add_argument("--device", choices=DEVICES, default="cpu", help="for the networks")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    _add_replace(parser, "run")
    parser.add_argument("--pretrain", metavar="NAME", help="first learn to read on this dataset")
    text = parser.add_argument_group("where the text's features come from")
    text.add_argument("--bert", metavar="NAME|DIR", help="default: by the dataset's language")
    text.add_argument("--language-model", metavar="NAME|DIR", help="a causal one, for surprisal")
    text.add_argument("--spacy-model", metavar="NAME|DIR")
    text.add_argument("--subtlex", metavar="DIR", help="SUBTLEX-CH files, instead of wordfreq")
    text.add_argument(
        "--feature",
        dest="features",
        metavar="FEATURE=COLUMN",
        action="append",
        default=[],
        help="use your own column; may be repeated",
    )
    text.add_argument(
        "--without", metavar="A,B", default="", help=f"leave out: syntax, {', '.join(FEATURES)}"
    )


def _add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="default: one a core, up to 8")


def _add_out(parser: ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT.csv", type=Path)


def _add_replace(parser: ArgumentParser, kind: str) -> None:
    parser.add_argument("--replace", action="store_true", help=f"discard a {kind} of that name")
