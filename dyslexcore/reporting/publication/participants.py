"""Who took part, and how they read, by group."""

from collections.abc import Iterator

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.facts import is_numeric, typed
from dyslexcore.dataset.schema import GROUP_NAMES, MEASURE_TITLES
from dyslexcore.quality.description import subject_means
from dyslexcore.reporting.publication.analyses import distinct
from dyslexcore.reporting.publication.codes import Codes, singles_out

MAIN_MEASURES = ("first_fixation_duration", "gaze_duration", "total_duration")
COLUMNS = ["characteristic", "group", "n", "mean", "sd", "percent"]


def participants(dataset: Dataset, codes: Codes) -> tuple[str, pd.DataFrame, pd.DataFrame]:
    """The caption, the table as it is shown, and its numbers."""
    subjects = dataset.subjects.set_index("subject")
    groups = subjects["label"].map(GROUP_NAMES).fillna("unlabelled").str.capitalize()
    rows: list[tuple] = [("Subjects", name, n) for name, n in groups.value_counts().items()]
    left_out = []
    titles = distinct(["Subjects", *(_title(codes.label(fact)) for fact in dataset.facts)])
    for fact, title in zip(dataset.facts, titles[1:], strict=True):
        values = typed(subjects[fact])
        if singles_out(dataset, fact):
            left_out.append(codes.label(fact))
        elif is_numeric(values):
            rows += _means(title, values, groups)
        else:
            rows += _shares(title, values.map(codes.label, "ignore"), groups)
    trials = dataset.words.groupby("subject")["trial"].nunique()
    rows += _means("Trials read", trials, groups)
    means = subject_means(dataset).set_index("subject")
    for name in [one for one in dataset.measures if one in MAIN_MEASURES] or dataset.measures[:3]:
        unit = f" ({dataset.units[name]})" if dataset.units[name] else ""
        rows += _means(MEASURE_TITLES.get(name, _title(name)) + unit, means[name], groups)
    data = pd.DataFrame([dict(zip(COLUMNS, row, strict=False)) for row in rows], columns=COLUMNS)
    data = data.astype(dict.fromkeys(COLUMNS[3:], float))
    cells = data.assign(cell=[_cell(row, groups) for _, row in data.iterrows()])
    shown = cells.pivot_table("cell", "characteristic", "group", "first", sort=False).fillna("")
    shown = shown.filter(["Dyslexia", "Control", "Unlabelled"]).rename_axis(columns=None)
    caption = (
        "The subjects who were tested: mean (SD), or number (%). Reading measures are each "
        "subject's mean over the words that they fixated."
    )
    if left_out:
        caption += f" Left out, as they could identify a person: {', '.join(left_out)}."
    return caption, shown.reset_index(names="Characteristic"), data


def _means(title: str, values: pd.Series, groups: pd.Series) -> Iterator[tuple]:
    for group, own in values.dropna().astype(float).groupby(groups):
        yield title, group, len(own), own.mean(), own.std()


def _shares(title: str, values: pd.Series, groups: pd.Series) -> Iterator[tuple]:
    counts = pd.crosstab(values.fillna("not known"), groups)
    for value, row in counts.iterrows():
        for group, count in row.items():
            yield f"{title}: {value}", group, count, None, None, 100 * count / counts[group].sum()


def _cell(row: pd.Series, groups: pd.Series) -> str:
    if pd.notna(row["percent"]):
        return f"{row['n']} ({row['percent']:.0f}%)"
    if pd.isna(row["mean"]):
        return str(row["n"])
    digits = 0 if abs(row["mean"]) >= 100 else 1 if abs(row["mean"]) >= 5 else 2
    text = f"{row['mean']:.{digits}f} ({row['sd']:.{digits}f})".removesuffix(" (nan)")
    return text if row["n"] == groups.eq(row["group"]).sum() else f"{text}, n = {row['n']}"


def _title(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")
