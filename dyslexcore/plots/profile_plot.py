"""A subject's reading profile."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.analyses.profile.percentiles import USUAL_RANGE, is_unusual
from dyslexcore.plots.style import ACCENT, GREY, error_bars, literal, named_ticks, new_figure


def percentiles(rows: pd.DataFrame, peers: str) -> go.Figure:
    """A row a measure. At the right are the subject's value and the one expected of `peers`."""
    figure = new_figure(f"Percentile among {peers}", height=95 + 21 * len(rows))
    places, limits = np.arange(len(rows)), [len(rows) - 0.3, -0.7]
    values = [f"{_number(row.value)} ({_number(row.expected)})" for row in rows.itertuples()]
    figure.add_scatter(
        x=rows["percentile"],
        y=places,
        error_x=error_bars(rows, "percentile") | {"thickness": 2},
        text=[f"{row.low:.0f} to {row.high:.0f}" for row in rows.itertuples()],
        mode="markers",
        marker={
            "color": ACCENT,
            "size": 10,
            "symbol": np.where(is_unusual(rows), "square", "square-open"),
            "line": {"width": 2, "color": ACCENT},
        },
        hovertemplate="Percentile %{x:.0f} (%{text})<extra></extra>",
    )
    figure.add_vrect(*USUAL_RANGE, fillcolor=GREY, opacity=0.13, line_width=0, layer="below")
    figure.add_vline(50, line={"color": GREY, "dash": "dot", "width": 1})
    right = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False}
    heading = {"text": "Theirs (expected)", "yref": "paper", "y": 1, "yanchor": "bottom"}
    texts = [heading, *({"text": text, "y": place} for place, text in enumerate(values))]
    figure.update_layout(annotations=[right | text for text in texts])
    figure.update_xaxes(range=[-2, 102], tickvals=[*USUAL_RANGE, 25, 50, 75])
    figure.update_yaxes(named_ticks(rows["title"]), range=limits, showgrid=False)
    return figure.update_layout(showlegend=False, margin={"r": 125, "t": 44})


def _number(value: float) -> str:
    return literal(f"{value:,.0f}" if abs(value) >= 100 else f"{value:.{1 + (abs(value) < 10)}f}")
