"""The arguments of the commands for runs and models."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from dyslexcore.cli.shared_arguments import add_out, add_replace
from dyslexcore.models.options import DEVICES, OPTIONS
from dyslexcore.models.protocols import DEFAULT_MODEL, PROTOCOLS
from dyslexcore.models.registry import MODELS


def _evaluate(parser: ArgumentParser) -> None:
    from dyslexcore.stimulus.sources import STIMULI

    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help=f"{', '.join(MODELS)}; your own as PACKAGE.MODULE:NAME; or a file of your scores. "
        f"Default: {DEFAULT_MODEL}",
    )
    _add_feature_table(parser)
    parser.add_argument("--name", metavar="RUN", help="default: dataset, model and settings")
    parser.add_argument("--stimulus", choices=STIMULI, default="none", help="for the networks")
    parser.add_argument("--sentences", action="store_true", help="also print sentences' figures")
    _add_evaluation(parser)


def _table(parser: ArgumentParser) -> None:
    _add_evaluation(parser)
    parser.add_argument("out", metavar="OUT", type=Path, nargs="?", help="a .csv or .tex file")
    parser.add_argument("--name", metavar="PREFIX", help="starts the name of each of the nine runs")


def _folds(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    add_out(parser)


def _predictions(parser: ArgumentParser) -> None:
    _folds(parser)
    parser.add_argument("--level", choices=["sentence", "subject"], default="sentence")


def _explain(parser: ArgumentParser) -> None:
    _add_work_on_run(parser)
    add_out(parser)
    parser.add_argument("--subject", metavar="ID", help="only this subject")
    parser.add_argument(
        "--relations", metavar="FILE", type=Path, help="also write each word's mean and properties"
    )
    _add_baseline(parser)


def _rank(parser: ArgumentParser) -> None:
    _add_work_on_run(parser)
    add_out(parser)
    parser.add_argument("--level", choices=["word", "sentence", "kind"], default="word")


def _check(parser: ArgumentParser) -> None:
    _add_work_on_run(parser)
    _add_baseline(parser)


def _compare(parser: ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN", nargs="+")
    parser.add_argument("--level", choices=["subject", "sentence"], default="subject")


def _permute(parser: ArgumentParser) -> None:
    _add_work_on_run(parser)
    parser.add_argument("--permutations", type=int, default=99, metavar="N", help="default: 99")


def _save(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("file", metavar="FILE", type=Path)


def _validate(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="RUN|FILE")
    parser.add_argument("dataset", metavar="NAME")
    add_out(parser)
    _add_local_controls(parser)
    _add_feature_table(parser)
    _add_method(parser)


def _predict(parser: ArgumentParser) -> None:
    _validate(parser)
    parser.add_argument("--attributions", metavar="FILE", type=Path, help="also write these")
    _add_baseline(parser)


def _report(parser: ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN", nargs="+")
    parser.add_argument("out", metavar="OUT.html", type=_html_path)
    parser.add_argument("--subject", metavar="ID", help="one printable page about this subject")
    parser.add_argument(
        "--dataset", metavar="NAME", help="a new subject's; RUN may be a model file"
    )
    _add_local_controls(parser)
    _add_method(parser)


def _publish(parser: ArgumentParser) -> None:
    parser.add_argument("runs", metavar="RUN", nargs="+", help="the first is the main model")
    parser.add_argument("folder", metavar="FOLDER", help="a new or empty one")
    parser.add_argument("--real-ids", action="store_true", help="default: subjects get codes")
    _add_method(parser)


def _add_local_controls(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--local-controls",
        metavar="FILE",
        help="a column subject of typical readers here, who set the norms and the threshold: at "
        "least 5, better 15",
    )


def _add_work_on_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    _add_jobs(parser)
    _add_method(parser)


def _add_evaluation(parser: ArgumentParser) -> None:
    from dyslexcore.stimulus.sources import FEATURES

    parser.add_argument("dataset", metavar="NAME")
    parser.add_argument(
        "--protocol",
        choices=PROTOCOLS,
        help="default: recommended; table, --search and --pretrain follow the paper's",
    )
    parser.add_argument(
        "--measures",
        metavar="reading|paper|all|portable|A,B",
        help="default: reading; under the paper's protocol, the model's own",
    )
    parser.add_argument("--search", choices=OPTIONS["search"].about.choices, default="none")
    parser.add_argument("--candidates", type=int, metavar="N", help="default: 50 LSTMs, 100 CNNs")
    folds = parser.add_mutually_exclusive_group()
    folds.add_argument(
        "--folds", type=int, metavar="N", help="default: 10, or fewer in a small study"
    )
    folds.add_argument("--splits", metavar="FILE", help="fold,subject,role and optionally trial")
    folds.add_argument("--hold-out", metavar="FACT", help="test each school or batch in turn")
    aims = parser.add_mutually_exclusive_group()
    aims.add_argument("--sensitivity", type=float, metavar="S", help="sets the threshold, as 0.9")
    aims.add_argument("--specificity", type=float, metavar="S", help="or this; default: cut at 0.5")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="with new folds each")
    parser.add_argument(
        "--unit",
        choices=OPTIONS["unit"].about.choices,
        default="sentence",
        help="what one score is for",
    )
    parser.add_argument("--target", metavar="FACT", help="predict this number, not the label")
    parser.add_argument(
        "--adjust",
        metavar="FACT,...|none",
        help="judge gaze against controls with the same facts. Default: grade, or children's age",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    _add_jobs(parser)
    parser.add_argument("--device", choices=DEVICES, default="cpu", help="for the paper's networks")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add_replace(parser, "run")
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


def _add_baseline(parser: ArgumentParser) -> None:
    from dyslexcore.attribution.baselines import BASELINES

    parser.add_argument(
        "--baseline",
        choices=BASELINES,
        default=DEFAULT_MODEL,
        help=f"what a word's reading is compared with. Default: {DEFAULT_MODEL}",
    )


def _add_feature_table(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--feature-table", metavar="FILE", help="your own features, a row a subject or sentence"
    )


def _add_method(parser: ArgumentParser) -> None:
    parser.add_argument("--method", metavar="PACKAGE.MODULE:NAME", help="your own model's code")


def _add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="default: one a core, up to 8")


def _html_path(text: str) -> Path:
    if not text.lower().endswith((".html", ".htm")):
        raise ArgumentTypeError(f"'{text}' must end in .html")
    return Path(text)


GRAMMAR = {
    "evaluate": ("cross-validate a model by subject", _evaluate),
    "table": ("produce the paper's Table 1", _table),
    "predictions": ("write a run's out-of-fold scores", _predictions),
    "folds": ("write a run's folds, for training elsewhere", _folds),
    "explain": ("write a run's attributions", _explain),
    "rank": ("write the words that tell the groups apart", _rank),
    "compare": ("pair runs with each other and with reading speed", _compare),
    "permute": ("test a run against labels shuffled between subjects", _permute),
    "check": ("test whether a run's attributions can be trusted", _check),
    "save": ("write a run's model as one portable file", _save),
    "predict": ("score a dataset's subjects with a trained model", _predict),
    "validate": ("test a trained model on another cohort", _validate),
    "report": ("write one HTML file about some runs, or one subject", _report),
    "publish": ("write a folder of tables, figures and methods for a paper", _publish),
}
