"""What is said about fixations that were detected in samples."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from dyslexcore.errors import InputError
from dyslexcore.importing.gaze.detection import METHODS, Detection
from dyslexcore.messages import Note, Option, listing

SETTINGS_KIND = "fixations_detected"
MOST_LOST = 0.25
USUAL_MS = (120, 700)  # of a reader's median fixation
OF_EYE = {
    "both": " of the two eyes' mean",
    "left": " of the left eye",
    "right": " of the right eye",
}


def settings_used(
    settings: Detection, thresholds: Sequence[float], rates: np.ndarray, eye: str | None
) -> Note:
    """With `automatic`, the `threshold` is the median of the recordings' own."""
    automatic = settings.threshold is None
    threshold = "{threshold:g} units of position" + " a second" * (settings.method == "velocity")
    if automatic:
        threshold = f"set by each recording's noise (median {threshold})"
    return Note(
        "Fixations were detected with pymovements' {algorithm} in samples"
        + OF_EYE.get(eye or "", "")
        + " at {sampling_rate:g} Hz: {method} threshold "
        + threshold
        + ", shortest fixation {min_duration:g} ms.",
        kind=SETTINGS_KIND,
        method=settings.method,
        algorithm=METHODS[settings.method],
        threshold=settings.threshold or float(f"{np.nanmedian(thresholds):.3g}"),
        automatic=automatic,
        min_duration=settings.shortest,
        sampling_rate=round(float(np.median(rates)), 1),
        eye=eye,
    )


def nothing_found(file: str, lost: float) -> InputError:
    return InputError(
        "No fixation was found in {file}, where {lost:.0%} of the samples are lost. Check the "
        "columns of position, {threshold} and {shortest}.",
        kind="no_fixations_detected",
        file=file,
        lost=lost,
        threshold=Option("detection_threshold"),
        shortest=Option("shortest_fixation"),
    )


def doubts(
    subjects: pd.Series, lost: np.ndarray, fixations: pd.DataFrame, rates: np.ndarray
) -> Iterator[Note]:
    shares = pd.Series(lost).groupby(subjects.to_numpy()).mean()
    medians = fixations.groupby("subject")["duration"].median()
    if len(absent := shares.index.difference(medians.index)):
        text = "no fixation was found for {subjects}, who are not in the dataset."
        yield Note(text, kind="subjects_without_fixations", warning=True, subjects=listing(absent))
    if len(patchy := shares.index[shares > MOST_LOST].difference(absent)):
        yield Note(
            "over {share:.0%} of the samples are lost for {subjects}. Each gap ends a fixation, "
            "so theirs may be too short.",
            kind="many_samples_lost",
            warning=True,
            share=MOST_LOST,
            subjects=listing(patchy),
        )
    if len(odd := medians.index[~medians.between(*USUAL_MS)]):
        yield Note(
            "the median fixation is under {least} or over {most} ms for {subjects}, which is "
            "unlike reading. Check {threshold} and {rate}.",
            kind="odd_fixations_detected",
            warning=True,
            least=USUAL_MS[0],
            most=USUAL_MS[1],
            subjects=listing(odd),
            threshold=Option("detection_threshold"),
            rate=Option("sampling_rate"),
        )
    if rates.max() > 1.2 * rates.min():
        yield Note(
            "the recordings' sampling rates range from {least:.0f} to {most:.0f} Hz. Durations "
            "depend on the rate, so check that the groups do not differ in it.",
            kind="mixed_sampling_rates",
            warning=True,
            least=rates.min(),
            most=rates.max(),
        )
