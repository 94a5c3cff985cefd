"""The arguments of the commands for datasets and the workspace."""

from argparse import ArgumentParser, BooleanOptionalAction

from dyslexcore.cli.shared_arguments import add_out, add_repeated, add_replace, comma_list


def _app(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: 8501")


def _corpus(parser: ArgumentParser) -> None:
    from dyslexcore.corpora.public import CORPORA

    parser.add_argument("name", choices=CORPORA)
    parser.add_argument(
        "--from", dest="folder", metavar="DIR", help="its files; default: download them"
    )
    add_replace(parser, "dataset")


def _import(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("files", metavar="FILE", nargs="+")
    add_repeated(parser, "--subjects", "FILE", "labels and facts, one row a subject")
    add_repeated(parser, "--words", "FILE", "the text, one row a word")
    parser.add_argument(
        "--column",
        dest="columns",
        metavar="FIELD=COLUMN",
        action="append",
        default=[],
        help="which column holds a field; may be repeated",
    )
    add_repeated(parser, "--positive", "VALUE", "a label that means dyslexia")
    add_repeated(parser, "--control", "VALUE", "a label that means control")
    add_repeated(parser, "--leave-out", "VALUE", "a label whose subjects are not trained on")
    add_repeated(parser, "--keep", "COLUMN[=KIND]", "as a measure, fact, property or extra")
    add_repeated(parser, "--ignore", "COLUMN", "a column not to keep")
    parser.add_argument(
        "--sheets", metavar="A,B", type=comma_list, default=[], help="or R objects; default: all"
    )
    parser.add_argument(
        "--without-trials", metavar="A,B", type=comma_list, default=[], help="such as practice*"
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
    parser.add_argument(
        "--correct-lines",
        action=BooleanOptionalAction,
        help="move each fixation to the line that was being read",
    )
    parser.add_argument(
        "--textless", action=BooleanOptionalAction, help="no text: fixations stand for words"
    )
    parser.add_argument(
        "--detection", metavar="velocity|dispersion", help="of fixations in gaze samples"
    )
    for name, unit, default in (
        ("detection-threshold", "NUMBER", "from each recording's noise"),
        ("shortest-fixation", "MS", "60, or two samples"),
        ("sampling-rate", "HZ", "from the samples' times"),
    ):
        parser.add_argument(f"--{name}", type=float, metavar=unit, help=f"default: {default}")
    parser.add_argument("--mapping", metavar="FILE", help="saved choices; options override them")
    parser.add_argument("--save-mapping", metavar="FILE", help="save these choices")
    parser.add_argument("--append", action="store_true", help="add subjects to the dataset")
    parser.add_argument("--dry-run", action="store_true", help="report, and store nothing")
    parser.add_argument("--language", metavar="CODE", help="such as zh, da or German")
    parser.add_argument("--encoding", metavar="NAME", help="such as cp1252; default: detected")
    add_replace(parser, "dataset")


def _export(parser: ArgumentParser) -> None:
    from dyslexcore.dataset.exported_tables import TABLES

    parser.add_argument("name", metavar="NAME")
    add_out(parser)
    parser.add_argument("--table", choices=TABLES, default="words", help="default: words")


def _describe(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")


def _quality(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    add_out(parser)


def _effects(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    add_out(parser)
    parser.add_argument(
        "--measure", metavar="M", help="a duration, skipping or regressions; default: total time"
    )
    parser.add_argument(
        "--by", metavar="A,B", help="word properties; default: length,word_frequency"
    )
    parser.add_argument("--adjust", metavar="FACT,...", help="hold these constant, such as grade")


def _relabel(parser: ArgumentParser) -> None:
    from dyslexcore.dataset.revisions import LABELS

    parser.add_argument("dataset", metavar="NAME")
    parser.add_argument("subject", metavar="ID")
    parser.add_argument("label", choices=LABELS)


def _subset(parser: ArgumentParser) -> None:
    _add_copy(parser)
    add_repeated(parser, "--where", "FACT=VALUE", "keep subjects with this value")
    for kind in ("subjects", "trials"):
        parser.add_argument(f"--without-{kind}", metavar="A,B", type=comma_list, default=[])
    parser.add_argument(
        "--shared-texts", action="store_true", help="keep the sentences that both groups read"
    )


def _clean(parser: ArgumentParser) -> None:
    _add_copy(parser)
    parser.add_argument("--min-duration", type=float, metavar="MS", help="drop shorter fixations")
    parser.add_argument("--max-duration", type=float, metavar="MS", help="drop longer fixations")
    parser.add_argument(
        "--stray-starts", action="store_true", help="drop fixations before reading begins"
    )
    parser.add_argument(
        "--max-loss", type=float, metavar="SHARE", help="drop trials with more words never fixated"
    )


def _rename(parser: ArgumentParser) -> None:
    _add_stored(parser, "dataset", "run")
    parser.add_argument("new_name", metavar="NEW")


def _delete(parser: ArgumentParser) -> None:
    _add_stored(parser, "dataset", "run", "model")
    parser.add_argument("--with-runs", action="store_true", help="a dataset's runs too")
    parser.add_argument("--yes", action="store_true", help="don't ask")


def _withdraw(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("subject", metavar="ID")
    parser.add_argument("--yes", action="store_true", help="don't ask")


def _add_copy(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="NAME")
    parser.add_argument("name", metavar="NEW")
    add_replace(parser, "dataset")


def _add_stored(parser: ArgumentParser, *kinds: str) -> None:
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("name", metavar="NAME")


GRAMMAR = {
    "app": ("open the dashboard", _app),
    "corpus": ("store a simulated demo or a public corpus", _corpus),
    "import": ("store your own recordings", _import),
    "export": ("write a dataset's words, subjects or fixations", _export),
    "list": ("show the stored datasets and runs", lambda parser: None),
    "describe": ("show data quality and group differences", _describe),
    "quality": ("flag doubtful recordings, with the reasons", _quality),
    "effects": ("fit a mixed model of how the groups differ", _effects),
    "relabel": ("correct a subject's label", _relabel),
    "subset": ("store part of a dataset under a new name", _subset),
    "clean": ("store a cleaned copy of a dataset", _clean),
    "rename": ("rename a dataset or run", _rename),
    "delete": ("delete a dataset, run or stored model file", _delete),
    "withdraw": ("remove a subject from everything stored", _withdraw),
}
