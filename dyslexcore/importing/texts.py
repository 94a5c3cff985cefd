"""Work out which text each imported row belongs to, and add the words that were skipped."""

import pandas as pd

from dyslexcore.data.schema import SENTENCE_KEY, TEXT_KEY, WORD_KEY
from dyslexcore.data.word_table import in_text_order, number_sentences
from dyslexcore.errors import InputError
from dyslexcore.importing.consistency import first_clash, one_spelling, one_value, place
from dyslexcore.importing.formats import FIELDS
from dyslexcore.importing.limits import SENTENCE_WORDS, require_within

SAME_TEXT = "A sentence id must mean the same text for all subjects, whatever the order shown."


def complete_sentences(
    rows: pd.DataFrame, listed: pd.DataFrame | None, about_text: list[str], notes: list[str]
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
    spellings = {
        name: one_value(known, TEXT_KEY, name, SAME_TEXT)
        for name in ("word", "gloss", *about_text)
        if name in known
    }
    text = _sentence_positions(known, notes)
    for spelling in spellings.values():
        text = text.join(spelling, on=TEXT_KEY)
    if listed is not None:
        about_words = listed.drop(columns=["trial", *rows.columns.drop(TEXT_KEY)], errors="ignore")
        about_words = about_words.drop(columns=list(spellings), errors="ignore")
        text = text.merge(about_words.drop_duplicates(TEXT_KEY), on=TEXT_KEY, how="left")

    shown = rows[SENTENCE_KEY].drop_duplicates().merge(text, on="sentence")
    if added := len(shown) - len(rows):
        notes.append(f"{added:,} words had no row and were taken as skipped.")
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
    spans = seen.groupby(key)["position"].agg(["min", "max"]).astype(int)
    first = pd.Series(min(spans["min"].min(), 1), spans.index)
    if len(key) > 1:  # positions may run on through a trial's sentences
        spans = spans.sort_values("min")
        previous = spans["max"].groupby("trial").shift()
        if not (spans["min"] <= previous).any():
            first = (previous + 1).fillna(first).astype(int)
    lengths = spans["max"] - first.reindex(spans.index) + 1
    require_within("The longest trial", lengths.max(), 10 * SENTENCE_WORDS, "words")
    text = first.reindex(spans.index).repeat(lengths).rename("position").reset_index()
    return text.assign(position=text["position"] + text.groupby(key).cumcount().astype(float))


def text_columns(rows: pd.DataFrame) -> list[str]:
    """The user's own columns on which all readers of a word agree, such as its surprisal."""
    own = [name for name in rows if name not in FIELDS]
    by_word = rows.groupby([name for name in ("trial", *TEXT_KEY) if name in rows])
    return [n for n in own if by_word[n].count().max() > 1 and by_word[n].nunique().max() == 1]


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
        raise InputError(
            f"Subject '{word['subject']}' has two rows for position {word['position']} of "
            f"sentence '{word['sentence']}': {place(clash)} and {place(clash, 1)}. Remove one, "
            "or number repeated readings in a column 'reading'."
        )


def _refuse_unlisted(rows: pd.DataFrame, listed: pd.DataFrame) -> None:
    keys = pd.MultiIndex.from_frame(rows[TEXT_KEY])
    unlisted = rows[~keys.isin(pd.MultiIndex.from_frame(listed[TEXT_KEY]))]
    if len(unlisted):
        word = unlisted.iloc[0]
        raise InputError(
            f"{place(unlisted)}: position {word['position']} of sentence '{word['sentence']}' is "
            f"not in {listed.index[0][0]}. Number sentences and words the same way in both."
        )


def _sentence_positions(known: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Each sentence's positions as the file counts them, and the offset that starts them at 1."""
    spans = known.groupby("sentence").agg(
        trial=("trial", "first"), first=("position", "min"), last=("position", "max")
    )
    spans = spans.sort_values(["first", "last"])
    start = min(int(spans["first"].min()), 1) - 1
    spans["offset"] = start
    for group in (pd.Series(0, index=spans.index), spans["trial"]):
        previous = spans["last"].groupby(group).shift()
        if previous.notna().any() and not (spans["first"] <= previous).any():
            spans["offset"] = previous.fillna(start).astype("int64")
            notes.append("Positions ran on between sentences, and now restart in each.")
            break
    lengths = spans["last"] - spans["offset"]
    if lengths.max() > SENTENCE_WORDS:
        longest = known[known["sentence"] == lengths.idxmax()].sort_values("position")
        raise InputError(
            f"{place(longest, -1)}: sentence '{lengths.idxmax()}' would have {lengths.max():,} "
            f"words; the limit is {SENTENCE_WORDS:,}. Count 'position' within each sentence."
        )
    text = spans.loc[spans.index.repeat(lengths), ["offset"]].reset_index()
    return text.assign(position=text.groupby("sentence").cumcount() + 1 + text["offset"])
