"""From rows of gaze samples to rows of fixations, with an account of every sample."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.alignment import trials
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.fields import SAMPLE_POSITIONS, header_of, own_names
from dyslexcore.importing.formats.generic import EYES
from dyslexcore.importing.gaze import signal
from dyslexcore.importing.gaze.detection import (
    DEFAULT_METHOD,
    Detection,
    Trace,
    default_shortest,
    detect,
    settings_note,
    settings_used,
)
from dyslexcore.importing.ledger import Ledger
from dyslexcore.importing.questions import Part, Question
from dyslexcore.importing.recognition.layouts import Layout
from dyslexcore.messages import Note, Option, listing

ROLE = "samples"
BOTH = "both"
PREVIEW_MS, PREVIEWED_SUBJECTS = 10_000, 200
MOST_LOST = 0.25  # of a subject's samples; more gets a warning
USUAL_MS = (120, 700)  # of a reader's median fixation


@dataclass
class Detector:
    """Detects the fixations in all the samples of an import.

    `kind_of` gives the kind that was chosen for a header, if any. `previews` has the opening of
    each subject's first recording, even if the import then fails.
    """

    choices: Choices
    ledger: Ledger
    kind_of: Callable[[str], str | None]
    questions: list[Question]
    layouts: list[Layout]
    previews: dict[str, Trace] = field(default_factory=dict)

    def fixations(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the fixations, each with the file, row and other columns of its first sample."""
        rows = signal.in_order(self._without_varying(rows), self.ledger)
        recordings = list(rows.groupby(trials.showing_numbers(rows)).indices.values())
        time_headers = [name for layout in self.layouts for name in layout.headers.get("time", ())]
        clocks = signal.clocks(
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
            raise InputError(
                "No fixation was found in {file}, where {lost:.0%} of the samples are lost. Check "
                "the columns of position, {threshold} and {shortest}.",
                file=rows.index[0][0],
                lost=lost.mean(),
                threshold=Option("detection_threshold"),
                shortest=Option("shortest_fixation"),
            )
        fixations = rows.drop(columns=["time", *SAMPLE_POSITIONS], errors="ignore")
        fixations = fixations.iloc[events["row"]].assign(
            **{name: events[name].to_numpy() for name in ("index", "start", "duration", "x", "y")}
        )
        self._account(rows, lost, fixated, int((events["last"] + 1 - events["first"]).sum()))
        self.ledger.read("fixations", fixations["duration"])
        findings = self.ledger.findings
        findings.detection = settings_used(settings, thresholds, 1000 / intervals, eye)
        if fixations["subject"].nunique() < rows["subject"].nunique():
            findings.subjects_without_fixations = True
        self.ledger.notes += [
            settings_note(findings.detection),
            *_doubts(rows["subject"], lost, fixations, 1000 / intervals),
        ]
        return fixations

    def _account(
        self, rows: pd.DataFrame, lost: np.ndarray, fixated: np.ndarray, used: int
    ) -> None:
        """Record in the ledger how many samples were lost, between fixations, or used."""
        no_time = pd.Series(0.0, rows.index)
        self.ledger.leave_out(ROLE, "the eye was lost, as in a blink", no_time[lost])
        moving = no_time[~lost & ~fixated]
        self.ledger.leave_out(ROLE, "the eye was not still for long enough", moving, noted=False)
        self.ledger.row_uses(ROLE, used, 0.0)

    def _without_varying(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Drop the user's other columns that vary within a subject (pupil size), unless chosen."""
        for name in own_names(rows):
            if rows[name].groupby(rows["subject"].to_numpy()).nunique().max() <= 1:
                continue
            if self.kind_of(header_of(name)) is None:
                self.ledger.unused[ROLE, name] = "it varies within a subject"
                rows = rows.drop(columns=name)
            else:
                self.ledger.kinds[ROLE, name] = "extra"
        return rows

    def _gaze(
        self, rows: pd.DataFrame, recordings: list[np.ndarray], intervals: np.ndarray
    ) -> tuple[str | None, np.ndarray]:
        """Return the eye, if it is known, and its positions as [sample, x and y]."""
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
        """Return the eye to use, if it is known, and the x and y columns of each eye needed."""
        pairs = {eye: [f"{eye}_x", f"{eye}_y"] for eye in EYES}
        pairs = {eye: pair for eye, pair in pairs.items() if set(pair) <= set(rows)}
        chosen = self.choices.eye and self.choices.eye.lower()
        if not pairs and {"x", "y"} <= set(rows):
            has_eye_column = any("eye" in layout.headers for layout in self.layouts)
            eye = next((side for side in EYES if chosen and side.startswith(chosen)), None)
            return eye if has_eye_column else None, [["x", "y"]]
        if pairs and "x" in rows:
            raise InputError(
                "Some files have a position for each eye, and others one for both. Export them "
                "alike, or import them separately."
            )
        options = {BOTH: "the mean of both"} if len(pairs) > 1 else {}
        options |= {eye: eye for eye in pairs}
        eye = next((name for name in options if name.startswith(chosen or "")), None)
        if eye is None:
            raise InputError(
                "{file} has no x and y for the eye '{eye}'. Check {eye_option} and "
                "{columns_option}.",
                file=rows.index[0][0],
                eye=chosen or "left or right",
                eye_option=Option("eye"),
                columns_option=Option("columns"),
            )
        if len(pairs) > 1:
            asked = Note("The samples are of both eyes.")
            part = Part("eye to use", "eye", "", options, eye)
            self.questions.append(Question(asked, None, (part,), blocking=False))
        used = [pair for side, pair in pairs.items() if eye in (side, BOTH)]
        for name in (name for pair in pairs.values() if pair not in used for name in pair):
            self.ledger.unused[ROLE, name] = f"the {eye} eye was chosen"
        return eye, used


def _doubts(
    subjects: pd.Series, lost: np.ndarray, fixations: pd.DataFrame, rates: np.ndarray
) -> Iterator[Note]:
    """Yield warnings about lost samples, odd durations and mixed sampling rates."""
    shares = pd.Series(lost).groupby(subjects.to_numpy()).mean()
    medians = fixations.groupby("subject")["duration"].median()
    if len(absent := shares.index.difference(medians.index)):
        text = "no fixation was found for {subjects}, who are not in the dataset."
        yield Note(text, kind="subjects_without_fixations", warning=True, subjects=listing(absent))
    if len(patchy := shares.index[shares > MOST_LOST].difference(absent)):
        yield Note(
            "over {share:.0%} of the samples are lost for {subjects}. Each gap ends a fixation, "
            "so theirs may be too short.",
            warning=True,
            share=MOST_LOST,
            subjects=listing(patchy),
        )
    if len(odd := medians.index[~medians.between(*USUAL_MS)]):
        yield Note(
            "the median fixation is under {least} or over {most} ms for {subjects}, which is "
            "unlike reading. Check {threshold} and {rate}.",
            warning=True,
            least=USUAL_MS[0],
            most=USUAL_MS[1],
            subjects=listing(odd),
            threshold=Option("detection_threshold"),
            rate=Option("sampling_rate"),
        )
    if rates.max() > 1.2 * rates.min():
        yield Note(
            f"the recordings' sampling rates range from {rates.min():.0f} to {rates.max():.0f} Hz. "
            "Durations depend on the rate, so check that the groups do not differ in it.",
            warning=True,
        )
