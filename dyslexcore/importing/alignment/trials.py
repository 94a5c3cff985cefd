"""Match what subjects were shown by its text or item, never by the order of presentation.

A showing is one subject's one look at one screen.
"""

import hashlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.consistency import one_spelling, place
from dyslexcore.importing.fields import SHOWING
from dyslexcore.messages import Note, Option, listing

Words = dict[tuple, str]  # each known word of a showing, under its place


@dataclass
class _Text:
    item: str | None
    words: Words
    showings: list[int] = field(default_factory=list)

    def spelled(self) -> str:
        return " ".join(word for _, word in sorted(self.words.items()))


def showing_numbers(rows: pd.DataFrame) -> np.ndarray:
    key = [name for name in SHOWING if name in rows]
    return (
        rows.groupby(key, sort=False, dropna=False).ngroup().to_numpy()
        if key
        else np.zeros(len(rows), int)
    )


def screen_numbers(rows: pd.DataFrame) -> np.ndarray:
    """As `showing_numbers`, also where only sentences say what was on the screen."""
    return showing_numbers(one_screen_a_sentence(rows))


def one_screen_a_sentence(rows: pd.DataFrame) -> pd.DataFrame:
    return (
        rows if "trial" in rows or "order" in rows else rows.rename(columns={"sentence": "trial"})
    )


def renumbered(rows: pd.DataFrame) -> pd.DataFrame:
    """An index that also counted other events, or the other eye, has no fixations in its gaps."""
    if "index" not in rows:
        return rows
    ranks = rows["index"].groupby(screen_numbers(rows)).rank("dense")
    return rows.assign(index=ranks.to_numpy("int64"))


def first_rows(rows: pd.DataFrame, showing: np.ndarray) -> pd.DataFrame:
    """Each showing's first row, in the order of their numbers."""
    return rows.iloc[np.unique(showing, return_index=True)[1]]


def match_trials(rows: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """`rows` with a `trial` that means the same text for all subjects, and its `reading`."""
    showing = showing_numbers(rows)
    firsts = first_rows(rows, showing)
    names = name_texts(rows, showing, notes)
    reading = number_readings(firsts.assign(trial=names))
    rows = rows.assign(trial=pd.array(names, "str").take(showing), reading=reading[showing])
    return rows.drop(columns=["session", "order"], errors="ignore")


def name_texts(rows: pd.DataFrame, showing: np.ndarray, notes: list[Note]) -> list[str]:
    """Each showing's trial: its item, with a suffix where that item has more than one text."""
    firsts = first_rows(rows, showing)
    if "trial" in rows:
        one_spelling(firsts, "trial")
    elif "order" not in rows:
        return ["text"] * len(firsts)
    elif "word" not in rows:
        raise InputError(
            "{file} has only the order of its trials, and no words to match them by. Name the "
            "column that identifies the text with {trial_column}.",
            kind="only_trial_order",
            file=firsts.index[0][0],
            trial_column=Option("columns", "trial=COLUMN"),
        )
    words = _words_of(rows, showing)
    items = firsts["trial"].tolist() if "trial" in rows else [None] * len(firsts)
    texts = _group(words, items, firsts)
    if "trial" in rows and _is_presentation_order(texts):
        notes.append(
            Note(
                "Trial ids follow the order of presentation, so trials were matched by text.",
                kind="trials_matched_by_text",
            )
        )
        texts = _group(words, [None] * len(firsts), firsts)
    names, variants = [""] * len(firsts), dict[str, int]()
    # Names come from the content, so that neither the rows' order nor a later import changes them.
    for text in sorted(texts, key=lambda text: (-len(text.showings), text.spelled())):
        name = text.item or f"text-{hashlib.sha256(text.spelled().encode()).hexdigest()[:8]}"
        variants[name] = variants.get(name, 0) + 1
        if variants[name] > 1:
            name = f"{name}~{variants[name]}"
            readers = firsts.iloc[text.showings].get("subject", pd.Series(["the words file"]))
            notes.append(
                Note(
                    "trial '{trial}' has other words for {subjects} ({place}). It is kept as a "
                    "separate text, '{name}'.",
                    kind="text_variant",
                    warning=True,
                    trial=text.item,
                    subjects=listing(readers.unique()),
                    place=place(firsts, text.showings[0]),
                    name=name,
                )
            )
        for at in text.showings:
            names[at] = name
    return names


def number_readings(showings: pd.DataFrame) -> np.ndarray:
    showings = showings.reset_index(drop=True)
    when = [name for name in ("reading", "session", "order") if name in showings]
    if when == ["reading"] and not showings.duplicated(["subject", "trial", "reading"]).any():
        return showings["reading"].to_numpy() + int(showings["reading"].min() == 0)
    in_turn = showings.sort_values(when, kind="stable")
    return in_turn.groupby(["subject", "trial"]).cumcount().sort_index().to_numpy() + 1


def _words_of(rows: pd.DataFrame, showing: np.ndarray) -> list[Words]:
    words: list[Words] = [{} for _ in range(showing.max() + 1)]
    if "word" not in rows or "position" not in rows:
        return words
    key = [name for name in ("sentence", "position") if name in rows]
    known = rows[[*key, "word"]].assign(showing=showing).dropna()
    codes, distinct = pd.MultiIndex.from_frame(known[[*key, "word"]]).factorize()
    entries = [(entry[:-1], entry[-1]) for entry in distinct]
    for number, code in zip(known["showing"].tolist(), codes.tolist(), strict=True):
        words[number].setdefault(*entries[code])
    return words


def _group(words: list[Words], items: list, firsts: pd.DataFrame) -> list[_Text]:
    """A showing joins the text that it contradicts nowhere: skipped words may be unknown."""
    by_item: dict[str | None, list[_Text]] = {}
    for at in sorted(range(len(words)), key=lambda at: -len(words[at])):
        texts = by_item.setdefault(items[at], [])
        fitting = [text for text in texts if _fits(words[at], text)]
        fitting = [text for text in fitting if text.words == words[at]] or fitting
        if len(fitting) > 1 and items[at] is None:
            raise InputError(
                "{place}: the fixated words of this trial fit several texts. Name the column that "
                "identifies the text with {trial_column}.",
                kind="ambiguous_text",
                place=place(firsts, at),
                trial_column=Option("columns", "trial=COLUMN"),
            )
        if not fitting:
            texts.append(_Text(items[at], {}))
        text = fitting[0] if fitting else texts[-1]
        text.words.update(words[at])
        text.showings.append(at)
    return [text for texts in by_item.values() for text in texts]


def _fits(words: Words, text: _Text) -> bool:
    if any(text.words.get(where, word) != word for where, word in words.items()):
        return False
    return text.item is not None or 2 * len(words.keys() & text.words.keys()) > len(words)


def _is_presentation_order(texts: list[_Text]) -> bool:
    """Then ids have several texts, and texts turn up under several ids."""
    if len({text.item for text in texts}) == len(texts):
        return False
    shared = sum(
        any(
            other.item != text.item and _fits(text.words, _Text(None, other.words))
            for other in texts
        )
        for text in texts[:200]
    )
    return 2 * shared >= min(len(texts), 200)
