"""Attribution against what is known about a word."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.plots.style import ATTRIBUTION_TITLE, SHARE_STYLES, named_ticks, new_figure

PROPERTY_TITLES = {
    "length": "Length (characters)",
    "word_frequency": "Frequency (log10 per billion words)",
    "surprisal": "Surprisal (nats)",
    "part_of_speech": "Part of speech",
}


def attribution_by(groups: pd.DataFrame, name: str) -> go.Figure:
    figure = new_figure(PROPERTY_TITLES[name], ATTRIBUTION_TITLE, 320)
    is_category = groups["value"].dtype.kind not in "fi"
    for at, (kind, rows) in enumerate(groups.groupby("kind", sort=False)):
        title, colour, symbol = SHARE_STYLES[kind]
        figure.add_scatter(
            x=np.arange(len(rows)) + 0.15 * at if is_category else rows["value"],
            y=rows["mean"],
            error_y={"array": rows["standard_error"].fillna(0), "thickness": 1, "width": 0},
            text=rows["words"],
            mode="markers" if is_category else "lines+markers",
            name=title,
            marker={"color": colour, "symbol": symbol, "size": 8},
            hovertemplate="%{y:+.3f} over %{text} words",
        )
    return figure.update_xaxes(named_ticks(groups["value"].unique()) if is_category else {})
