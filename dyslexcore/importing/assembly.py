"""Put the rows that were read together into a dataset, and check that nothing was lost."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.history import RowUse
from dyslexcore.dataset.languages import language_code
from dyslexcore.dataset.schema import MEASURES
from dyslexcore.dataset.word_table import assemble
from dyslexcore.errors import InputError
from dyslexcore.importing import consistency, first_pass, plausibility, recordings
from dyslexcore.importing.alignment import without_text, word_lists
from dyslexcore.importing.alignment.fixations import KEPT, from_fixations
from dyslexcore.importing.alignment.word_rows import FROM_FILE, from_word_rows
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.fields import RECORDED
from dyslexcore.importing.gaze import lines
from dyslexcore.importing.gaze.samples import Detector
from dyslexcore.importing.ledger import milliseconds
from dyslexcore.importing.own_columns import OwnColumns, final_name
from dyslexcore.importing.people import split_people
from dyslexcore.importing.reader import Reader
from dyslexcore.messages import Option, listing

ONLY_TRIAL = "recording"


@dataclass
class Assembly:
    """`codes` has 1 or 0 for each label, by the role of its files."""

    reader: Reader
    choices: Choices
    codes: Mapping[str, Mapping[str, int]]
    before: Dataset | None

    def __post_init__(self) -> None:
        self.ledger = self.reader.ledger
        self.role = next(role for role in RECORDED if self.reader.batches(role))
        self.detector = Detector(self.choices, self.ledger, self.reader.kind_of)
        self.formats = [batch.layout.format for batch in self.reader.batches(self.role)]
        all_measures = all(layout.own_measures == "all" for layout in self.formats)
        self.own = OwnColumns(self.reader.kind_of, self.ledger, all_measures, bool(self.before))

    def dataset(
        self, leaving_out: Mapping[str, Callable[[pd.DataFrame], pd.Series]]
    ) -> tuple[Dataset, tuple[RowUse, ...]]:
        rows, listed = self._recorded(leaving_out), self._take("words")
        textless = self._is_textless(rows, listed)
        if self.choices.correct_lines and (textless or self.role == "recordings"):
            raise lines.cannot_correct()
        if self.role == "samples":
            self.ledger.stop_if_asking()
            rows = self.detector.fixations(_of_the_only_text(rows, listed))
        if listed is not None and self.role != "recordings":
            listed = self._tied(listed, rows)
        self.ledger.stop_if_asking()
        subjects = self._take("subjects")
        simulated = any(_says(table, "simulated") for table in (rows, subjects))
        language = self.choices.language or _says(subjects, "language")
        rows, people = split_people(
            rows.drop(columns=["simulated", "textless"], errors="ignore"),
            self.role,
            subjects,
            self.own,
        )
        if self.role == "recordings":
            words, parts, uses = self._of_words(rows, listed)
        elif textless:
            words, parts, uses = self._of_trace(rows)
        else:
            words, parts, uses = self._of_fixations(rows, listed)
        del rows
        if self.before:
            computed = [name for name in MEASURES if self.reader.choices.columns.get(name) == ""]
            words = words.drop(columns=computed, errors="ignore")
        if self.choices.strict_first_pass:
            self.ledger.notes.append(first_pass.STRICT)
        plausibility.check_words(words, self.ledger.notes)
        names = listing(name for batch in self.ledger.batches for name in batch.names)
        dataset = assemble(
            words.rename(columns=final_name),
            people.rename(columns=final_name),
            language=language_code(str(language or "")) or None,
            simulated=simulated,
            textless=textless,
            strict_first_pass=bool(self.choices.strict_first_pass),
            source=f"Imported from {names}, as "
            f"{listing(dict.fromkeys(layout.name for layout in self.formats))}.",
            notes=tuple(self.ledger.notes),
            **parts,
        )
        return dataset, uses

    def _is_textless(self, rows: pd.DataFrame, listed: pd.DataFrame | None) -> bool:
        said = self.choices.textless
        if said and listed is not None:
            raise InputError(
                "{file} gives a text, but these recordings are to have none ({option}). Leave "
                "out one or the other.",
                kind="text_for_textless",
                file=listed.index[0][0],
                option=Option("textless"),
            )
        if said is None and listed is None:
            return self.role == "samples" or bool(_says(rows, "textless"))
        return bool(said)

    def _take(self, role: str) -> pd.DataFrame | None:
        if (rows := self.reader.take(role)) is None:
            return None
        if "label" in rows:
            rows["label"] = rows["label"].map(self.codes[role]).astype("Int8")
        if role == self.role:
            consistency.one_spelling(rows, "subject")
            if self.choices.join_recordings or self._subjects_are_recordings():
                recordings.ask_about_pairs(
                    rows["subject"], self.choices.join_recordings, self.ledger
                )
        return recordings.joined(rows) if self.choices.join_recordings else rows

    def _subjects_are_recordings(self) -> bool:
        layouts = (batch.layout.headers for batch in self.reader.batches(self.role))
        return any(
            fields["subject"] == fields.get("session") or fields["subject"][0].startswith("@")
            for fields in layouts
        )

    def _recorded(
        self, leaving_out: Mapping[str, Callable[[pd.DataFrame], pd.Series]]
    ) -> pd.DataFrame:
        rows = self._take(self.role)
        assert rows is not None
        if self.role == "samples" and "trial" not in rows:
            rows["trial"] = ONLY_TRIAL
        rows = recordings.without_trials(rows, self.role, self.choices.without_trials, self.ledger)
        for reason, test in leaving_out.items():
            rows = self.ledger.without(self.role, rows, test(rows), reason)
        if "left_x" in rows or "right_x" in rows:
            return rows
        return recordings.one_eye(rows, self.role, self.choices.eye, self.ledger)

    def _tied(self, listed: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
        batch = self.reader.batches("words")[0]
        if batch.layout.headers.get("trial") == ("@file",):
            listed = word_lists.named_as_trials(listed, rows)
        word_lists.ask_which_text(listed, rows, batch, self.choices, self.ledger)
        return listed

    def _units(self) -> dict[str, str]:
        return {name: unit for layout in self.formats for name, unit in layout.units.items()}

    def _of_fixations(
        self, rows: pd.DataFrame, listed: pd.DataFrame | None
    ) -> tuple[pd.DataFrame, dict, tuple[RowUse, ...]]:
        words, fixations, boxes = from_fixations(rows, listed, self.own, self.choices)
        off_words = fixations.loc[fixations["position"].isna(), "duration"].sum()
        uses = self.ledger.row_uses(
            "fixations", len(fixations), words["total_duration"].sum() + off_words
        )
        units = {name: "px" for name, measure in MEASURES.items() if not measure.unit}
        units |= self._units() if "saccade_distance" in fixations else {}
        fixations = fixations.rename(columns=lambda name: final_name(name, KEPT))
        return words, {"units": units, "fixations": fixations, "boxes": boxes}, uses

    def _of_trace(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict, tuple[RowUse, ...]]:
        words, fixations = without_text.from_trace(rows, self.own)
        self.ledger.notes += without_text.unit_warnings(words, self.before)
        uses = self.ledger.row_uses("fixations", len(fixations), fixations["duration"].sum())
        fixations = fixations.rename(columns=lambda name: final_name(name, KEPT))
        return words, {"fixations": fixations}, uses

    def _of_words(
        self, rows: pd.DataFrame, listed: pd.DataFrame | None
    ) -> tuple[pd.DataFrame, dict, tuple[RowUse, ...]]:
        words, measures = from_word_rows(rows, listed, self.own)
        uses = self.ledger.row_uses(
            self.role, words.pop(FROM_FILE).count(), milliseconds(words).sum()
        )
        words = first_pass.as_chosen(words, bool(self.choices.strict_first_pass), self.ledger.notes)
        return words, {"units": self._units() | dict.fromkeys(map(final_name, measures), "")}, uses


def _of_the_only_text(rows: pd.DataFrame, listed: pd.DataFrame | None) -> pd.DataFrame:
    """Samples that name no trial need none where the words file has one text."""
    if listed is None or "trial" not in listed or listed["trial"].nunique() != 1:
        return rows
    return rows.assign(trial=rows["trial"].replace(ONLY_TRIAL, listed["trial"].iloc[0]))


def _says(table: pd.DataFrame | None, column: str) -> object:
    """The first value of a column that holds one for the whole study."""
    if table is None or column not in table:
        return None
    return next(filter(None, table[column].dropna().unique()), None)
