"""Cells of text as ids, numbers and labels, with an error for whatever is ambiguous."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from dyslexcore.data.schema import value_key
from dyslexcore.errors import InputError, listing
from dyslexcore.importing.tables import Table

MISSING = ("", ".", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "<na>")
PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
GROUPED_NUMBER = {
    decimal: re.compile(
        rf"[+-]?[1-9]\d?\d?((?P<separator>[{other} '’\xa0\u202f])\d\d\d)+([{decimal}]\d+)?"
    )
    for decimal, other in (".,", ",.")
}
EITHER_MARK = re.compile(r"[+\-−]?[1-9]\d?\d?([.,])\d{3}(\1\d{3})*")
DECIMAL = re.compile(r"[+\-−]?(\d*|\d{1,3}([., ]\d{3})+)(?P<mark>[.,])\d+([eE][+-]?\d+)?")
UNKNOWN = {*MISSING, "unknown", "?", "undefined"}
DYSLEXIA = {"1", "0.5", "yes", "y", "true", "dyslexia", "dyslexic", "dys"}
CONTROL = {
    *("0", "-0.5", "-1", "no", "n", "false", "control", "controls", "typical"),
    *("non-dyslexic", "non dyslexic", "nondyslexic", "no dyslexia"),
}


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING)


def text(table: Table, header: str) -> pd.Series:
    """Only an empty cell is missing: `NA` and `.` can be words."""
    cells = table.cells[header]
    return cells.mask(cells == "")


def ids(table: Table, header: str) -> pd.Series:
    """Ids stay text. `NA` may be someone's initials, but among numbers it is a gap."""
    cells = table.cells[header]
    distinct = cells.drop_duplicates()
    numbered = distinct[~is_missing(distinct)].str.fullmatch(r"\d+([.,]0+)?")
    gaps = is_missing(cells) if numbered.any() and numbered.all() else cells.isin(["", "."])
    table.refuse(header, gaps, "is no id. Fill it in on every row.")
    # Tools that hold whole numbers as floats write 1 as 1.0.
    return cells.str.replace(r"[.,]0+$", "", regex=True) if numbered.all() else cells


def numbers(table: Table, header: str) -> pd.Series:
    cells = table.cells[header]
    codes, distinct = cells.factorize()
    spellings = distinct.tolist()
    decimal = _decimal_mark(table, header, spellings)
    values = pd.Series(np.array([_number(cell, decimal) for cell in spellings])[codes], cells.index)
    table.refuse(header, np.isinf(values), "is not a number. Correct it or leave it empty.")
    return values


def whole_numbers(table: Table, header: str) -> pd.Series:
    values = numbers(table, header)
    bad = ~values.between(0, 1e9) | (values % 1 != 0)
    table.refuse(header, bad, "is not a whole number from 0 up. Number every row.")
    return values.astype("int64")


def numbers_or_text(table: Table, header: str) -> pd.Series:
    """A column of the user's own: numbers if most of its cells are."""
    cells = table.cells[header]
    present = cells[~is_missing(cells)]
    numeric = present.str.fullmatch(r"[+\-−]?[\d.,]*\d([eE][+-]?\d+)?")
    is_code = present.str.match(r"0\d").any()
    return numbers(table, header) if numeric.mean() > 0.8 and not is_code else text(table, header)


def labels(
    table: Table,
    header: str,
    positive: str | None,
    control: Collection[str] = (),
    leave_out: Collection[str] = (),
) -> pd.Series:
    """1 for dyslexia, 0 for control, empty where unknown or left out."""
    cells = table.cells[header]
    spelling = {cell: value_key(cell) for cell in cells.unique()}
    values = set(spelling.values()) - UNKNOWN - set(map(value_key, leave_out))
    controls = values & (CONTROL | set(map(value_key, control)))
    where = f"{table.name}, column '{header}' has the labels {listing(sorted(values))}"
    if positive is None:
        dyslexia = values & DYSLEXIA - controls
        if values - dyslexia - controls or {"0", "-1"} <= values or {"1", "0.5"} <= values:
            raise InputError(
                f"{where}. Use 1 for dyslexia and 0 for control, name the value that means "
                "dyslexia with --positive, or say that this is no label with --column label=."
            )
    else:
        dyslexia = {value_key(positive)}
        others = values - dyslexia
        if len(others) > 1 and not (others <= controls and (control or dyslexia <= values)):
            raise InputError(
                f"{where}, and --positive is '{positive}'. Name each other one with --control or "
                "--leave-out."
            )
        controls = others
    codes = dict.fromkeys(dyslexia, 1) | dict.fromkeys(controls, 0)
    return cells.map({cell: codes.get(key) for cell, key in spelling.items()}).astype("Int8")


def _number(cell: str, decimal: str) -> float:
    """NaN for a missing value, and infinity for what is no number."""
    if cell.lower() in MISSING:
        return np.nan
    cell = cell.replace("−", "-")
    if grouped := GROUPED_NUMBER[decimal].fullmatch(cell):
        cell = cell.replace(grouped["separator"], "")
    cell = cell.replace(decimal, ".")
    return float(cell) if PLAIN_NUMBER.fullmatch(cell) else np.inf


def _decimal_mark(table: Table, header: str, spellings: list[str]) -> str:
    """Tell `1,234` and `1.234` from thousands by the column's other cells, else the file's."""
    if len(marks := _certain_marks(spellings)) == 1:
        return marks.pop()
    if not marks and not any(map(EITHER_MARK.fullmatch, spellings)):
        return "."
    cells = table.cells[header]
    commas = cells.str.contains(",", regex=False)
    if marks:
        table.refuse(header, commas, "has a decimal comma among decimal points. Use one of them.")
    marks = _certain_marks([cell for name in table.cells for cell in table.cells[name].unique()])
    if len(marks) == 1:
        return marks.pop()
    unclear = cells.str.contains(r"\d[.,]\d") if table.separator == ";" else commas
    table.refuse(
        header, unclear, "could be a decimal or thousands. Save it without thousands separators."
    )
    return "."


def _certain_marks(spellings: list[str]) -> set[str]:
    decimals = (DECIMAL.fullmatch(cell) for cell in spellings if not EITHER_MARK.fullmatch(cell))
    return {match["mark"] for match in decimals if match}
