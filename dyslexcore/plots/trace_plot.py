"""A recording's samples over time, with the fixations that were found in them."""

import numpy as np
import plotly.graph_objects as go

from dyslexcore.importing.gaze.detection import Trace, stretches
from dyslexcore.plots.style import ACCENT, GREY, new_figure


def samples_and_fixations(trace: Trace, axis: str) -> go.Figure:
    figure = new_figure("Time (s)", f"{'Horizontal' if axis == 'x' else 'Vertical'} position", 340)
    # A line is not drawn across a gap in the clock.
    gaps = np.flatnonzero(np.diff(stretches(trace.times, trace.points, trace.interval))) + 1
    figure.add_scatter(
        x=np.insert(trace.times / 1000, gaps, np.nan),
        y=np.insert(trace.points[:, "xy".index(axis)], gaps, np.nan),
        name="samples",
        mode="lines",
        line={"color": GREY, "width": 1},
        hoverinfo="skip",
    )
    found = trace.fixations
    start, nothing = found["start"] - trace.interval / 2, np.full(len(found), np.nan)
    figure.add_scatter(
        x=np.c_[start, start + found["duration"], nothing].ravel() / 1000,
        y=found[axis].repeat(3),
        customdata=found["duration"].repeat(3),
        name="fixations",
        mode="lines",
        line={"color": ACCENT, "width": 5},
        hovertemplate="%{customdata:.0f} ms<extra></extra>",
    )
    return figure.update_yaxes(zeroline=False).update_layout(showlegend=True)
