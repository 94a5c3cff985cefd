"""The commands for datasets and the workspace."""

import sys
from argparse import Namespace

from dyslexcore import api
from dyslexcore.cli.accounts import account_lines, example_lines
from dyslexcore.cli.output import as_text, progress_bar, show, write
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.export import mark_simulated
from dyslexcore.errors import InputError
from dyslexcore.importing.choices import parse_columns, parse_kinds
from dyslexcore.importing.examples import examples
from dyslexcore.notices import OUTSIDE_WORKSPACE, SIMULATED
from dyslexcore.quality.description import effect_sizes, group_overview
from dyslexcore.quality.warnings import quality_summary, quality_warnings, warnings_from
from dyslexcore.workspace import model_files, upkeep


def _app(options: Namespace) -> None:
    from dyslexcore.ui.server import serve

    serve(options.port)


def _corpus(options: Namespace) -> None:
    with progress_bar() as progress:
        dataset = api.load_corpus(**vars(options), progress=progress)
    _summarise(dataset)


def _import(options: Namespace) -> None:
    options.columns = parse_columns(options.columns)
    options.keep = parse_kinds(options.keep)
    earlier = set(api.load_dataset(options.name).subjects["subject"] if options.append else ())
    _summarise(dataset := api.import_dataset(**vars(options)))
    print("", *account_lines(dataset.accounts[-1]), sep="\n")
    if dataset.textless:
        return
    for example in examples(dataset, set(dataset.subjects["subject"]) - earlier):
        print("", *example_lines(example), sep="\n")


def _export(options: Namespace) -> None:
    write(api.export_dataset(options.name, table=options.table), options.out)


def _list(options: Namespace) -> None:
    for title, table in (("Datasets", api.list_datasets()), ("Runs", api.list_runs())):
        shown = table.drop(columns=["started", "dataset_id"], errors="ignore")
        print(f"{title}\n{as_text(shown) if len(shown) else 'None yet.'}\n")
    if names := model_files.names():
        print(
            "Model files", *(f"{name} {model_files.fault(name) or ''}" for name in names), sep="\n"
        )


def _describe(options: Namespace) -> None:
    dataset = api.load_dataset(options.name)
    _summarise(dataset)
    show(group_overview(dataset))
    if len(effects := effect_sizes(dataset)):
        print("Group means, and Hedges' g with its 95% interval:")
        show(effects)


def _quality(options: Namespace) -> None:
    dataset = api.load_dataset(options.name)
    write(table := api.quality(dataset), options.out)
    print(quality_summary(table), *warnings_from(table, dataset), sep="\n")
    if dataset.simulated:
        print(SIMULATED)


def _effects(options: Namespace) -> None:
    from dyslexcore.analyses.effects.fitting import (
        fit_effects,
        headline,
        methods_sentence,
        readable,
    )

    dataset = api.load_dataset(options.name)
    fitted = fit_effects(dataset, options.measure, options.by, options.adjust)
    print(headline(fitted), as_text(readable(fitted)), methods_sentence(fitted), sep="\n\n")
    print(*fitted.notes, *[SIMULATED] * dataset.simulated, sep="\n")
    write(mark_simulated(fitted.table, dataset.simulated), options.out)


def _relabel(options: Namespace) -> None:
    print(api.relabel(**vars(options)).notes[-1])


def _subset(options: Namespace) -> None:
    where: dict[str, list[str]] = {}
    for pair in options.where:
        fact, equals, value = map(str.strip, pair.partition("="))
        if not equals:
            raise InputError(
                "Write '{pair}' as FACT=VALUE, such as native_speaker=yes.",
                kind="bad_fact_pair",
                pair=pair,
            )
        where.setdefault(fact, []).append(value)
    options.where = where
    _summarise(api.subset_dataset(**vars(options)))


def _clean(options: Namespace) -> None:
    _summarise(api.clean_dataset(**vars(options)))


def _rename(options: Namespace) -> None:
    (api.rename_run if options.kind == "run" else api.rename_dataset)(
        options.name, options.new_name
    )
    print(f"The {options.kind} '{options.name}' is now '{options.new_name}'.")


def _delete(options: Namespace) -> None:
    kind, name = options.kind, options.name
    if kind == "model":
        _confirm(options, f"Delete the model file '{name}' for good?")
        api.delete_model(name)
    elif kind == "run":
        print(*upkeep.run_deletion(name).lines(), sep="\n")
        _confirm(options, "Delete for good?")
        api.delete_run(name)
    else:
        print(*upkeep.dataset_deletion(name, options.with_runs).lines(), sep="\n")
        _confirm(options, "Delete for good?")
        api.delete_dataset(name, with_runs=options.with_runs)
    print(f"Deleted the {kind} '{name}'.")


def _withdraw(options: Namespace) -> None:
    print(as_text(api.withdraw(options.name, options.subject, dry_run=True)))
    _confirm(options, f"Remove '{options.subject}' for good?")
    api.withdraw(options.name, options.subject)
    print(f"'{options.subject}' is withdrawn.", OUTSIDE_WORKSPACE)


def _confirm(options: Namespace, question: str) -> None:
    if options.yes:
        return
    if not (sys.stdin.isatty() and input(f"{question} Type yes: ").strip().lower() == "yes"):
        raise InputError("Nothing was deleted. Confirm with --yes.", kind="not_confirmed")


def _summarise(dataset: Dataset) -> None:
    from dyslexcore.quality.confounds import confound_warnings

    where = f"Stored as '{dataset.name}'" if dataset.name else "Not stored"
    print(f"{where}: {dataset.summary()}", dataset.source, *dataset.notes, sep="\n")
    for warning in (*quality_warnings(dataset), *confound_warnings(dataset)):
        print(warning)
    if dataset.simulated:
        print(SIMULATED)


COMMANDS = {
    "app": _app,
    "corpus": _corpus,
    "import": _import,
    "export": _export,
    "list": _list,
    "describe": _describe,
    "quality": _quality,
    "effects": _effects,
    "relabel": _relabel,
    "subset": _subset,
    "clean": _clean,
    "rename": _rename,
    "delete": _delete,
    "withdraw": _withdraw,
}
