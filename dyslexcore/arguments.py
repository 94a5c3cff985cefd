"""The command line's grammar. Destinations are named as in the Python interface."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from dyslexcore.data.corpora import CORPORA
from dyslexcore.models.catalogue import DEVICES, MODELS, SEARCHES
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
    corpus.add_argument("--from", dest="folder", metavar="DIR", help="the corpus's files")
    _add_replace(corpus, "dataset")

    _add_import(command("import", "store your own recordings"))

    export = command("export", "write a dataset's word table")
    export.add_argument("name", metavar="NAME")
    _add_out(export)

    command("list", "show the stored datasets and runs")

    evaluate = command("evaluate", "cross-validate a model by subject")
    evaluate.add_argument("--model", required=True, choices=MODELS)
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

    explain = command("explain", "write a run's attributions")
    explain.add_argument("run", metavar="RUN")
    _add_out(explain)
    explain.add_argument("--subject", metavar="ID", help="only this subject")
    explain.add_argument(
        "--relations", metavar="FILE", type=Path, help="also write each word's mean and properties"
    )
    _add_jobs(explain)

    # Only a command's own parser lets file names follow its options.
    if arguments and (own := commands.choices.get(arguments[0])):
        return own.parse_intermixed_args(arguments[1:], Namespace(command=arguments[0]))
    return parser.parse_args(arguments)


def _add_import(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("--subjects", metavar="FILE", help="labels and facts, one row a subject")
    parser.add_argument("--words", metavar="FILE", help="the text, one row a word")
    parser.add_argument(
        "--column",
        dest="columns",
        metavar="FIELD=COLUMN",
        action="append",
        default=[],
        help="which column holds a field; may be repeated",
    )
    parser.add_argument("--positive", metavar="VALUE", help="the label that means dyslexia")
    parser.add_argument("--language", metavar="CODE", help="such as zh, da or en")
    parser.add_argument("--encoding", metavar="NAME", help="such as cp1252; default: detected")
    _add_replace(parser, "dataset")


def _add_evaluation(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="NAME")
    parser.add_argument("--measures", default="paper", metavar="paper|all|A,B")
    parser.add_argument("--search", choices=SEARCHES, default="none")
    parser.add_argument("--candidates", type=int, metavar="N", help="default: 50 LSTMs, 100 CNNs")
    folds = parser.add_mutually_exclusive_group()
    folds.add_argument("--folds", type=int, default=10, metavar="N", help="default: 10")
    folds.add_argument("--splits", metavar="FILE", help="fold,subject,role and optionally trial")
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
