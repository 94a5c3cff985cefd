"""How well a run classifies."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.evaluation.metrics import METRICS, mean_curve
from dyslexcore.plots.style import (
    ACCENT,
    FAINT_ACCENT,
    FAINT_GREY,
    GREY,
    group_marker,
    literal,
    named_ticks,
    new_figure,
    unit_square,
)


def roc(curves: pd.DataFrame) -> go.Figure:
    figure = new_figure("False positive rate", "True positive rate", 380)
    figure.add_scatter(
        x=[0, 1], y=[0, 1], mode="lines", name="chance", line={"color": GREY, "dash": "dot"}
    )
    for at, (fold, rows) in enumerate(curves.groupby("fold")):
        figure.add_scatter(
            x=rows["false_positive_rate"],
            y=rows["true_positive_rate"],
            mode="lines",
            name="folds",
            legendgroup="folds",
            showlegend=at == 0,
            line={"color": FAINT_GREY, "width": 1},
            hovertemplate=f"fold {fold}: %{{x:.2f}}, %{{y:.2f}}<extra></extra>",
        )
    x, y, error = mean_curve(curves).to_numpy().T
    figure.add_scatter(
        x=np.r_[x, x[::-1]],
        y=np.r_[y + error, (y - error)[::-1]].clip(0, 1),
        mode="none",
        fill="toself",
        fillcolor=FAINT_ACCENT,
        name="± 1 SE",
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=np.r_[0, x], y=np.r_[0, y], mode="lines", name="mean", line={"color": ACCENT, "width": 3}
    )
    figure.update_layout(legend_traceorder="reversed")
    return unit_square(figure)


def fold_spread(fold_metrics: pd.DataFrame) -> go.Figure:
    values = fold_metrics.pivot(index="fold", columns="metric", values="value")[list(METRICS)]
    figure = new_figure(y_title="Value in each test fold")
    offsets = np.linspace(-0.22, 0.22, len(values))
    figure.add_scatter(
        x=np.add.outer(offsets, np.arange(len(METRICS))).ravel(),
        y=values.to_numpy().ravel(),
        text=np.repeat(values.index, len(METRICS)),
        mode="markers",
        name="fold",
        marker={"color": GREY, "size": 7},
        hovertemplate="fold %{text}: %{y:.2f}<extra></extra>",
    )
    figure.add_scatter(
        x=np.arange(len(METRICS)),
        y=values.mean(),
        error_y={"array": values.sem()},
        mode="markers",
        name="mean ± 1 SE",
        marker={"color": ACCENT, "size": 11, "symbol": "square"},
    )
    return figure.update_xaxes(named_ticks(METRICS.values())).update_yaxes(range=[-0.03, 1.05])


def predicted_against_true(outcomes: pd.DataFrame, target: str) -> go.Figure:
    figure = new_figure(literal(f"True {target}"), literal(f"Predicted {target}"), 420)
    ends = [outcomes["target"].min(), outcomes["target"].max()]
    figure.add_scatter(
        x=ends,
        y=ends,
        mode="lines",
        name="no error",
        line={"color": GREY, "dash": "dot"},
        hoverinfo="skip",
    )
    for group, rows in outcomes.groupby("group"):
        figure.add_scatter(
            x=rows["target"],
            y=rows["score"],
            customdata=rows[["subject"]].to_numpy().tolist(),
            text=rows["subject"].map(literal),
            mode="markers",
            name=group,
            marker=group_marker(group, size=9),
            hovertemplate="%{text}: true %{x:.3g}, predicted %{y:.3g}<extra></extra>",
        )
    return figure


def setting_scores(candidates: pd.DataFrame, setting: str) -> go.Figure:
    figure = new_figure(setting.replace("_", " "), "Mean inner F1")
    for name, chosen, colour in (("candidate", False, FAINT_GREY), ("chosen", True, ACCENT)):
        rows = candidates[(candidates["folds_chosen"] > 0) == chosen]
        figure.add_scatter(
            x=rows[setting],
            y=rows["f1"],
            text=rows["candidate"],
            mode="markers",
            name=name,
            marker={"color": colour, "size": 9, "symbol": "square" if chosen else "circle"},
            hovertemplate="candidate %{text}: %{y:.3f}<extra></extra>",
        )
    logarithmic = setting in ("learning_rate", "batch_size", "C")
    return figure.update_xaxes(type="log" if logarithmic else None, exponentformat="power")
