"""All that the reading view draws, worked out from a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dyslexcore.attribution.words import with_gaze, with_reasons
from dyslexcore.dataset.dataset import Dataset, word_labels
from dyslexcore.dataset.facts import with_spellings
from dyslexcore.dataset.schema import GROUP_NAMES, TEXT_KEY, TRIAL_KEY, WORD_KEY
from dyslexcore.errors import InputError
from dyslexcore.plots.attributions import colour_limit
from dyslexcore.plots.reading import layout, paths
from dyslexcore.plots.reading.companions import Beside, training_controls, typical_control
from dyslexcore.plots.reading.running_score import passing_times, running_score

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
    """The subject's panel comes first. `limit` is the attribution that gets full colour."""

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
    """One subject's reading of a sentence, or with `whole` of the trial that holds it.

    `attributions` are rows of `explain`; the typical control is coloured if theirs are among them.
    `beside` replaces that control, or drops them. `target` and `adjust` are the run's.
    """
    whole = whole or dataset.textless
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
        elif not dataset.textless:
            other = training_controls(shown)
    if other and other.subject is not None:
        by, text_id = ("trial", words["trial"][0]) if dataset.textless else ("sentence", sentence)
        again = reading if other.subject == subject else None
        theirs = _trial_words(dataset, other.subject, by, text_id, again)
        theirs["focus"] = dataset.textless | theirs["sentence"].isin(shown["sentence"])
        theirs = _explained(theirs, dataset, other.attributions, adjust)
        panels.append(_panel(dataset, theirs, other.title, groups.get(other.subject, ""), target))
    elif other and other.attributions is not None:
        text = words.filter([*WORD_KEY, "word", "gloss", "focus"])
        given = other.attributions.reindex(columns=[*TEXT_KEY, "attribution", "time", "skipped"])
        text = text.merge(given, "left", on=TEXT_KEY)
        panels.append(_panel(replace(dataset, fixations=None), text, other.title, "", target))

    if limit is None:
        own = attributions[attributions["subject"] == subject] if attributions is not None else None
        limit = colour_limit(own) if own is not None and len(own) else 1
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
    """The trial in which `column` has that value; with no `reading`, the first."""
    own = dataset.words[dataset.words["subject"] == subject]
    found = own[own[column] == value].sort_values("reading", kind="stable")
    found = found if reading is None else found[found["reading"] == reading]
    if found.empty:
        raise InputError(
            "'{subject}' has no such reading of '{text}'.",
            kind="no_such_reading",
            subject=subject,
            text=value,
        )
    own = _of_trial(own, found.iloc[0]).reset_index(drop=True)
    return own.filter([*WORD_KEY, "gloss"]).assign(word=word_labels(own))


def _of_trial(rows: pd.DataFrame, word: pd.Series) -> pd.DataFrame:
    for key in TRIAL_KEY:
        rows = rows[rows[key] == word[key]]
    return rows


def _explained(
    words: pd.DataFrame, dataset: Dataset, attributions: pd.DataFrame | None, adjust: Sequence[str]
) -> pd.DataFrame:
    own = None if attributions is None else _of_trial(attributions, words.iloc[0])
    if own is None or own.empty or "position" not in own:
        words = with_gaze(words, dataset).assign(attribution=np.nan)
    else:
        own = own[[*TEXT_KEY, *own.columns.difference(words.columns)]]
        words = words.merge(own, "left", on=TEXT_KEY)
        words = with_reasons(words, with_spellings(dataset, adjust), adjust)
    return words.filter(DRAWN).assign(time=words.get("time", np.nan))


def _boxes(dataset: Dataset, words: pd.DataFrame) -> pd.DataFrame | None:
    """A row for each word that has a box, unless one in focus has none."""
    if dataset.boxes is None:
        return None
    boxes = dataset.boxes[dataset.boxes["trial"] == words["trial"].iloc[0]]
    if "subject" in boxes:  # some readers saw another layout
        own = boxes["subject"] == words["subject"].iloc[0]
        boxes = boxes[own if own.any() else boxes["subject"].isna()]
    boxes = words[TEXT_KEY].merge(boxes.drop_duplicates(TEXT_KEY), "left", on=TEXT_KEY)
    boxes = boxes[BOX].astype(float)
    usable = boxes.notna().all(axis=1) & (boxes["width"] > 0) & (boxes["height"] > 0)
    return boxes[usable] if usable[words["focus"]].all() else None


def _panel(
    dataset: Dataset, words: pd.DataFrame, title: str, group: str, target: str | None
) -> Panel:
    fixations = None if dataset.fixations is None else _of_trial(dataset.fixations, words.iloc[0])
    if fixations is None or (fixations.empty and words["time"].gt(0).any()):
        kind, steps = "times", paths.word_by_word(words)
    else:
        kind, steps = "words", paths.path_through(fixations, words)
    if dataset.textless and kind == "words":
        kind, steps = "trace", paths.traced(steps, TRACE_WIDTH, TRACE_HEIGHT)
        font, width, height = 14.0, TRACE_WIDTH, float(TRACE_HEIGHT)
    else:
        page = _layout(dataset, words, steps, kind == "times")
        if kind == "words":
            steps, on_screen = paths.placed(steps, words, page)
            kind = "screen" if on_screen else kind
        words = words.join(page.places, how="right")
        font, width, height = page.font, layout.WIDTH, page.height
    words = words.assign(passed=passing_times(words, steps))
    return Panel(
        title=title,
        group=group,
        kind=kind,
        words=words,
        steps=steps,
        scores=running_score(words, steps, as_share=not target),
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
    label_lines = 1 + 2 * int(glossed) + 2 * timed
    if (boxes := _boxes(dataset, words)) is None:
        narrowest = 46 if glossed or timed else 0
        return layout.flowing(words.loc[words["focus"], "word"], label_lines, narrowest)
    lines = layout.screen_lines(boxes)
    boxes = boxes[lines.isin(lines[words["focus"]])]
    gaze_y = steps.filter(["y", "original_y"]).to_numpy(float).ravel()
    return layout.as_on_screen(words.loc[boxes.index, "word"], boxes, label_lines, gaze_y)
