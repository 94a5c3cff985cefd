"""The tables of a paper."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from dyslexcore.analyses.effects.fitting import readable
from dyslexcore.dataset.export import csv_bytes, for_excel, mark_simulated
from dyslexcore.evaluation import hold_out_results, table_one
from dyslexcore.evaluation.intervals import metric_intervals, paired_differences
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.messages import Note, Option, signed, with_simulated_notice
from dyslexcore.models.protocols import PAPER
from dyslexcore.models.registry import BASELINE
from dyslexcore.reporting.methods import threshold_phrase
from dyslexcore.reporting.publication.analyses import Analysis
from dyslexcore.reporting.publication.codes import Codes, follows_ids
from dyslexcore.reporting.publication.participants import participants

HEADINGS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "recall": "Sensitivity",
    "specificity": "Specificity",
    "brier": "Brier score",
    "r": "r",
    "r2": "R²",
    "mae": "MAE",
    "rmse": "RMSE",
}


@dataclass(frozen=True, eq=False)
class Table:
    """`shown` is for readers, with words in its first `left` columns; `data` is not rounded."""

    name: str
    caption: str
    shown: pd.DataFrame
    data: pd.DataFrame
    left: int = 1
    by: str | None = None

    def markdown(self) -> str:
        rows = [list(self.shown), ["---"] * self.shown.shape[1], *self.shown.to_numpy().tolist()]
        lines = (" | ".join(str(cell).replace("|", r"\|") for cell in row) for row in rows)
        return "".join(f"| {line} |\n" for line in lines) + f"\n{self.caption}\n"

    def marked(self, simulated: bool) -> Self:
        caption = with_simulated_notice(self.caption, simulated)
        return replace(self, caption=caption, data=mark_simulated(self.data, simulated))

    def coded(self, codes: Codes) -> Self:
        shown, data = codes.cells(self.shown), codes.cells(self.data)
        return replace(self, caption=codes.prose(self.caption), shown=shown, data=data)


def tables_of(analysis: Analysis, codes: Codes) -> list[Table]:
    simulated = analysis.main.settings.simulated
    return [table.marked(simulated).coded(codes) for table in _tables(analysis, codes)]


def csv_files(
    analysis: Analysis, codes: Codes, start: str, tables: Sequence[Table]
) -> dict[str, bytes]:
    """The numbers that training again must give, by their path."""
    data = {f"tables/{start}{table.name}.csv": table.data for table in tables}
    data |= {f"scores/{start}{name}.csv": rows for name, rows in _scores(analysis, codes).items()}
    return {path: as_csv(rows) for path, rows in data.items()}


def for_readers(note: Note) -> str:
    """Without the subjects that it lists, and without its advice on options."""
    sentences = re.split(r"(?<=\.) ", note.template)
    unwanted = [name for name, value in note.fields.items() if isinstance(value, Option)]
    kept = [one for one in sentences if not any(f"{{{name}}}" in one for name in unwanted)]
    fields = (
        note.fields | {"subjects": "not named here"} if "subjects" in note.fields else note.fields
    )
    return str(Note(" ".join(kept).replace(": {subjects}", ""), kind=note.kind, **fields))


def as_csv(rows: pd.DataFrame) -> bytes:
    return for_excel(csv_bytes(rows))


def _scores(analysis: Analysis, codes: Codes) -> dict[str, pd.DataFrame]:
    """Every held-out score, and the folds."""

    def of_all(level: str) -> pd.DataFrame:
        rows = {title: run.scores(level) for title, run in analysis.titled.items()}
        table = pd.concat(rows, names=["model"]).reset_index("model").reset_index(drop=True)
        return table.assign(model=table["model"].map({one: codes.prose(one) for one in rows}))

    tables = {
        "subject_scores": of_all("subject"),
        "sentence_scores": of_all("sentence"),
        "folds": analysis.main.folds,
    }
    tables = {name: codes.rows(rows) for name, rows in tables.items()}
    own = analysis.main.settings
    if codes.of and (own.splits_digest or own.hold_out):
        # The user's folds may be numbered in the order of the ids.
        folds = tables["folds"].query("role == 'test'")["fold"].unique()
        numbers = {fold: at for at, fold in enumerate(folds)}
        tables = {
            name: rows.assign(fold=rows["fold"].map(numbers)).sort_values(
                ["subject", "fold"], kind="stable"
            )
            for name, rows in tables.items()
        }
    return {name: mark_simulated(rows, own.simulated) for name, rows in tables.items()}


def results_table(analysis: Analysis) -> Table:
    """A row for each model: its subjects' pooled metrics, and what it gains over reading speed."""
    main, titled = analysis.main, analysis.titled
    reference = next((run for run in titled.values() if run.settings.model == BASELINE), main)
    is_paired = len(titled) > 1 and not has_one_group(main)
    rows = []
    for title, run in titled.items():
        own = metric_intervals(run.subject_scores).set_index("metric")
        own = own.loc[[name for name in HEADINGS if name in own.index]]
        if is_paired and run is not reference:
            own.loc["difference"] = (
                paired_differences([run], reference).iloc[0, -3:].astype(float).array
            )
        rows.append(own.reset_index().assign(model=title))
    data = pd.concat(rows, ignore_index=True)[["model", "metric", "value", "low", "high"]]
    cells = data.assign(cell=[_estimate(*row) for row in data.iloc[:, 1:].to_numpy()])
    shown = cells.pivot_table("cell", "model", "metric", "first", sort=False).fillna("")
    shown = shown.loc[list(titled)].filter([*HEADINGS, "difference"]).reset_index(names="Model")
    shown = shown.rename(columns=HEADINGS | {"difference": "Difference"}).rename_axis(columns=None)
    caption = _results_caption(analysis, analysis.title_of(reference) if is_paired else None)
    return Table("results", caption, shown, data)


def _tables(analysis: Analysis, codes: Codes) -> Iterator[Table]:
    yield Table("participants", *participants(analysis.tested, codes))
    yield results_table(analysis)
    main, subjects = analysis.main, analysis.dataset.subjects
    fact = main.settings.hold_out
    if fact and not (codes.of and follows_ids(subjects[fact], subjects["subject"])):
        data = hold_out_results.part_results(main, main.dataset)
        caption = f"‘{analysis.title_of(main)}’ on each held-out {fact}, with 95% intervals."
        shown = hold_out_results.readable(data).astype("str").fillna("")
        yield Table("held_out", f"{caption} {hold_out_results.pooling_note(main)}", shown, data)
    if not isinstance(effects := analysis.effects, Note):
        start = (
            f"{effects.title}: the fixed effects of a mixed model of {effects.subjects} subjects."
        )
        caption = " ".join([start, *map(for_readers, effects.notes)])
        yield Table("effects", caption, readable(effects).astype("str").fillna(""), effects.table)
    if rows := _paper_rows(analysis.runs):
        data = table_one.assemble(rows).drop(columns="run")
        yield Table("table_1", table_one.caption(data), table_one.readable(data), data, 3, "Level")


def _paper_rows(runs: Sequence[Run]) -> list[Run]:
    """Two or more, and the first that was given of each."""
    rows = {
        (run.settings.model, run.settings.stimulus): run
        for run in reversed(runs)
        if run.settings.protocol == PAPER
        and not (run.settings.own_model or run.settings.target or has_one_group(run))
    }
    found = [rows[row] for row in table_one.ROWS if row in rows]
    return found if len(found) > 1 else []


def _results_caption(analysis: Analysis, reference: str | None) -> str:
    own, count = analysis.main.settings, analysis.main.subject_scores["subject"].nunique()
    task = f"Predicting {own.target}" if own.target else "Telling dyslexia from controls"
    sentences = [
        f"{task} in {count} held-out subjects: the scores of {own.folds} test folds, pooled"
        + (f" and averaged over {own.repeats} repeats." if own.repeats > 1 else "."),
        "Brackets hold 95% intervals from resampling subjects.",
    ]
    cuts = {title: threshold_phrase(run.settings) for title, run in analysis.titled.items()}
    if own.target:
        sentences.append("MAE is the mean absolute error, and RMSE the root mean squared error.")
    elif len(set(cuts.values())) == 1:
        sentences.append(f"Scores are {threshold_phrase(own)}.")
    else:
        sentences += [f"‘{title}’ is {cut}." for title, cut in cuts.items()]
    if reference:
        metric = "r" if own.target else "AUC"
        sentences.append(f"The difference is in {metric}, from ‘{reference}’ on the same folds.")
    return " ".join(sentences)


def _estimate(metric: str, value: float, low: float, high: float) -> str:
    if pd.isna(value):
        return ""
    if metric == "difference":
        return f"{signed(value, 3)} [{signed(low)}, {signed(high)}]"
    digits = 3 if metric in ("auc", "r", "brier") else 2
    return f"{value:.{digits}f}" + ("" if pd.isna(low) else f" [{low:.2f}, {high:.2f}]")
