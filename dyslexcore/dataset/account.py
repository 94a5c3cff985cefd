"""What became of every column and row of an import."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd


class ColumnUse(NamedTuple):
    """`fate` is used, kept or ignored; `detail` is the field, the kind, or the reason."""

    files: str
    contents: str
    column: str
    fate: str
    detail: str
    is_label: bool = False
    is_empty: bool = False


class RowUse(NamedTuple):
    """`fate` is read, used or left out. `example` is the place of one such row."""

    contents: str
    fate: str
    reason: str
    rows: int
    ms: float
    example: str = ""


@dataclass(frozen=True)
class Account:
    """One import. `choices` are those that it ran with, as in a saved mapping."""

    column_uses: tuple[ColumnUse, ...]
    row_uses: tuple[RowUse, ...]
    choices: dict[str, Any]

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Account":
        return cls(
            tuple(ColumnUse(*use) for use in saved["column_uses"]),
            tuple(RowUse(*use) for use in saved["row_uses"]),
            saved["choices"],
        )

    @property
    def columns(self) -> pd.DataFrame:
        uses = pd.DataFrame(self.column_uses, columns=ColumnUse._fields)
        return uses.drop(columns=["is_label", "is_empty"])

    @property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(self.row_uses, columns=RowUse._fields)
