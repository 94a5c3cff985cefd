"""Subjects and their sentences. A point's `customdata` is the id that a click opens."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.data.schema import GROUP_NAMES
from dyslexcore.evaluation.metrics import THRESHOLD
from dyslexcore.plots.style import (
    GREY,
    GROUP_COLOURS,
    GROUP_SYMBOLS,
    SCORE_TITLE,
    literal,
    named_ticks,
    new_figure,
)

MOST_NAMED_TICKS = 80


def sorted_scores(scores: pd.DataFrame, by: str, selected: str | None = None) -> go.Figure:
    """`scores` has `label`, `score` and the id column `by`. Errors are filled and larger."""
    scores = scores.sort_values("score", ignore_index=True)
    wrong = (scores["score"] >= THRESHOLD) != (scores["label"] == 1)
    figure = new_figure(f"{by.capitalize()}s, by score", SCORE_TITLE)
    for (label, is_wrong), rows in scores.groupby(["label", wrong]):
        group = GROUP_NAMES[label]
        figure.add_scatter(
            x=rows.index,
            y=rows["score"],
            customdata=rows[[by]].to_numpy().tolist(),
            text=rows[by].map(literal),
            mode="markers",
            name=f"{group}, misclassified" if is_wrong else group,
            marker={
                "color": GROUP_COLOURS[group],
                "symbol": GROUP_SYMBOLS[group] + ("" if is_wrong else "-open"),
                "size": (12 if is_wrong else 8) / (1 if len(scores) <= MOST_NAMED_TICKS else 1.5),
                "line": {"width": 0 if is_wrong else 1.5},
            },
            hovertemplate="%{text}: %{y:.2f}<extra></extra>",
        )
    figure.add_hline(THRESHOLD, line={"color": GREY, "dash": "dot"})
    for place in scores.index[scores[by] == selected]:
        figure.add_vrect(place - 0.5, place + 0.5, fillcolor=GREY, opacity=0.25, line_width=0)
    if len(scores) <= MOST_NAMED_TICKS:
        figure.update_xaxes(named_ticks(scores[by]), tickangle=-90, tickfont_size=10)
    else:
        figure.update_xaxes(showticklabels=False, zeroline=False)
    return figure.update_yaxes(range=[-0.08, 1.05]).update_layout(showlegend=True)


def group_distributions(means: pd.DataFrame, measure: str, unit: str) -> go.Figure:
    """`means` has one row a subject."""
    figure = new_figure(literal(f"{measure} ({unit})" if unit else measure), height=280)
    for label, group in GROUP_NAMES.items():
        rows = means[(means["label"] == label).fillna(False)]
        figure.add_box(
            x=rows[measure],
            y=np.full(len(rows), group),
            text=rows["subject"].map(literal),
            name=group,
            orientation="h",
            boxpoints="all",
            pointpos=0,
            jitter=0.6,
            marker={"color": GROUP_COLOURS[group], "symbol": GROUP_SYMBOLS[group]},
            hoveron="points",
            hovertemplate="%{text}: %{x:.1f}<extra></extra>",
        )
    return figure.update_layout(showlegend=False)
