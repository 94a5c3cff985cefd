"""Words' numbers as labs give them: with gaps, running on, shared by two words, or repeated."""

import numpy as np
import pandas as pd

from dyslexcore.importing.alignment import trials
from dyslexcore.importing.consistency import place
from dyslexcore.importing.ledger import milliseconds
from dyslexcore.messages import Note, listing

LONG_GAP = 30
LINE_STARTS = 5  # ids such as 201, 202 begin a line or a text


def text_key(rows: pd.DataFrame) -> list[str]:
    return [name for name in ("trial", "sentence") if name in rows]


def without_gaps(rows: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """Ids that start at 101, or jump there, do not stand for a hundred skipped words."""
    key = [*text_key(rows)[:1], "position"]
    ids = rows[key].dropna().drop_duplicates().sort_values("position", ignore_index=True)
    runs_on = ids["position"].is_unique
    text = pd.Series(0, ids.index) if runs_on else ids[key[0]]
    previous = ids["position"].groupby(text).shift()
    gap, in_line = ids["position"] - previous.fillna(0) - 1, ids["position"] % 100
    coded = (ids["position"] >= 100) & (in_line <= LINE_STARTS)
    void = (gap >= LONG_GAP) & (coded | previous.isna())
    if not void.any():
        return rows
    surplus = (gap - (in_line - 1).clip(lower=0).where(coded, 0)).where(void, 0)
    ids["surplus"] = surplus.groupby(text).cumsum().astype("int64")
    notes.append(
        Note(
            "Areas' ids jump to numbers such as {example:.0f}, which were not taken for skipped "
            "words.",
            kind="area_ids_jump",
            example=ids["position"][void].iloc[0],
        )
    )
    shift = rows[key].merge(ids, "left", on=key)["surplus"].to_numpy()
    return rows.assign(position=rows["position"] - shift)


def offsets(spans: pd.DataFrame, across_trials: bool) -> tuple[pd.Series, bool]:
    """What to take from each sentence's positions to start them at 1, and whether they ran on.

    `spans` has each one's `trial`, and its `first` and `last` known position.
    """
    spans = spans.sort_values(["first", "last"])
    start = min(int(spans["first"].min()), 1) - 1
    for group in [pd.Series(0, spans.index)] * across_trials + [spans["trial"]]:
        previous = spans["last"].groupby(group).shift()
        if previous.notna().any() and not (spans["first"] <= previous).any():
            return previous.fillna(start).astype("int64"), True
    return pd.Series(start, spans.index), False


def parted(rows: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """Where words share a number, and as many are unused, the rows' order decides."""
    key = text_key(rows)
    if not key or "word" not in rows:
        return rows
    seen = rows[[*key, "position", "word"]].assign(showing=trials.showing_numbers(rows))
    twins = seen.groupby(["showing", *key, "position"])["word"].transform("nunique") > 1
    positions = rows["position"].to_numpy().copy()
    texts = seen.groupby(key).ngroup().to_numpy()
    for text in np.unique(texts[twins.to_numpy()]):
        own = seen[texts == text]
        words = own.drop_duplicates(["position", "word"]).sort_values("position", kind="stable")
        if len(words) != words["position"].max() - words["position"].min() + 1:
            continue
        words = words.assign(number=range(words["position"].min(), words["position"].max() + 1))
        pairs = ["position", "word"]
        positions[texts == text] = own[pairs].merge(words, "left", on=pairs)["number"]
        shared = words[words.duplicated("position", keep=False)]
        unused = sorted(set(words["number"]) - set(words["position"]))
        notes.append(
            Note(
                "in the text '{text}', {words} share a position ({place}), and {unused} is "
                "unused. They were numbered in the order of their rows.",
                kind="shared_position",
                warning=True,
                text=shared[key[-1]].iloc[0],
                words=listing(map(repr, shared["word"])),
                place=place(shared),
                unused=listing(unused),
            )
        )
    return rows.assign(position=positions)


def with_repeats_numbered(rows: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """A few trials whose every word has two rows, with other values, were shown twice.

    Where most are, the cause is another, such as a missing column, and is refused later.
    """
    if "reading" in rows or "order" in rows:
        return rows
    screen = trials.screen_numbers(rows)
    by_word = rows.groupby([screen, *text_key(rows), "position"], sort=False)
    copies = by_word["position"].transform("size").groupby(screen).agg(["min", "max"])
    again = copies["max"] > 1
    timed = again[screen].to_numpy() & (milliseconds(rows) > 0).to_numpy()
    if (
        not 0 < again.mean() <= 1 / 3
        or (copies["min"] != copies["max"]).any()
        or rows[timed].duplicated().groupby(screen[timed]).mean().max() >= 0.5
        or ("word" in rows and by_word["word"].nunique().max() > 1)
    ):
        return rows
    reading = by_word.cumcount().to_numpy() + 1
    notes.append(
        Note(
            "{count} trials occur again for their subject, with other values (from {place}). They "
            "were taken as second readings, in the rows' order.",
            kind="repeated_trials",
            warning=True,
            count=again.sum(),
            place=place(rows[reading > 1]),
        )
    )
    return rows.assign(reading=reading)
