"""What becomes of the columns that no format knows: facts, properties of the text, or measures."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

import pandas as pd

from dyslexcore.dataset.dataset import is_fixated
from dyslexcore.dataset.schema import MEASURES, TEXT_KEY
from dyslexcore.errors import InputError
from dyslexcore.importing.consistency import place
from dyslexcore.importing.fields import FIELDS, OWN
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.tables.cells import is_endless
from dyslexcore.messages import Note, listing

ABOUT_TEXT = re.compile(r"length|länge|(^|_)len$|freq|surpris|predictab|cloze", re.IGNORECASE)
NOTES = {
    "fact": "Kept as facts about subjects, not as measures: {columns}.",
    "property": "Kept as properties of the text, not as measures: {columns}.",
    "measure": "Kept as your own measures: {columns}.",
}


def own_names(rows: pd.DataFrame) -> list[str]:
    return [name for name in rows if name.startswith(OWN)]


def header_of(name: str) -> str:
    return name.removeprefix(OWN)


def final_name(name: str, ours: Collection[str] = ()) -> str:
    """The column's header, unless that is the name of one of ours."""
    header = header_of(name)
    return f"{header}_own" if header != name and header in (*FIELDS, *ours) else header


@dataclass
class OwnColumns:
    """`said` gives a header's kind if that was chosen, "" if just to keep it, and else None.

    Where `all_measures` is false, only numbers that behave like measures are such. Subjects
    that are `added` to a dataset bring no new measure.
    """

    said: Callable[[str], str | None]
    ledger: Ledger
    all_measures: bool
    added: bool

    def facts(self, rows: pd.DataFrame) -> list[str]:
        said = {name: self.said(header_of(name)) for name in own_names(rows)}
        return [
            name
            for name, kind in said.items()
            if kind == "fact" or (not kind and _is_fact(rows[name], rows["subject"]))
        ]

    def in_word_rows(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
        """The rows without the columns that are ignored, and the kinds of the others."""
        kinds = {name: self._kind(rows, name) for name in own_names(rows)}
        for name, kind in kinds.items():
            if kind == "measure":
                self._check_measure(rows, name)
        ignored = [name for name, kind in kinds.items() if kind == "ignored"]
        for name in ignored:
            self.ledger.unused["recordings", name] = self._why_ignored(rows, name)
            del kinds[name]
        return self.kept("recordings", rows.drop(columns=ignored), kinds), kinds

    def in_word_list(
        self, listed: pd.DataFrame, word: pd.Series
    ) -> tuple[pd.DataFrame, dict[str, str]]:
        """`word` is the same on all rows that list one word."""
        kinds = {}
        for name in own_names(listed):
            if listed[name].groupby(word).nunique().max() == 1:
                kinds[name] = "property"
            elif self.said(header_of(name)) is not None and "subject" in listed:
                kinds[name] = "extra"
            elif listed[name].notna().any():
                self.ledger.unused["words", name] = "it differs between the rows of one word"
        dropped = [name for name in own_names(listed) if name not in kinds]
        return self.kept("words", listed.drop(columns=dropped), kinds), kinds

    def kept(self, role: str, rows: pd.DataFrame, kinds: dict[str, str]) -> pd.DataFrame:
        """Record the kinds, and empty what no model or chart could take."""
        self.ledger.kinds |= {(role, name): kind for name, kind in kinds.items()}
        for kind, template in NOTES.items():
            names = [header_of(name) for name in kinds if kinds[name] == kind]
            if names and role in ("recordings", "fixations"):
                self.ledger.notes.append(
                    Note(template, kind=f"kept_as_{kind}", columns=listing(names, 30))
                )
        for name in kinds:
            if rows[name].dtype.kind == "f" and (endless := is_endless(rows[name])).any():
                self.ledger.notes.append(
                    Note(
                        "'{column}' is infinite or too large on {count:,} rows, and was left "
                        "empty there.",
                        kind="endless_values_emptied",
                        warning=True,
                        column=header_of(name),
                        count=endless.sum(),
                    )
                )
                rows = rows.assign(**{name: rows[name].mask(endless.to_numpy())})
        return rows

    def _kind(self, rows: pd.DataFrame, name: str) -> str:
        if said := self.said(header_of(name)):
            return said
        if _is_about_text(rows, name):
            return "property"
        wanted = said is not None or self.all_measures
        is_number = rows[name].dtype.kind == "f"
        if is_number and not self.added and (wanted or not _doubt(rows, name)):
            return "measure"
        return "extra" if wanted else "ignored"

    def _check_measure(self, rows: pd.DataFrame, name: str) -> None:
        header, values = header_of(name), rows[name]
        if values.dtype.kind != "f":
            raise InputError(
                "Column '{column}' holds text, so it cannot be a measure.",
                kind="text_as_measure",
                column=header,
            )
        if (endless := is_endless(values)).any():
            raise InputError(
                "{place}, column '{column}': {value:g} is too large to be true. Correct it or "
                "leave it empty.",
                kind="too_large",
                place=place(rows[endless.to_numpy()]),
                column=header,
                value=values[endless].iloc[0],
            )
        if not self.said(header) and (doubt := _doubt(rows, name)):
            self.ledger.notes.append(
                Note(
                    "models will read '{column}', but {doubt}. If it is no measure of reading, "
                    "have it ignored.",
                    kind="doubtful_measure",
                    warning=True,
                    column=header,
                    doubt=doubt,
                )
            )

    def _why_ignored(self, rows: pd.DataFrame, name: str) -> str:
        if rows[name].dtype.kind != "f":
            return "it is text that differs between trials and readers"
        return _doubt(rows, name) or "the dataset has no such measure"


def _is_fact(values: pd.Series, subjects: pd.Series) -> bool:
    """A number that is steady but for a few slips, such as a test score, is no measure."""
    distinct = values.groupby(subjects.to_numpy()).nunique()
    if distinct.max() <= 1 or values.dtype.kind != "f":
        return distinct.max() == 1
    counts = values.groupby(subjects.to_numpy()).value_counts()
    usual = counts.groupby(level=0).head(1)
    steady = usual[(distinct[usual.index.get_level_values(0)] == 1).to_numpy() & (usual > 1)]
    # A rare event, such as a blink, is 0 nearly everywhere.
    few_subjects = (distinct > 1).sum() <= max(1, len(distinct) / 5) and _any_but_zero(steady)
    return few_subjects or (usual.sum() >= 0.95 * counts.sum() and _mostly_not_zero(usual))


def _any_but_zero(counts: pd.Series) -> bool:
    return bool((counts.index.get_level_values(1) != 0).any())


def _mostly_not_zero(counts: pd.Series) -> bool:
    return bool((counts.index.get_level_values(1) != 0).mean() > 0.5)


def _varies_within_trials(rows: pd.DataFrame, name: str) -> bool:
    key = [column for column in ("subject", "reading") if column in rows]
    return (
        rows.groupby([*key, "trial" if "trial" in rows else "sentence"])[name].nunique().max() > 1
    )


def _is_about_text(rows: pd.DataFrame, name: str) -> bool:
    by_word = rows.groupby([key for key in ("trial", *TEXT_KEY) if key in rows])[name]
    if by_word.count().max() > 1:
        return by_word.nunique().max() == 1
    # With one reader a word, there is nobody to agree with.
    if not _varies_within_trials(rows, name):
        return False
    is_text = rows[name].dtype.kind != "f" or ABOUT_TEXT.search(header_of(name))
    return bool(is_text) or _varies_on_skipped_words(rows, name)


def _varies_on_skipped_words(rows: pd.DataFrame, name: str) -> bool:
    """Then it does not come from the reading of those words."""
    measures = rows.columns.intersection(list(MEASURES))
    return len(measures) > 0 and rows[name][~is_fixated(rows, measures).to_numpy()].nunique() > 1


def _doubt(rows: pd.DataFrame, name: str) -> str | None:
    """Why a column of numbers may be no measure of reading."""
    if not _varies_within_trials(rows, name):
        return "it is the same for all words of a trial"
    if _varies_on_skipped_words(rows, name):
        return "it has values for words that were never fixated"
    return None
