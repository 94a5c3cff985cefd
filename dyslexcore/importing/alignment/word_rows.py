"""From rows of words with their measures to the word table."""

import pandas as pd

from dyslexcore.dataset.schema import FIXATION_COUNTS, FIXATION_TIMES, MEASURES, TEXT_KEY
from dyslexcore.errors import InputError
from dyslexcore.importing.alignment import positions, texts
from dyslexcore.importing.alignment.areas import ESTIMATED, are_characters, landings
from dyslexcore.importing.alignment.trials import match_trials
from dyslexcore.importing.fields import BOX, TEXT_FIELDS
from dyslexcore.importing.own_columns import OwnColumns, header_of
from dyslexcore.messages import Note, Option

FROM_FILE = "from a file"  # tells a file's rows from the skipped words that are added


def from_word_rows(
    rows: pd.DataFrame, listed: pd.DataFrame | None, own: OwnColumns
) -> tuple[pd.DataFrame, list[str]]:
    """The completed rows, and the user's own measures among them."""
    name, unsplit, notes = rows.index[0][0], "sentence" not in rows, own.ledger.notes
    if "order" in rows and "word" in rows and are_characters(rows["word"]):
        raise InputError(
            "{name}: the interest areas are characters, whose measures do not add up to a word's. "
            "Import the fixation report, and give this file with {words_option}.",
            kind="areas_are_characters",
            name=name,
            words_option=Option("words"),
        )
    rows = _empty_skipped_words(_without_empty_columns(_with_landings(rows, notes), own))
    rows = positions.with_repeats_numbered(positions.parted(rows, notes), notes)
    if "order" in rows or "session" in rows or (unsplit and listed is None):
        lists_skipped = rows.filter(FIXATION_TIMES).isna().all(axis=1).any() and "order" in rows
        rows = match_trials(rows, notes)
        if lists_skipped and listed is None:
            by_text = rows.groupby(positions.text_key(rows))
            rows = rows.assign(position=by_text["position"].rank("dense").astype("int64"))
    if listed is None:
        rows = positions.without_gaps(rows, notes)
    rows, kinds = own.in_word_rows(rows)
    measures = [column for column, kind in kinds.items() if kind == "measure"]
    if not measures and not any(measure in rows for measure in MEASURES):
        raise InputError(
            "{name}: no reading measure has values. Add a column such as gaze_duration, or map "
            "one with {gaze_duration_column}.",
            kind="no_measures",
            name=name,
            gaze_duration_column=Option("columns", "gaze_duration=COLUMN"),
        )
    if listed is not None:
        listed, unsplit = _as_word_list(listed, own), unsplit and "sentence" not in listed
    about_text = [column for column, kind in kinds.items() if kind == "property"]
    rows = texts.complete_sentences(
        rows.assign(**{FROM_FILE: True}), listed, about_text, own.ledger
    )
    return texts.split_trials(rows) if unsplit else rows, measures


def _without_empty_columns(rows: pd.DataFrame, own: OwnColumns) -> pd.DataFrame:
    """A dataset's measure stays, even if the added subjects have no value of it."""
    return rows.drop(
        columns=[
            name
            for name in rows.columns[rows.isna().all()]
            if not (own.added and (name in MEASURES or own.said(header_of(name)) == "measure"))
        ]
    )


def _with_landings(rows: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    if "left" not in rows:
        return rows
    landing = landings(rows["fixation_x"], rows)
    if landing.notna().any():
        notes.append(ESTIMATED)
    return rows.drop(columns=["left", "right"]).assign(first_landing=landing.to_numpy())


def _as_word_list(listed: pd.DataFrame, own: OwnColumns) -> pd.DataFrame:
    if not positions.text_key(listed):
        raise InputError(
            "{file} has no column 'sentence' or 'trial'. Add one, or map it with "
            "{words_sentence_column}.",
            kind="words_lack_sentence",
            file=listed.index[0][0],
            words_sentence_column=Option("columns", "words.sentence=COLUMN"),
        )
    if (
        "position" not in listed
        or listed["position"].dtype.kind != "f"
        or listed["position"].isna().any()
    ):
        raise InputError(
            "{file} needs a column 'position' with a number on every row. Add it, or map it with "
            "{words_position_column}.",
            kind="words_lack_position",
            file=listed.index[0][0],
            words_position_column=Option("columns", "words.position=COLUMN"),
        )
    unused = set(TEXT_FIELDS) - {"trial", *TEXT_KEY, "word", "gloss", "unit"}
    for name in unused:
        needs = "fixations" if name in (*BOX, "areas") else "a subject's own fixations"
        own.ledger.unused["words", name] = f"it serves only {needs}"
    listed = listed.drop(columns=list(unused), errors="ignore").astype({"position": "int64"})
    word = listed.groupby([*positions.text_key(listed), "position"]).ngroup()
    return own.in_word_list(listed, word.to_numpy())[0]


def _empty_skipped_words(rows: pd.DataFrame) -> pd.DataFrame:
    """Many tools write zeros for a word that was never fixated."""
    evidence = rows[[name for name in (*FIXATION_TIMES, *FIXATION_COUNTS) if name in rows]]
    skipped = (evidence == 0).any(axis=1) & ~(evidence > 0).any(axis=1)
    rows = rows.copy()
    rows[evidence.columns] = evidence.mask(evidence == 0)
    for name in rows.columns.intersection(list(MEASURES)):
        rows[name] = rows[name].mask(skipped.to_numpy())
    return rows
