"""All that the reading view draws, worked out from a dataset: a reading, and one beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dyslexcore.attribution.words import time_measure, with_gaze, with_reasons
from dyslexcore.dataset.dataset import Dataset, is_fixated, word_labels
from dyslexcore.dataset.facts import with_spellings
from dyslexcore.dataset.schema import GROUP_NAMES, TEXT_KEY, TRIAL_KEY, WORD_KEY
from dyslexcore.errors import InputError
from dyslexcore.plots.attributions import colour_limit
from dyslexcore.plots.reading import layout, timeline

FEWEST_ALIKE = 3
TRACE_WIDTH, TRACE_HEIGHT = layout.WIDTH / 2 - 8, 210
BOX = ["x", "y", "width", "height"]
DRAWN = [
    *(*WORD_KEY, "word", "gloss", "focus", "skipped", "why"),
    *("attribution", "baseline_logit", "peer_time"),
]
CAPTIONS = {
    "screen": "",
    "words": "Fixations are placed by word, since their places on the screen are not known.",
    "times": "There are no fixations, so each word's time is played in the order of the text.",
    "trace": "There is no text, so each trace is stretched to fill its panel.",
}


@dataclass(frozen=True, eq=False)
class Beside:
    """What is shown beside the subject's reading. `rule` says how it was chosen.

    It is another `subject`, with their rows of `explain`. With no subject, `attributions` has a
    `time` or an `attribution` for each word of the text.
    """

    title: str
    subject: str | None = None
    attributions: pd.DataFrame | None = None
    rule: str = ""


def typical_control(dataset: Dataset, shown: pd.DataFrame, like: Sequence[str]) -> Beside | None:
    """Choose the control with the median time on the `shown` words, at their first reading.

    Controls who share the facts `like` with the subject are preferred, if there are enough.
    """
    subject, sentences = shown["subject"].iloc[0], shown["sentence"].unique()
    facts = dataset.subjects.set_index("subject")
    controls = facts.index[(facts["label"] == 0).fillna(False)].drop(subject, errors="ignore")
    has_text = dataset.supports("text")
    among = "sentence" if has_text else "trial"
    rows = dataset.words[dataset.words[among].isin(shown[among].unique())]
    rows = rows[rows["subject"].isin(controls)]
    rows = rows[rows["reading"] == rows.groupby("subject")["reading"].transform("min")]
    if has_text:
        rows = rows[rows.groupby("subject")["sentence"].transform("nunique") == len(sentences)]
    rows = rows[is_fixated(rows, dataset.measures)]
    if rows.empty:
        return None

    if not (time := time_measure(dataset)):
        amounts, what = rows.groupby("subject").size(), "number of words fixated"
    elif not has_text:  # such recordings are often cut short, so their length says nothing
        amounts, what = rows.groupby("subject")[time].mean(), "fixation duration"
    else:
        amounts, what = rows.groupby("subject")[time].sum(), "time on this text"
    known, same = list(facts.loc[subject, list(like)].dropna().index), ""
    alike = (facts.loc[amounts.index, known] == facts.loc[subject, known]).all(axis=1)
    if known and alike.sum() >= FEWEST_ALIKE:
        amounts, same = amounts[alike], f" of the same {' and '.join(known).replace('_', ' ')}"
    chosen = amounts.sort_values(kind="stable").index[(len(amounts) - 1) // 2]
    if len(amounts) == 1:
        return Beside(f"{chosen} · control", chosen, rule=f"{chosen} is the only control on this.")
    rule = f"The typical control has the median {what} among {len(amounts)} controls{same}."
    return Beside(f"Typical control · {chosen}", chosen, rule=rule)


def training_controls(words: pd.DataFrame) -> Beside | None:
    """Return the controls' times that a model remembers, for data with no controls in it."""
    if "peer_time" not in words or words["peer_time"].isna().all():
        return None
    times = words[TEXT_KEY].assign(time=words["peer_time"], skipped=words["peer_time"] == 0)
    return Beside("The model's controls · median times", attributions=times)


@dataclass(frozen=True, eq=False, kw_only=True)
class Panel:
    """One reading, in the picture's coordinates.

    Attributes:
        kind: One of CAPTIONS' keys.
        words: With their places. Those not in `focus` only share a line with the sentence.
        steps: The fixations, or the words' times; each has its `word`, `start` and `end`.
        scores: The running score before the first step and after each, if there is one.
    """

    title: str
    group: str
    kind: str
    words: pd.DataFrame
    steps: pd.DataFrame
    scores: np.ndarray | None
    font: float
    width: float
    height: float
    doubtful: bool

    @property
    def duration(self) -> float:
        return float(self.steps["end"].max()) if len(self.steps) else 0

    @property
    def corrected(self) -> bool:
        return self.kind == "screen" and bool(self.steps["original_y"].notna().any())


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """The readings to draw, the subject's first. `limit` is the attribution at full colour."""

    panels: tuple[Panel, ...]
    limit: float
    target: str | None
    captions: tuple[str, ...]
    simulated: bool
    whole: bool

    @property
    def duration(self) -> float:
        return max(panel.duration for panel in self.panels)


def scene_of(
    dataset: Dataset,
    subject: str,
    sentence: str,
    reading: int = 1,
    attributions: pd.DataFrame | None = None,
    *,
    whole: bool = False,
    beside: Beside | bool = True,
    limit: float | None = None,
    target: str | None = None,
    adjust: Sequence[str] = (),
) -> Scene:
    """Work out a subject's reading of a sentence, or with `whole` of the trial that holds it.

    `attributions` are rows of `explain`; the typical control is coloured if theirs are among them.
    `beside` replaces that control, or drops them. `target` and `adjust` are the run's.
    """
    has_text = dataset.supports("text")
    whole = whole or not has_text
    words = _trial_words(dataset, subject, "sentence", sentence, reading)
    words["focus"] = whole | (words["sentence"] == sentence)
    label = dataset.subjects.set_index("subject")["label"]
    groups = label.dropna().map(GROUP_NAMES)
    words = _explained(words, dataset, attributions, adjust)
    shown = words[words["focus"]]
    title = " · ".join(filter(None, [subject, groups.get(subject)]))
    panels = [_panel(dataset, words, title, groups.get(subject, ""), target)]

    other = beside if isinstance(beside, Beside) else None
    if beside is True:
        other = typical_control(dataset, shown, adjust)
        if other:
            other = replace(other, attributions=attributions)
        elif has_text:
            other = training_controls(shown)
    if other and other.subject is not None:
        by, text_id = ("sentence", sentence) if has_text else ("trial", words["trial"][0])
        again = reading if other.subject == subject else None
        second = _trial_words(dataset, other.subject, by, text_id, again)
        second["focus"] = second["sentence"].isin(shown["sentence"]) if has_text else True
        second = _explained(second, dataset, other.attributions, adjust)
        panels.append(_panel(dataset, second, other.title, groups.get(other.subject, ""), target))
    elif other and other.attributions is not None:
        text = words.filter([*WORD_KEY, "word", "gloss", "focus"])
        given = other.attributions.reindex(columns=[*TEXT_KEY, "attribution", "time", "skipped"])
        text = text.merge(given, "left", on=TEXT_KEY)
        panels.append(_panel(replace(dataset, fixations=None), text, other.title, "", target))

    if limit is None:
        rows = None if attributions is None else attributions[attributions["subject"] == subject]
        limit = 1 if rows is None or rows.empty else colour_limit(rows)
    captions = [other.rule if other else "", CAPTIONS[panels[0].kind]]
    return Scene(
        panels=tuple(panels),
        limit=limit,
        target=target,
        captions=tuple(filter(None, captions)),
        simulated=dataset.simulated,
        whole=whole,
    )


def _trial_words(
    dataset: Dataset, subject: str, column: str, value: str, reading: int | None
) -> pd.DataFrame:
    """Return the words of the trial in which `column` has `value`; by default its first reading."""
    words = dataset.words[dataset.words["subject"] == subject]
    found = words[words[column] == value].sort_values("reading", kind="stable")
    found = found if reading is None else found[found["reading"] == reading]
    if found.empty:
        raise InputError(f"'{subject}' has no such reading of '{value}'.")
    words = _of_trial(words, found.iloc[0]).reset_index(drop=True)
    return words.filter([*WORD_KEY, "gloss"]).assign(word=word_labels(words))


def _of_trial(rows: pd.DataFrame, word: pd.Series) -> pd.DataFrame:
    for key in TRIAL_KEY:
        rows = rows[rows[key] == word[key]]
    return rows


def _explained(
    words: pd.DataFrame, dataset: Dataset, attributions: pd.DataFrame | None, adjust: Sequence[str]
) -> pd.DataFrame:
    """Add each word's time and, where there is one, its attribution with the reason."""
    rows = None if attributions is None else _of_trial(attributions, words.iloc[0])
    if rows is None or rows.empty or "position" not in rows:
        words = with_gaze(words, dataset).assign(attribution=np.nan)
    else:
        rows = rows[[*TEXT_KEY, *rows.columns.difference(words.columns)]]
        words = words.merge(rows, "left", on=TEXT_KEY)
        words = with_reasons(words, with_spellings(dataset, adjust), adjust)
    return words.filter(DRAWN).assign(time=words.get("time", np.nan))


def _boxes(dataset: Dataset, words: pd.DataFrame) -> pd.DataFrame | None:
    """Return the words' boxes on the screen, or None if a word in focus has none."""
    if dataset.boxes is None:
        return None
    boxes = dataset.boxes[dataset.boxes["trial"] == words["trial"].iloc[0]]
    if "subject" in boxes:  # some readers saw another layout
        is_theirs = boxes["subject"] == words["subject"].iloc[0]
        boxes = boxes[is_theirs if is_theirs.any() else boxes["subject"].isna()]
    boxes = words[TEXT_KEY].merge(boxes.drop_duplicates(TEXT_KEY), "left", on=TEXT_KEY)
    boxes = boxes[BOX].astype(float)
    usable = boxes.notna().all(axis=1) & (boxes["width"] > 0) & (boxes["height"] > 0)
    return boxes[usable] if usable[words["focus"]].all() else None


def _panel(
    dataset: Dataset, words: pd.DataFrame, title: str, group: str, target: str | None
) -> Panel:
    fixations = None if dataset.fixations is None else _of_trial(dataset.fixations, words.iloc[0])
    if fixations is None or (fixations.empty and words["time"].gt(0).any()):
        kind, steps = "times", timeline.word_by_word(words)
    else:
        kind, steps = "words", timeline.path_through(fixations, words)
    if kind == "words" and not dataset.supports("text"):
        kind, steps = "trace", layout.traced(steps, TRACE_WIDTH, TRACE_HEIGHT)
        font, width, height = 14.0, TRACE_WIDTH, float(TRACE_HEIGHT)
    else:
        page = _layout(dataset, words, steps, kind == "times")
        if kind == "words":
            steps, on_screen = layout.placed(steps, words, page)
            kind = "screen" if on_screen else kind
        words = words.join(page.places, how="right")
        font, width, height = page.font, layout.WIDTH, page.height
    words = words.assign(passed=timeline.passing_times(words, steps))
    return Panel(
        title=title,
        group=group,
        kind=kind,
        words=words,
        steps=steps,
        scores=timeline.running_score(words, steps, as_share=not target),
        font=font,
        width=width,
        height=height,
        doubtful=fixations is not None and bool(np.any(fixations.get("doubtful_line", False))),
    )


def _layout(
    dataset: Dataset, words: pd.DataFrame, steps: pd.DataFrame, timed: bool
) -> layout.Layout:
    glossed = "gloss" in words and words["gloss"].notna().any()
    timed = timed and len(steps) > 0
    label_lines = 1 + (2 if glossed else 0) + (2 if timed else 0)
    if (boxes := _boxes(dataset, words)) is None:
        narrowest = 46 if glossed or timed else 0
        return layout.flowing(words.loc[words["focus"], "word"], label_lines, narrowest)
    lines = layout.screen_lines(boxes)
    boxes = boxes[lines.isin(lines[words["focus"]])]
    gaze_y = steps.filter(["y", "original_y"]).to_numpy(float).ravel()
    return layout.as_on_screen(words.loc[boxes.index, "word"], boxes, label_lines, gaze_y)
