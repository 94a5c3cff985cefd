"""The commands for runs and models."""

import sys
from argparse import Namespace

from dyslexcore import api
from dyslexcore.attribution.baselines import baseline_name
from dyslexcore.cli.output import as_text, progress_bar, show, write
from dyslexcore.dataset.export import mark_simulated
from dyslexcore.errors import InputError
from dyslexcore.importing.choices import parse_columns
from dyslexcore.messages import Note, listing
from dyslexcore.notices import NO_DIAGNOSIS, SIMULATED
from dyslexcore.reporting.latex import table_one_latex
from dyslexcore.scoring.model import Model
from dyslexcore.stimulus.sources import describe_sources
from dyslexcore.workspace import runs as stored_runs
from dyslexcore.writing import write_file


def _evaluate(options: Namespace) -> None:
    from dyslexcore.evaluation import hold_out_results
    from dyslexcore.evaluation.intervals import run_intervals
    from dyslexcore.evaluation.notes import run_notes
    from dyslexcore.models.own_models import title_of

    options.features = parse_columns(options.features)
    with_sentences = vars(options).pop("sentences")
    with progress_bar() as progress:
        run = api.evaluate(**vars(options), progress=progress)
    settings = run.settings
    print(f"Run '{run.name}': {title_of(settings)} on {settings.dataset}, {settings.folds} folds")
    print(api.verdict(run), end="\n\n")
    if settings.adjust:
        print(f"Adjusted for: {', '.join(settings.adjust)}")
    if settings.measures and not settings.table_digest:
        print(f"Measures: {', '.join(settings.measures)}")
    if settings.sources:
        print(f"Stimulus: {describe_sources(settings.sources)}")
    for note in (*run.notes, *run_notes(run)):
        print(note)
    subjects, sequences = (
        run.subject_scores["subject"].nunique(),
        len(run.predictions) // settings.repeats,
    )
    print(f"Scored {subjects:,} subjects and {sequences:,} {settings.unit}s")
    metrics = run.metrics.drop(columns="pooled").merge(
        run_intervals(run).rename(columns={"value": "pooled"}), "right"
    )
    if not with_sentences:
        metrics = metrics[metrics["level"] == "subject"]
    metrics["level"] = metrics["level"].replace("sentence", settings.unit)
    names = {"mean": "mean_of_folds", "low": "pooled_95_low", "high": "pooled_95_high"}
    print(as_text(metrics.rename(columns=names)))
    if settings.hold_out:
        results = hold_out_results.readable(hold_out_results.part_results(run, run.dataset))
        print(f"Each held-out {settings.hold_out}, by subject, with 95% intervals:")
        print(as_text(results), hold_out_results.pooling_note(run), sep="\n")
    if settings.simulated:
        print(SIMULATED)


def _predictions(options: Namespace) -> None:
    run = api.load_run(options.run)
    write(mark_simulated(run.scores(options.level), run.settings.simulated), options.out)


def _folds(options: Namespace) -> None:
    write(api.load_run(options.run).folds, options.out)


def _explain(options: Namespace) -> None:
    from dyslexcore.attribution import word_properties as relations
    from dyslexcore.attribution import words
    from dyslexcore.attribution.word_properties import word_properties
    from dyslexcore.models.own_models import info_of

    out, relations_out = vars(options).pop("out"), vars(options).pop("relations")
    with progress_bar() as progress:
        table = api.explain(**vars(options), progress=progress)
    write(table, out)
    settings = api.load_run(options.run).settings
    info = info_of(settings)
    print(f"Baseline: {baseline_name(info, options.baseline, stimulus=bool(settings.sources))}.")
    if info.explains == "features":
        if relations_out:
            raise InputError(
                "--relations needs word attributions. Use a run of norms or of a network.",
                kind="no_attributions",
            )
        return
    share = words.sentence_totals(table)["converged"].mean()
    print(f"{share:.1%} of sentences converged.")
    if relations_out:
        readers = table if options.subject else table[table["label"].isin([1])]
        means = relations.word_means(readers, word_properties(api.load_run(options.run)))
        write(mark_simulated(means, "simulated" in table), relations_out)
        print(f"Spearman correlations:\n{as_text(relations.correlations(means))}")


def _rank(options: Namespace) -> None:
    from dyslexcore.attribution import ranking

    out = vars(options).pop("out")
    with progress_bar() as progress:
        table = api.rank(**vars(options), progress=progress)
    write(table, out)
    if options.level != "kind":
        print(ranking.verdict(table, options.level)[1])
        table = api.rank(options.run, level="kind")
    print(ranking.kinds_verdict(table))
    show(table)


def _table(options: Namespace) -> None:
    from dyslexcore.evaluation import table_one

    out, options.features = vars(options).pop("out"), parse_columns(options.features)
    with progress_bar() as progress:
        table = api.table(**vars(options), progress=progress)
    print(as_text(table_one.readable(table)), table_one.CAPTION, table_one.verdict(table), sep="\n")
    print(*table["sources"].unique(), *([SIMULATED] if "simulated" in table else []), sep="\n")
    if out and out.suffix.lower() == ".tex":
        write_file(out, table_one_latex(table).encode())
    elif out:
        write(table, out)


def _compare(options: Namespace) -> None:
    show(api.compare(**vars(options)))


def _permute(options: Namespace) -> None:
    with progress_bar() as progress:
        table = api.permutation_test(**vars(options), progress=progress)
    print(
        f"Observed {table['observed'][0]:.3f}; {len(table)} shuffles gave "
        f"{table['value'].mean():.3f} "
        f"on average and {table['value'].max():.3f} at most. p = {table['p'][0]:.3g}"
    )
    if "simulated" in table:
        print(SIMULATED)


def _check(options: Namespace) -> None:
    with progress_bar() as progress:
        table = api.check_attributions(**vars(options), progress=progress)
    for row in table.itertuples():
        print(f"{'passed' if row.passed else 'CAUTION':8}{row.verdict} {row.evidence}")
    if "simulated" in table:
        print(SIMULATED)


def _save(options: Namespace) -> None:
    api.save_model(options.run, options.file)
    print(f"Wrote the model of '{options.run}' to {options.file}")
    _print_card(api.load_model(options.file))


def _print_card(model: Model) -> None:
    for heading, text in model.card().items():
        print(f"{heading}: {text}")


def _validate(options: Namespace) -> None:
    from dyslexcore.scoring import validating
    from dyslexcore.scoring.warnings import dataset_warnings

    model, dataset = api.load_model(options.model), api.load_dataset(options.dataset)
    given = {"local_controls": options.local_controls, "feature_table": options.feature_table}
    with progress_bar() as progress:
        table = api.validate(model, dataset, **given, progress=progress)
    write(table, options.out)
    _print_card(model)
    print("", validating.verdict(table), as_text(validating.readable(table)), sep="\n")
    for warning in dataset_warnings(model, dataset):
        print(f"Warning: {warning}", file=sys.stderr)
    for note in validating.notes(model, table):
        print(note, file=sys.stderr if note.warning else sys.stdout)
    print(*[SIMULATED] * ("simulated" in table), NO_DIAGNOSIS, sep="\n")


def _predict(options: Namespace) -> None:
    from dyslexcore.scoring.local_controls import EXPLAINED_AS_TRAINED, advice
    from dyslexcore.scoring.predicting import baseline_of, metrics_of
    from dyslexcore.scoring.warnings import dataset_warnings, subject_warnings

    model, dataset = api.load_model(options.model), api.load_dataset(options.dataset)
    own, controls = options.feature_table, options.local_controls
    with progress_bar() as progress:
        table = api.predict(
            model, dataset, local_controls=controls, feature_table=own, progress=progress
        )
    write(table, options.out)
    concerned: dict[Note, list[str]] = {}
    for subject, row in table.set_index("subject").iterrows():
        for warning in subject_warnings(model, subject, row):
            concerned.setdefault(warning, []).append(subject)
    for warning, subjects in concerned.items():
        who = "" if len(subjects) == len(table) else f" ({listing(subjects)})"
        print(f"Warning: {warning}{who}", file=sys.stderr)
    for warning in dataset_warnings(model, dataset):
        print(f"Warning: {warning}", file=sys.stderr)
    if controls:
        print(advice(model, table["local_control"].sum()))
    if (metrics := metrics_of(model, table)) is not None:
        print(f"Subjects that were not in training, with 95% intervals:\n{as_text(metrics)}")
    if options.attributions:
        with progress_bar() as progress:
            words = api.explain_prediction(
                model, dataset, baseline=options.baseline, feature_table=own, progress=progress
            )
        write(words, options.attributions)
        print(f"Baseline: {baseline_of(model, options.baseline)}.")
        if controls:
            print(EXPLAINED_AS_TRAINED)
    print(NO_DIAGNOSIS)


def _report(options: Namespace) -> None:
    with progress_bar() as progress:
        api.report(
            options.runs,
            options.out,
            subject=options.subject,
            dataset=options.dataset,
            local_controls=options.local_controls,
            progress=progress,
        )
    print(f"Wrote the report to {options.out}")


def _publish(options: Namespace) -> None:
    if options.folder not in options.runs and options.folder in stored_runs.names():
        raise InputError(
            "'{name}' is a run. Name the folder last; for a folder of that name, write ./{name}.",
            kind="folder_forgotten",
            name=options.folder,
        )
    with progress_bar() as progress:
        notes = api.publish(**vars(options), progress=progress)
    for note in notes:
        print(note, file=sys.stderr if note.warning else sys.stdout)
    print(f"Wrote the publication to {options.folder}. Its README.txt lists what is in it.")


COMMANDS = {
    "evaluate": _evaluate,
    "table": _table,
    "predictions": _predictions,
    "folds": _folds,
    "explain": _explain,
    "rank": _rank,
    "compare": _compare,
    "permute": _permute,
    "check": _check,
    "save": _save,
    "predict": _predict,
    "validate": _validate,
    "report": _report,
    "publish": _publish,
}
