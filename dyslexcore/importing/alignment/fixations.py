"""From rows of fixations, with or without a words file, to words with their measures."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dyslexcore.dataset.measures import reading_measures
from dyslexcore.dataset.schema import TEXT_KEY, TRIAL_KEY
from dyslexcore.dataset.word_table import in_text_order, natural_key
from dyslexcore.errors import InputError
from dyslexcore.importing.alignment import areas, positions, trials
from dyslexcore.importing.alignment.sentences import number_sentences
from dyslexcore.importing.alignment.texts import UNREAD, every_position, with_sentence_ids
from dyslexcore.importing.alignment.timing import in_time_order
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.consistency import first_clash, place
from dyslexcore.importing.fields import BOX, SHOWING
from dyslexcore.importing.gaze import lines
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.own_columns import OwnColumns, own_names
from dyslexcore.importing.plausibility import check_join
from dyslexcore.importing.tables import limits
from dyslexcore.messages import Note, Option, listing

KEPT = [
    *("index", "duration", "x", "y", "landing", "saccade_duration", "saccade_distance", "onset"),
    *lines.CORRECTION,
]


class Recordings(NamedTuple):
    words: pd.DataFrame
    fixations: pd.DataFrame
    boxes: pd.DataFrame | None


def from_fixations(
    rows: pd.DataFrame, listed: pd.DataFrame | None, own: OwnColumns, choices: Choices
) -> Recordings:
    ledger, given = own.ledger, listed
    rows = rows.drop(columns=[name for name in own_names(rows) if rows[name].isna().all()])
    rows = own.kept("fixations", rows, dict.fromkeys(own_names(rows), "extra"))
    rows = in_time_order(trials.one_screen_a_sentence(rows), ledger)
    if listed is None:
        rows, listed = _own_words(rows, ledger.notes)
    listed = trials.one_screen_a_sentence(listed)
    words, text = _text_of(_showings_of(listed, ledger.notes), own)
    fixations = _on_listed_texts(rows, words, ledger)
    shown = fixations[[*TRIAL_KEY, "showing"]].drop_duplicates()
    check_join(shown, text, "trial", len(fixations))
    if given is not None:
        read = words.loc[words["trial"].isin(shown["trial"]), "showing"]
        unread = pd.Series(~np.isin(trials.showing_numbers(listed), read))
        ledger.without("words", listed, unread, UNREAD, noted=False)
    if choices.correct_lines:
        fixations = lines.with_lines_corrected(fixations, words, ledger.notes)
    found = areas.locate(fixations, words, ledger.notes)
    if off := int(found["row"].isna().sum()):
        ledger.notes.append(
            Note(
                "{count:,} of {total:,} fixations are on no word. They end a first pass.",
                kind="fixations_off_words",
                warning=2 * off > len(found),
                count=off,
                total=len(found),
            )
        )
    places = (
        text[TEXT_KEY].astype({"position": "Int64"}).reindex(found["row"]).set_axis(found.index)
    )
    fixations = found.drop(columns="row").join(
        fixations.drop(columns=found.columns, errors="ignore")
    )
    fixations = fixations.filter([*TRIAL_KEY, *KEPT, *own_names(fixations)]).join(places)
    strict = bool(choices.strict_first_pass)
    measured = reading_measures(in_text_order(_words_shown(shown, words, text)), fixations, strict)
    return Recordings(measured, fixations, _boxes(words, text, set(shown["trial"])))


def _words_shown(shown: pd.DataFrame, words: pd.DataFrame, text: pd.DataFrame) -> pd.DataFrame:
    """Each reading's words, with any columns that the words file has for that very subject."""
    shown = shown.merge(text.reset_index(names="row"), on="trial")
    if further := [name for name in own_names(words) if name not in text]:
        key = ["subject", "showing", "row"]
        shown = shown.merge(words[[*key, *further]], "left", on=key)
    return shown.drop(columns=["showing", "row"])


def _own_words(rows: pd.DataFrame, notes: list[Note]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Without a words file, the text is what anybody fixated."""
    if "position" not in rows or rows["position"].isna().all():
        raise InputError(
            "{file}: the fixations name no word. Map the column with {position_column}, or give "
            "the word boxes with {words_option}.",
            kind="fixations_name_no_word",
            file=rows.index[0][0],
            position_column=Option("columns", "position=COLUMN"),
            words_option=Option("words"),
        )
    if "word" in rows and areas.are_characters(rows["word"]):
        raise InputError(
            "{file}: the interest areas are characters. Give the words with {words_option}.",
            kind="areas_are_characters",
            file=rows.index[0][0],
            words_option=Option("words"),
        )
    rows = trials.match_trials(rows, notes)
    if rows["position"].dtype.kind == "f":
        rows = positions.without_gaps(rows, notes)
    elif not rows["position"].dropna().str.contains(r"\d").all():
        raise InputError(
            "{file}: the areas have names, such as '{example}', that do not give their order. Map "
            "the word's number with {position_column}, or list the areas in order with "
            "{words_option}.",
            kind="unordered_area_names",
            file=rows.index[0][0],
            example=rows["position"].dropna().min(),
            position_column=Option("columns", "position=COLUMN"),
            words_option=Option("words"),
        )
    key = [name for name in ("trial", "sentence", "position") if name in rows]
    seen = rows.filter([*key, "word"]).dropna(subset=key)
    notes.append(
        Note(
            "Without a words file, a word that nobody fixated has no text, and is missing if it "
            "ends a trial. Give the text with {words_option}.",
            kind="no_words_file",
            words_option=Option("words"),
        )
    )
    if seen["position"].dtype.kind != "f":
        ranks = {
            name: at for at, name in enumerate(sorted(seen["position"].unique(), key=natural_key))
        }
        seen = seen.drop_duplicates(key)
        return rows, seen.iloc[np.argsort(seen["position"].map(ranks).to_numpy(), kind="stable")]
    text = every_position(seen, key[:-1])
    if "word" in seen:
        text = text.merge(seen.dropna().drop_duplicates(key), "left", on=key)
    return rows, pd.concat({rows.index[0][0]: text})


def _showings_of(listed: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """The listed words in reading order, each with its `showing` and its text's name."""
    name = listed.index[0][0]
    listed = _with_edges(listed).assign(showing=trials.showing_numbers(listed))
    names = trials.name_texts(listed, listed["showing"].to_numpy(), notes)
    listed = listed.assign(
        item=listed.get("trial"), trial=pd.array(names, "str").take(listed["showing"].to_numpy())
    )
    if "position" in listed and listed["position"].dtype.kind == "f":
        key = [name for name in ("showing", "sentence", "position") if name in listed]
        if (clash := first_clash(listed, key)) is not None:
            raise InputError(
                "Two rows describe one word: {place} and {other_place}. Remove one, or name the "
                "text's column with {trial_column}. If each subject has their own file, name them "
                "with {words_subject_column}.",
                kind="word_listed_twice",
                place=place(clash),
                other_place=place(clash, 1),
                trial_column=Option("columns", "trial=COLUMN"),
                words_subject_column=Option("columns", "words.subject=@folder"),
            )
        ordered = in_text_order(
            listed.assign(reading=listed["showing"])
            .filter(["reading", *TEXT_KEY])
            .assign(at=range(len(listed)))
        )
        listed = listed.iloc[ordered["at"]]
    listed = listed.sort_values("showing", kind="stable", ignore_index=True)
    if (
        "word" in listed
        and "areas" not in listed
        and "position" in listed
        and areas.are_characters(listed["word"])
    ):
        notes.append(
            Note(
                "{name} lists characters, which were joined into words.",
                kind="characters_joined",
                name=name,
            )
        )
        return areas.join_characters(listed)
    return listed


def _with_edges(listed: pd.DataFrame) -> pd.DataFrame:
    for start, end, size in (("left", "right", "width"), ("top", "bottom", "height")):
        if start in listed and size in listed and end not in listed:
            listed = listed.assign(**{end: listed[start] + listed[size]})
    return (
        listed if set(BOX[:4]) <= set(listed) else listed.drop(columns=list(BOX), errors="ignore")
    )


def _text_of(words: pd.DataFrame, own: OwnColumns) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The listed words, each with its `row` in the other table, which has each text once."""
    sizes = words.groupby(["trial", "showing"]).size().groupby("trial").nunique()
    if sizes.max() > 1:
        raise InputError(
            "The words file lists different numbers of words for trial '{trial}'. List every "
            "word, skipped ones too.",
            kind="uneven_word_lists",
            trial=sizes.idxmax(),
        )
    row = words.groupby(["trial", words.groupby("showing").cumcount()], sort=False).ngroup()
    words, kinds = own.in_word_list(words.assign(row=row), row)
    steady = [name for name, kind in kinds.items() if kind == "property"]
    text = words.drop_duplicates("row").reset_index(drop=True)
    text = text.filter(["trial", "sentence", "word", "gloss", *steady])
    text = with_sentence_ids(text) if "sentence" in text else number_sentences(text)
    text["position"] = text.groupby("sentence").cumcount() + 1
    limits.require_within(
        "The longest sentence", text["position"].max(), limits.SENTENCE_WORDS, "words"
    )
    return words, text


def _on_listed_texts(rows: pd.DataFrame, words: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """Each fixation with the listed `showing` that it was made on, and its trial and reading."""
    own = trials.showing_numbers(rows)
    showings = trials.first_rows(rows, own).filter(SHOWING).reset_index(drop=True)
    listed = words.drop_duplicates("showing").set_index("showing")
    items = (
        listed.filter(SHOWING)
        .assign(trial=listed["item"].astype("str"))
        .dropna(axis="columns", how="all")
    )
    shared = [name for name in SHOWING if name in showings and name in items]
    source = pd.Series(np.nan if shared or len(listed) > 1 else 0, showings.index, float)
    # The subject's own showing if the file has it, or else anybody's of that item.
    for key in (shared, ["trial"]):
        if set(key) <= set(shared) and ("trial" in key or {"subject", "order"} <= set(key)):
            options = items[key].reset_index().drop_duplicates(key)
            source = source.fillna(showings[key].merge(options, "left", on=key)["showing"])
    if source.isna().all():
        raise InputError(
            "No trial of {file} is in the words file. Name the column that identifies the text in "
            "each with {trial_column} and {words_trial_column}.",
            kind="no_trial_in_words_file",
            file=rows.index[0][0],
            trial_column=Option("columns", "trial=COLUMN"),
            words_trial_column=Option("columns", "words.trial=COLUMN"),
        )
    known = source.notna().to_numpy()
    strangers = listing(showings.get("trial", showings["subject"])[~known].unique())
    reason = f"the words file lacks the trials {strangers}"
    rows = ledger.without("fixations", rows, pd.Series(~known[own]), reason, warning=True)
    showings = showings[known].assign(showing=source[known].astype(int))
    showings["trial"] = showings["showing"].map(listed["trial"])
    showings["reading"] = trials.number_readings(showings)
    matched = showings.loc[own[known[own]], ["showing", "trial", "reading"]].reset_index(drop=True)
    kept = rows.filter(["subject", *TEXT_KEY, "word", *KEPT, *own_names(rows)])
    return kept.reset_index(drop=True).join(matched)


def _boxes(words: pd.DataFrame, text: pd.DataFrame, read: set[str]) -> pd.DataFrame | None:
    if "left" not in words:
        return None
    boxes = words.filter(["subject", "trial"]).join(
        text[TEXT_KEY].iloc[words["row"]].set_axis(words.index)
    )
    boxes = boxes.assign(
        x=words["left"],
        y=words["top"],
        width=words["right"] - words["left"],
        height=words["bottom"] - words["top"],
    )
    return boxes[boxes["trial"].isin(read)].drop_duplicates(ignore_index=True)
