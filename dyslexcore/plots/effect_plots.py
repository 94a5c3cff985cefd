"""Reading time against a word property, for each group."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from dyslexcore.plots.style import GROUP_COLOURS, error_bars, group_marker, literal, new_figure

COLUMNS = 2


def effect_curves(curves: pd.DataFrame, axes: Mapping[str, str], title: str) -> go.Figure:
    """A panel for each property in `axes`: the model as a line in its band, the data as points."""
    rows = -(-len(axes) // COLUMNS)
    figure = make_subplots(
        rows, min(len(axes), COLUMNS), shared_yaxes=True, figure=new_figure(height=400 * rows)
    )
    for at, (name, axis) in enumerate(axes.items()):
        place = {"row": at // COLUMNS + 1, "col": at % COLUMNS + 1}
        for group, colour in GROUP_COLOURS.items():
            own = curves[(curves["property"] == name) & (curves["group"] == group)]
            shared = {"name": group, "legendgroup": group, **place}
            figure.add_scatter(
                x=np.r_[own["value"], own["value"][::-1]],
                y=np.r_[own["high"], own["low"][::-1]],
                mode="none",
                fill="toself",
                fillcolor=colour,
                opacity=0.18,
                hoverinfo="skip",
                showlegend=False,
                **shared,
            )
            for column, style in {
                "expected": {"mode": "lines", "line_color": colour, "showlegend": False},
                "observed": {
                    "mode": "markers",
                    "marker": group_marker(group, size=8),
                    "showlegend": at == 0,
                },
            }.items():
                hover = f"{column} at %{{x:.1f}}: %{{y:.1f}}"
                figure.add_scatter(
                    x=own["value"], y=own[column], hovertemplate=hover, **style, **shared
                )
        figure.update_xaxes(title=literal(axis), automargin=True, **place)
    return figure.update_yaxes(rangemode="tozero").update_yaxes(title=literal(title), col=1)


def group_means(means: pd.DataFrame, title: str) -> go.Figure:
    """For a model without word properties."""
    figure = new_figure(literal(title), height=240)
    for group, own in means.groupby("group"):
        figure.add_scatter(
            x=own["expected"],
            y=own["group"],
            error_x=error_bars(own, "expected"),
            mode="markers",
            marker=group_marker(str(group), size=11),
            hovertemplate="%{y}: %{x:.1f}<extra></extra>",
        )
    return figure.update_layout(showlegend=False)
