"""From rows of gaze samples to rows of fixations, with an account of every sample."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.alignment import trials
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.fields import SAMPLE_POSITIONS
from dyslexcore.importing.formats.samples import EYES
from dyslexcore.importing.gaze import sample_clock, sample_notes, signal
from dyslexcore.importing.gaze.detection import (
    DEFAULT_METHOD,
    Detection,
    Trace,
    default_shortest,
    detect,
)
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.own_columns import header_of, own_names
from dyslexcore.importing.questions import Part, Question
from dyslexcore.importing.recognition import Layout
from dyslexcore.messages import Note, Option

ROLE = "samples"
BOTH = "both"
PREVIEW_MS, PREVIEWED_SUBJECTS = 10_000, 200


@dataclass
class Detector:
    """`said` gives a header's kind if one was chosen. `previews` has the opening of each
    subject's first recording, also where the import then fails."""

    choices: Choices
    ledger: Ledger
    said: Callable[[str], str | None]
    questions: list[Question] = None  # type: ignore[assignment]
    layouts: list[Layout] = None  # type: ignore[assignment]
    previews: dict[str, Trace] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.questions is None:
            self.questions = self.ledger.questions
            self.layouts = [batch.layout for batch in self.ledger.batches]

    def fixations(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each has the file, row and other columns of its first sample."""
        rows = sample_clock.in_order(self._without_varying(rows), self.ledger)
        recordings = list(rows.groupby(trials.showing_numbers(rows)).indices.values())
        time_headers = [name for layout in self.layouts for name in layout.headers.get("time", ())]
        clocks = sample_clock.clocks(
            rows,
            recordings,
            self.choices.sampling_rate,
            time_headers,
            self.ledger.notes,
            self.questions,
        )
        intervals = np.array([interval for _, interval in clocks])
        settings = Detection(
            self.choices.detection or DEFAULT_METHOD,
            self.choices.detection_threshold,
            self.choices.shortest_fixation or default_shortest(float(np.median(intervals))),
        )
        eye, points = self._gaze(rows, recordings, intervals)
        found, thresholds, fixated = [], [], np.zeros(len(rows), bool)
        for at, (times, interval) in zip(recordings, clocks, strict=True):
            trace = detect(times, points[at], interval, settings)
            if len(self.previews) < PREVIEWED_SUBJECTS:
                self.previews.setdefault(rows["subject"].iloc[at[0]], trace.opening(PREVIEW_MS))
            for first, last in trace.fixations[["first", "last"]].to_numpy():
                fixated[at[first : last + 1]] = True
            found.append(trace.fixations.assign(row=at[trace.fixations["first"]]))
            thresholds.append(trace.threshold)
        events, lost = pd.concat(found), np.isnan(points[:, 0])
        if events.empty:
            raise sample_notes.nothing_found(rows.index[0][0], lost.mean())
        fixations = rows.drop(columns=["time", *SAMPLE_POSITIONS], errors="ignore")
        fixations = fixations.iloc[events["row"]].assign(
            **{name: events[name].to_numpy() for name in ("index", "start", "duration", "x", "y")}
        )
        self._account(rows, lost, fixated, int((events["last"] + 1 - events["first"]).sum()))
        self.ledger.read("fixations", fixations["duration"])
        self.ledger.notes += [
            sample_notes.settings_used(settings, thresholds, 1000 / intervals, eye),
            *sample_notes.doubts(rows["subject"], lost, fixations, 1000 / intervals),
        ]
        return fixations

    def _account(
        self, rows: pd.DataFrame, lost: np.ndarray, fixated: np.ndarray, used: int
    ) -> None:
        no_time = pd.Series(0.0, rows.index)
        self.ledger.leave_out(ROLE, "the eye was lost, as in a blink", no_time[lost])
        moving = no_time[~lost & ~fixated]
        self.ledger.leave_out(ROLE, "the eye was not still for long enough", moving, noted=False)
        self.ledger.row_uses(ROLE, used, 0.0)

    def _without_varying(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Such as the pupil's size. What is steady becomes a fact about the subject."""
        for name in own_names(rows):
            if rows[name].groupby(rows["subject"].to_numpy()).nunique().max() <= 1:
                continue
            if self.said(header_of(name)) is None:
                self.ledger.unused[ROLE, name] = "it varies within a subject"
                rows = rows.drop(columns=name)
            else:
                self.ledger.kinds[ROLE, name] = "extra"
        return rows

    def _gaze(
        self, rows: pd.DataFrame, recordings: list[np.ndarray], intervals: np.ndarray
    ) -> tuple[str | None, np.ndarray]:
        """The eye, if it is known, and [sample, x and y]."""
        eye, pairs = self._eye(rows)
        subjects = rows.groupby("subject").indices.values()
        tracks = []
        for pair in pairs:
            points = rows[pair].to_numpy(float, copy=True)
            for at, interval in zip(recordings, intervals, strict=True):
                points[at] = signal.without_lost(points[at], interval)
            for at in subjects:
                points[at] = signal.without_far(points[at])
            tracks.append(points)
        if len(tracks) > 1:
            for at in recordings:
                tracks[0][at] = signal.between_eyes(tracks[0][at], tracks[1][at])
        return eye, tracks[0]

    def _eye(self, rows: pd.DataFrame) -> tuple[str | None, list[list[str]]]:
        pairs = {eye: [f"{eye}_x", f"{eye}_y"] for eye in EYES}
        pairs = {eye: pair for eye, pair in pairs.items() if set(pair) <= set(rows)}
        chosen = self.choices.eye and self.choices.eye.lower()
        if not pairs and {"x", "y"} <= set(rows):
            is_named = any("eye" in layout.headers for layout in self.layouts)
            eye = next((one for one in EYES if chosen and one.startswith(chosen)), None)
            return eye if is_named else None, [["x", "y"]]
        if pairs and "x" in rows:
            raise InputError(
                "Some files have a position for each eye, and others one for both. Export them "
                "alike, or import them separately.",
                kind="mixed_eye_columns",
            )
        options = {BOTH: "the mean of both"} if len(pairs) > 1 else {}
        options |= {eye: eye for eye in pairs}
        eye = next((one for one in options if one.startswith(chosen or "")), None)
        if eye is None:
            raise InputError(
                "{file} has no x and y for the eye '{eye}'. Check {eye_option} and "
                "{columns_option}.",
                kind="no_such_eye",
                file=rows.index[0][0],
                eye=chosen or "left or right",
                eye_option=Option("eye"),
                columns_option=Option("columns"),
            )
        if len(pairs) > 1:
            asked = Note("The samples are of both eyes.", kind="samples_of_both_eyes")
            part = Part("eye to use", "eye", "", options, eye)
            self.questions.append(Question(asked, None, (part,), blocking=False))
        used = [pair for one, pair in pairs.items() if eye in (one, BOTH)]
        for name in (name for pair in pairs.values() if pair not in used for name in pair):
            self.ledger.unused[ROLE, name] = f"the {eye} eye was chosen"
        return eye, used
