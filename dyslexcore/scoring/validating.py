"""A trained model's figures on another cohort."""

import numpy as np
import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.schema import MEASURE_TITLES
from dyslexcore.evaluation.intervals import Estimate, metric_intervals
from dyslexcore.messages import Note
from dyslexcore.models.tasks import REGRESSION
from dyslexcore.scoring import local_controls, validity
from dyslexcore.scoring.model import Model
from dyslexcore.scoring.predicting import threshold_of, unseen
from dyslexcore.scoring.validity import UNKNOWN

SHIFT = "shift_"
LARGE_SHIFT = 1  # in SDs between the training subjects
TITLES = {
    **REGRESSION.metrics,
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "brier": "Brier score",
    "calibration_intercept": "Calibration intercept (ideally 0)",
    "calibration_slope": "Calibration slope (ideally 1)",
    "threshold": "Threshold",
    "subjects": "Subjects in these figures",
    "dyslexia": "With dyslexia",
    "controls": "Controls",
    "local_controls": "Left out: local controls",
    "in_training": "Left out: were in training",
    "unknown": "Left out: no label or no score",
}


def figures(model: Model, dataset: Dataset, predicted: pd.DataFrame) -> pd.DataFrame:
    """From a table of `predict`. What the subjects leave undefined is NaN."""
    new, regression = unseen(predicted), bool(model.settings.target)
    truth = "target" if regression else "label"
    known = new.dropna(subset=truth) if truth in new else new[:0]
    rows = _regression(known) if regression else _classification(known)
    local, seen = np.sum(predicted.get("local_control", 0)), predicted["in_training"].sum()
    plain: dict[str, float] = {"subjects": len(known)}
    if not regression:
        plain = {"threshold": threshold_of(model, predicted)} | plain
        plain |= {"dyslexia": (known["label"] == 1).sum(), "controls": (known["label"] == 0).sum()}
        plain["local_controls"] = local
    plain |= {"in_training": seen, "unknown": len(predicted) - len(known) - local - seen}
    rows |= {name: (value, np.nan, np.nan) for name, value in plain.items()}
    here = validity.levels(dataset, new["subject"], model.settings.measures)
    for name in model.settings.measures:
        rows[SHIFT + name] = validity.shift(here, model.training.get("levels", {}), name)
    table = pd.DataFrame(list(rows.values()), list(rows), ["value", "low", "high"], float)
    return table.reset_index(names="metric")


def verdict(table: pd.DataFrame) -> str:
    """The `figures` in a sentence."""
    rows = table.set_index("metric")
    names = {"auc": "AUC", "r": "r", "sensitivity": "sensitivity", "specificity": "specificity"}
    parts = [
        "{} {value:.2f} ({low:.2f} to {high:.2f})".format(title, **rows.loc[name])
        for name, title in names.items()
        if name in rows.index and rows.loc[name].notna()["value"]
    ]
    if not parts:
        return "Too few subjects are new to the model and have a known truth to test it on."
    return f"On {rows['value']['subjects']:.0f} new subjects: {', '.join(parts)}."


def notes(model: Model, table: pd.DataFrame) -> list[Note]:
    """What a reader of the `figures` should know."""
    values, found = table.set_index("metric")["value"], []
    if seen := int(values["in_training"]):
        text = "{count} subjects were in the training data, and are left out."
        found.append(Note(text, kind="training_subjects_left_out", count=seen))
    shifts = table[table["metric"].str.startswith(SHIFT)]
    large = shifts[(shifts["value"].abs() >= LARGE_SHIFT) & (shifts["low"] * shifts["high"] > 0)]
    if len(large):
        found.append(
            Note(
                "These measures are far from the training study's, in its SDs: {shifts}.",
                kind="measures_shifted",
                warning=True,
                shifts=[f"{_measure(row.metric)} {row.value:+.1f}" for row in large.itertuples()],
            )
        )
    if "levels" not in model.training:
        text = "This model file is too old to tell the measures' shifts. Save its run again."
        found.append(Note(text, kind="shifts_unknown"))
    if not model.settings.target:
        found.append(local_controls.advice(model, int(values["local_controls"])))
    return found


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """The `figures` in a researcher's words."""
    titles = [TITLES.get(name) or f"Shift (SDs): {_measure(name)}" for name in table["metric"]]
    values = [
        "" if np.isnan(row.value) else f"{row.value:.{3 if row.value % 1 or row.low <= 1 else 0}f}"
        for row in table.itertuples()
    ]
    ranges = [
        "" if np.isnan(row.low) else f"{row.low:.3f} to {row.high:.3f}"
        for row in table.itertuples()
    ]
    return pd.DataFrame({"figure": titles, "value": values, "95% interval": ranges})


def _measure(metric: str) -> str:
    return MEASURE_TITLES.get(name := metric.removeprefix(SHIFT), name)


def _classification(known: pd.DataFrame) -> dict[str, Estimate]:
    known = known[["subject", "label", "score", "flagged"]].astype({"label": int, "flagged": bool})
    own = _intervals(known)
    intercept, slope = validity.calibration(known["score"].to_numpy(), known["label"].to_numpy())
    return {
        "auc": own.get("auc", UNKNOWN),
        "sensitivity": own.get("recall", UNKNOWN),
        "specificity": own.get("specificity", UNKNOWN),
        "brier": own.get("brier", UNKNOWN),
        "calibration_intercept": intercept,
        "calibration_slope": slope,
    }


def _regression(known: pd.DataFrame) -> dict[str, Estimate]:
    own, intercept, slope = {}, UNKNOWN, UNKNOWN
    if len(known) > 2 and known["target"].nunique() > 1:
        own = _intervals(known)
        intercept, slope = validity.linear_calibration(
            *known[["score", "target"]].to_numpy(float).T
        )
    rows = {name: own.get(name, UNKNOWN) for name in REGRESSION.metrics}
    return rows | {"calibration_intercept": intercept, "calibration_slope": slope}


def _intervals(known: pd.DataFrame) -> dict[str, Estimate]:
    if len(known) < 2:
        return {}
    rows = metric_intervals(known).itertuples()
    return {row.metric: (row.value, row.low, row.high) for row in rows}
