"""The settings that find fixations in gaze samples, and what they do to one recording."""

from functools import partial

import streamlit as st

from dyslexcore.importing.gaze.detection import DEFAULT_METHOD, METHODS, Trace
from dyslexcore.importing.importer import Attempt
from dyslexcore.plots.trace_plot import samples_and_fixations
from dyslexcore.ui.data.upload.draft import Draft, bound
from dyslexcore.ui.shared import widgets
from dyslexcore.ui.shared.wording import CONTROLS

NUMBERS = {
    "detection_threshold": (
        "automatic",
        "In the files' unit of position; for velocity, that unit a second. If empty, each "
        "recording's noise sets it.",
    ),
    "shortest_fixation": ("automatic", "If empty, 60 ms or two samples."),
    "sampling_rate": ("measured", "Only if the times do not tell it."),
}
AXES = {"x": "horizontal", "y": "vertical"}


def show(draft: Draft, tried: Attempt) -> None:
    layouts = [batch.layout for batch in tried.batches if batch.layout.role == "samples"]
    if not layouts or any(layout.lacking() for layout in layouts):
        return
    with st.container(border=True):
        st.markdown("**Are these the fixations in your samples?**")
        _settings(draft, tried)
        if tried.previews:
            _preview(tried.previews)


def _settings(draft: Draft, tried: Attempt) -> None:
    first, *others = st.columns(1 + len(NUMBERS))
    bound(
        first.selectbox,
        CONTROLS["detection"],
        "upload_detection",
        tried.choices.detection or DEFAULT_METHOD,
        # One method's threshold means nothing to the other.
        lambda method: draft.choose(detection=method, detection_threshold=None),
        options=list(METHODS),
        format_func=lambda method: f"{method} ({METHODS[method]})",
    )
    for place, (name, (default, about)) in zip(others, NUMBERS.items(), strict=True):
        bound(
            place.number_input,
            CONTROLS[name],
            f"upload_{name}",
            getattr(tried.choices, name),
            partial(_set, draft, name),
            min_value=0.0,
            step=1.0,
            format="%g",
            placeholder=default,
            help=about,
        )


def _set(draft: Draft, name: str, value: float | None) -> None:
    draft.choose(**{name: value or None})


def _preview(previews: dict[str, Trace]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        subject = st.selectbox("Recording of", list(previews), key="upload_traced", width=260)
        axis = st.radio("Position", list(AXES), format_func=AXES.__getitem__, horizontal=True)
    trace = previews[subject]
    durations = trace.fixations["duration"]
    median = f", median {durations.median():.0f} ms" if len(durations) else ""
    aid = (
        f"The first {trace.times[-1] / 1000:.0f} seconds, at {1000 / trace.interval:.0f} Hz and a "
        f"threshold of {trace.threshold:.4g}: {len(durations)} fixations{median}. Each step of "
        "the line should have one bar. Raise the threshold if steps are in pieces, and lower it "
        "if a bar spans several."
    )
    table = trace.fixations[["start", "duration", "x", "y"]]
    widgets.chart(samples_and_fixations(trace, axis), table, "detected_fixations", aid)
