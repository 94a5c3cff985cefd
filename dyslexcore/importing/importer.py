"""From the files that a user gives to a dataset."""

from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from dyslexcore.data.dataset import Dataset
from dyslexcore.data.schema import FIXATION_COUNTS, FIXATION_TIMES, MEASURES
from dyslexcore.data.word_table import assemble
from dyslexcore.errors import InputError, listing
from dyslexcore.importing import consistency, texts
from dyslexcore.importing.areas import are_characters
from dyslexcore.importing.files import Source
from dyslexcore.importing.fixations import from_fixations
from dyslexcore.importing.formats import FIELDS, ROLE_FIELDS, TEXT_FIELDS
from dyslexcore.importing.mapping import Choices
from dyslexcore.importing.reader import Reader
from dyslexcore.importing.trials import match_trials


def read_dataset(
    files: Iterable[Source],
    choices: Choices | None = None,
    *,
    subjects: Source | None = None,
    words: Source | None = None,
    leaving_out: Mapping[str, Callable[[pd.DataFrame], pd.Series]] | None = None,
) -> Dataset:
    """`leaving_out` has reasons to drop fixations, each with its test."""
    reader = Reader(choices := choices or Choices())
    for source in files:
        reader.read(source)
    for role, extra in (("subjects", subjects), ("words", words)):
        if extra is not None:
            reader.read(extra, role)
    reader.finish()
    role = _role_to_import(reader)
    names, notes, formats = listing(reader.headers), reader.notes, reader.formats[role]
    rows, listed = reader.take(role), reader.take("words")
    assert rows is not None
    for reason, test in (leaving_out or {}).items():
        notes.append(f"{(left_out := test(rows)).sum():,} fixations {reason} were left out.")
        rows = rows[~left_out]
    simulated = bool(rows.pop("simulated").any()) if "simulated" in rows else False
    consistency.one_spelling(rows, "subject")
    rows, people = consistency.split_subject_facts(
        rows, ROLE_FIELDS[role], reader.take("subjects"), notes
    )
    units = {name: unit for layout in formats for name, unit in layout.units.items()}
    fixations = boxes = None
    if role == "fixations":
        rows, fixations, boxes = from_fixations(rows, listed, notes)
        in_pixels = [name for name, measure in MEASURES.items() if not measure.unit]
        units = dict.fromkeys(in_pixels, "px") | (units if "saccade_distance" in fixations else {})
    else:
        keeps_own = all(layout.kept == "measures" for layout in formats)
        rows, own = _from_word_rows(rows, listed, keeps_own, notes)
        units |= dict.fromkeys(own, "")
    return assemble(
        rows,
        people,
        units=units,
        fixations=fixations,
        boxes=boxes,
        language=(choices.language or "").strip().lower() or None,
        simulated=simulated,
        source=f"Imported from {names}, as {listing(dict.fromkeys(f.name for f in formats))}.",
        notes=tuple(notes),
    )


def _role_to_import(reader: Reader) -> str:
    if "fixations" in reader.rows and "recordings" in reader.rows:
        raise InputError(
            f"{reader.rows['fixations'][0].index[0][0]} has fixations, and "
            f"{reader.rows['recordings'][0].index[0][0]} has measures of words. Give the second "
            "with --words to use its text alone, or import them separately."
        )
    for role in ("fixations", "recordings"):
        if role in reader.rows:
            return role
    raise InputError(
        f"No recordings among the files ({listing(reader.headers) or 'none given'}). One file "
        "needs the columns subject, sentence, position and a measure or a fixation's duration. "
        "Rename them, or map them with --column."
    )


def _from_word_rows(
    rows: pd.DataFrame, listed: pd.DataFrame | None, keeps_own: bool, notes: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The completed rows, and the names of the user's own measures among them."""
    name, unsplit = rows.index[0][0], "sentence" not in rows
    if "order" in rows and "word" in rows and are_characters(rows["word"]):
        raise InputError(
            f"{name}: the interest areas are characters, whose measures do not add up to a "
            "word's. Import the fixation report, and give this file with --words."
        )
    rows = _empty_skipped_words(rows.dropna(axis="columns", how="all"))
    if "order" in rows or (unsplit and listed is None):
        lists_skipped = rows.filter(FIXATION_TIMES).isna().all(axis=1).any() and "order" in rows
        rows = match_trials(rows, notes)
        if lists_skipped and listed is None:
            by_text = rows.groupby([key for key in ("trial", "sentence") if key in rows])
            rows = rows.assign(position=by_text["position"].rank("dense").astype("int64"))
    if about_text := texts.text_columns(rows):
        notes.append(f"Kept as properties of the text, not as measures: {listing(about_text, 30)}.")
    others = [column for column in rows if column not in (*FIELDS, *about_text)]
    if others and not keeps_own:
        notes.append(f"Columns not imported: {listing(others, 30)}.")
        rows = rows.drop(columns=others)
    own = [column for column in rows.select_dtypes("float") if column in others]
    if not own and not any(measure in rows for measure in MEASURES):
        raise InputError(
            f"{name}: no reading measure has values. Add a column such as gaze_duration, or map "
            "one with --column gaze_duration=COLUMN."
        )
    if own:
        notes.append(f"Kept as your own measures: {listing(own, 30)}.")
    if listed is not None:
        listed, unsplit = _as_word_list(listed), unsplit and "sentence" not in listed
    rows = texts.complete_sentences(rows, listed, about_text, notes)
    return texts.split_trials(rows) if unsplit else rows, own


def _as_word_list(listed: pd.DataFrame) -> pd.DataFrame:
    if not {"trial", "sentence"} & set(listed):
        raise InputError(
            f"{listed.index[0][0]} has no column 'sentence' or 'trial'. Add one, or map it with "
            "--column words.sentence=COLUMN."
        )
    if (
        "position" not in listed
        or listed["position"].dtype.kind != "f"
        or listed["position"].isna().any()
    ):
        raise InputError(
            f"{listed.index[0][0]} needs a column 'position' with a number on every row. Add it, "
            "or map it with --column words.position=COLUMN."
        )
    unused = set(TEXT_FIELDS) - {"trial", "sentence", "position", "word", "gloss"}
    return listed.drop(columns=list(unused), errors="ignore").astype({"position": "int64"})


def _empty_skipped_words(rows: pd.DataFrame) -> pd.DataFrame:
    """Many tools write zeros for a word that was never fixated."""
    evidence = rows[[name for name in (*FIXATION_TIMES, *FIXATION_COUNTS) if name in rows]]
    skipped = (evidence == 0).any(axis=1) & ~(evidence > 0).any(axis=1)
    rows = rows.copy()
    rows[evidence.columns] = evidence.mask(evidence == 0)
    for name in rows.columns.intersection(list(MEASURES)):
        rows[name] = rows[name].mask(skipped.to_numpy())
    return rows
