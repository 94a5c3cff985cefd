"""A word's contrast against what is known about it."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.plots.style import ACCENT, named_ticks, new_figure

PROPERTY_TITLES = {
    "length": "Length (characters)",
    "word_frequency": "Frequency (log10 per billion words)",
    "surprisal": "Surprisal (nats)",
    "part_of_speech": "Part of speech",
}


def contrast_by(groups: pd.DataFrame, name: str) -> go.Figure:
    figure = new_figure(PROPERTY_TITLES[name], "Contrast between the groups", 320)
    is_category = groups["value"].dtype.kind not in "fi"
    figure.add_scatter(
        x=np.arange(len(groups)) if is_category else groups["value"],
        y=groups["mean"],
        error_y={"array": groups["standard_error"].fillna(0), "thickness": 1, "width": 0},
        text=groups["words"],
        mode="markers" if is_category else "lines+markers",
        marker={"color": ACCENT, "size": 8},
        hovertemplate="%{y:+.3f} over %{text} words<extra></extra>",
    )
    return figure.update_xaxes(named_ticks(groups["value"]) if is_category else {})
