"""Work out which text each imported row belongs to, and add the words that were skipped."""

import pandas as pd

from dyslexcore.dataset.schema import SENTENCE_KEY, TEXT_KEY, WORD_KEY
from dyslexcore.dataset.word_table import in_text_order
from dyslexcore.errors import InputError
from dyslexcore.importing.alignment.positions import offsets
from dyslexcore.importing.alignment.sentences import number_sentences
from dyslexcore.importing.consistency import first_clash, one_spelling, one_value, place
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.plausibility import check_join
from dyslexcore.importing.tables.limits import SENTENCE_WORDS, require_within
from dyslexcore.messages import Note, Option, listing

UNREAD = "nobody read the text"
SAME_TEXT = "A sentence id must mean the same text for all subjects, whatever the order shown."


def complete_sentences(
    rows: pd.DataFrame, listed: pd.DataFrame | None, about_text: list[str], ledger: Ledger
) -> pd.DataFrame:
    """One row for each word of each sentence that a subject read. `listed` is a words file."""
    rows = with_sentence_ids(rows)
    reading = rows.get("reading", pd.Series(1, index=rows.index))
    rows = rows.assign(reading=reading + int(reading.min() == 0))
    _refuse_repeats(rows)
    known = rows
    if listed is not None:
        listed = with_sentence_ids(listed)
        _refuse_unlisted(rows, listed)
        known = pd.concat([listed, rows])
        ledger.without(
            "words", listed, ~listed["sentence"].isin(rows["sentence"]), UNREAD, noted=False
        )
    spellings = {
        name: one_value(known, TEXT_KEY, name, SAME_TEXT)
        for name in ("word", "gloss", *about_text)
        if name in known
    }
    text = _sentence_positions(known, ledger.notes)
    for spelling in spellings.values():
        text = text.join(spelling, on=TEXT_KEY)
    if listed is not None:
        about_words = listed.drop(columns=["trial", *rows.columns.drop(TEXT_KEY)], errors="ignore")
        about_words = about_words.drop(columns=list(spellings), errors="ignore")
        text = text.merge(about_words.drop_duplicates(TEXT_KEY), on=TEXT_KEY, how="left")

    shown = rows[SENTENCE_KEY].drop_duplicates()
    check_join(shown, text, "sentence", len(rows))
    shown = shown.merge(text, on="sentence")
    if added := len(shown) - len(rows):
        ledger.notes.append(
            Note(
                "{count:,} words had no row and were taken as skipped.",
                kind="skipped_words_added",
                count=added,
            )
        )
    words = shown.merge(rows.drop(columns=list(spellings), errors="ignore"), "left", on=WORD_KEY)
    return words.assign(position=words["position"] - words.pop("offset"))


def split_trials(words: pd.DataFrame) -> pd.DataFrame:
    """Split completed rows into sentences, where each whole trial stood as one."""
    text = in_text_order(words.drop_duplicates(TEXT_KEY).filter(["trial", "position", "word"]))
    places = number_sentences(text.assign(before=text["position"])).drop(
        columns="word", errors="ignore"
    )
    words = words.drop(columns="sentence").rename(columns={"position": "before"})
    return words.merge(places, on=["trial", "before"]).drop(columns="before")


def every_position(seen: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """For each value of `key`, the positions up to the last that was seen."""
    spans = seen.groupby(key)["position"].agg(first="min", last="max").astype(int).reset_index()
    # Two trials may seem to run on just because words were skipped.
    first = offsets(spans, across_trials=spans["trial"].nunique() > 2)[0].sort_index() + 1
    lengths = spans["last"] - first + 1
    require_within("The longest trial", lengths.max(), 10 * SENTENCE_WORDS, "words")
    text = spans[key].assign(position=first).loc[spans.index.repeat(lengths)]
    text = text.reset_index(drop=True)
    return text.assign(position=text["position"] + text.groupby(key).cumcount().astype(float))


def with_sentence_ids(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(
        trial=rows.get("trial", rows.get("sentence")),
        sentence=rows.get("sentence", rows.get("trial")),
    )
    for column in ("trial", "sentence"):
        one_spelling(rows, column)
    if rows.groupby("sentence")["trial"].nunique().max() == 1:
        return rows
    # Either sentence numbers restart in each trial, or trials are numbered as they were shown.
    if "subject" in rows and rows.groupby(["subject", "sentence"])["trial"].nunique().max() == 1:
        remedy = "A trial is the same screen for all subjects; remove a presentation-order column."
        if rows.groupby(["subject", "trial"])["sentence"].nunique().max() == 1:
            one_value(rows, ["trial"], "sentence", remedy)
    return rows.assign(sentence=rows["trial"] + "_" + rows["sentence"])


def _refuse_repeats(rows: pd.DataFrame) -> None:
    if (clash := first_clash(rows, WORD_KEY)) is not None:
        word = clash.iloc[0]
        if "word" in clash and clash["word"].nunique() > 1:
            raise InputError(
                "Position {position} of sentence '{sentence}' has two words for subject "
                "'{subject}': {words} ({place} and {other_place}). Give each word its own number, "
                "or name the column that identifies the text with {trial_column}.",
                kind="two_words_at_position",
                position=word["position"],
                sentence=word["sentence"],
                subject=word["subject"],
                words=listing(map(repr, clash["word"].unique()), 2),
                place=place(clash),
                other_place=place(clash, 1),
                trial_column=Option("columns", "trial=COLUMN"),
            )
        raise InputError(
            "Subject '{subject}' has two rows for position {position} of sentence '{sentence}': "
            "{place} and {other_place}. Remove one, or number repeated readings in a column, and "
            "name it with {reading_column}.",
            kind="repeated_word",
            subject=word["subject"],
            position=word["position"],
            sentence=word["sentence"],
            place=place(clash),
            other_place=place(clash, 1),
            reading_column=Option("columns", "reading=COLUMN"),
        )


def _refuse_unlisted(rows: pd.DataFrame, listed: pd.DataFrame) -> None:
    keys = pd.MultiIndex.from_frame(rows[TEXT_KEY])
    unlisted = rows[~keys.isin(pd.MultiIndex.from_frame(listed[TEXT_KEY]))]
    if len(unlisted):
        word = unlisted.iloc[0]
        raise InputError(
            "{place}: position {position} of sentence '{sentence}' is not in {file}. Number "
            "sentences and words the same way in both.",
            kind="unlisted_word",
            place=place(unlisted),
            position=word["position"],
            sentence=word["sentence"],
            file=listed.index[0][0],
        )


def _sentence_positions(known: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """Each sentence's positions as the file counts them, and the offset that starts them at 1."""
    spans = known.groupby("sentence").agg(
        trial=("trial", "first"), first=("position", "min"), last=("position", "max")
    )
    spans["offset"], ran_on = offsets(spans, across_trials=True)
    if ran_on:
        notes.append(
            Note(
                "Positions ran on between sentences, and now restart in each.",
                kind="positions_restarted",
            )
        )
    lengths = spans["last"] - spans["offset"]
    if lengths.max() > SENTENCE_WORDS:
        longest = known[known["sentence"] == lengths.idxmax()].sort_values("position")
        raise InputError(
            "{place}: sentence '{sentence}' would have {words:,} words; the limit is {limit:,}. "
            "Count 'position' within each sentence.",
            kind="sentence_too_long",
            place=place(longest, -1),
            sentence=lengths.idxmax(),
            words=lengths.max(),
            limit=SENTENCE_WORDS,
        )
    text = spans.loc[spans.index.repeat(lengths), ["offset"]].reset_index()
    return text.assign(position=text.groupby("sentence").cumcount() + 1 + text["offset"])
