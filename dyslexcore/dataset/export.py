"""Tables as CSV that is safe to open in a spreadsheet."""

import codecs

import pandas as pd

FORMULA_START = r"'*[=+\-@\t\r]"


def mark_simulated(table: pd.DataFrame, simulated: bool) -> pd.DataFrame:
    return table.assign(simulated=True) if simulated else table


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV in which text that starts like a formula has a leading apostrophe."""
    guarded = table.copy()
    for name in table.select_dtypes(include=["str", "object"]):
        guarded[name] = _guard(table[name])
    guarded.columns = _guard(pd.Series(table.columns))
    return guarded.to_csv(index=False, lineterminator="\n").encode()


def for_excel(content: bytes) -> bytes:
    """Excel reads a CSV as UTF-8 only if it starts with a byte order mark."""
    return codecs.BOM_UTF8 + content.removeprefix(codecs.BOM_UTF8)


def _guard(cells: pd.Series) -> pd.Series:
    cells = cells.astype("str")
    return cells.mask(cells.str.match(FORMULA_START), "'" + cells)
