"""Estimates with their uncertainty, and what a classifier would mean in use."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.plots.style import (
    ACCENT,
    FAINT_ACCENT,
    FAINT_GREY,
    GREY,
    error_bars,
    named_ticks,
    new_figure,
    unit_square,
)


def estimates(
    rows: pd.DataFrame, names: pd.Series, value: str, title: str, nothing: float
) -> go.Figure:
    """One point a row, with its `low` and `high`. A dotted line marks no effect."""
    figure = new_figure(title, height=120 + 28 * len(rows))
    figure.add_scatter(
        x=rows[value],
        y=np.arange(len(rows)),
        error_x=error_bars(rows, value),
        mode="markers",
        marker={"color": ACCENT, "size": 10, "symbol": "square"},
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )
    figure.add_vline(nothing, line={"color": GREY, "dash": "dot"})
    return figure.update_yaxes(named_ticks(names), range=[len(rows) - 0.1, -0.6])


def precision_recall(curve: pd.DataFrame, share: float) -> go.Figure:
    figure = new_figure("Recall", "Precision")
    figure.add_scatter(
        x=[0, 1], y=[share] * 2, mode="lines", name="chance", line={"color": GREY, "dash": "dot"}
    )
    figure.add_scatter(
        x=np.r_[curve["recall"], 0],
        y=np.r_[curve["precision"], curve["precision"].iloc[-1]],
        mode="lines",
        name="model",
        line={"color": ACCENT, "shape": "hv"},
    )
    return unit_square(figure)


def calibration(bins: pd.DataFrame) -> go.Figure:
    figure = new_figure("Mean score", "Share with dyslexia")
    figure.add_scatter(
        x=[0, 1], y=[0, 1], mode="lines", name="calibrated", line={"color": GREY, "dash": "dot"}
    )
    figure.add_scatter(
        x=bins["mean_score"], y=bins["share_with_dyslexia"], name="model", line_color=ACCENT
    )
    return unit_square(figure)


def auc_by_length(curve: pd.DataFrame, unit: str) -> go.Figure:
    figure = new_figure(f"{unit.capitalize()}s read", "Subject AUC", 300)
    _add_band(figure, curve["sentences"], curve["interval_low"], curve["interval_high"])
    figure.add_scatter(
        x=curve["sentences"],
        y=curve["auc"],
        error_y=error_bars(curve, "auc"),
        name="mean",
        line_color=ACCENT,
    )
    return figure.update_xaxes(type="log", tickvals=curve["sentences"])


def auc_by_subjects(curve: pd.DataFrame) -> go.Figure:
    figure = new_figure("Subjects", "Subject AUC", 300)
    _add_band(figure, curve["subjects"], curve["low"], curve["high"])
    pilot = curve.index[~curve["extrapolated"]][-1]
    for name, rows, dash in (
        ("up to this pilot", curve.loc[:pilot], "solid"),
        ("extrapolated", curve.loc[pilot:], "dash"),
    ):
        line = {"color": ACCENT, "dash": dash}
        figure.add_scatter(x=rows["subjects"], y=rows["auc"], name=name, mode="lines", line=line)
    return figure.update_xaxes(type="log", tickvals=curve["subjects"])


def _add_band(figure: go.Figure, x: pd.Series, low: pd.Series, high: pd.Series) -> None:
    figure.add_scatter(
        x=np.r_[x, x[::-1]],
        y=np.r_[high, low[::-1]],
        mode="none",
        fill="toself",
        fillcolor=FAINT_ACCENT,
        name="95% interval",
        showlegend=False,
        hoverinfo="skip",
    )


def shuffles(table: pd.DataFrame, title: str) -> go.Figure:
    figure = new_figure(title, "Shuffles", 280)
    figure.add_histogram(
        x=table["value"], marker_color=FAINT_GREY, xbins_size=0.02, hoverinfo="x+y"
    )
    figure.add_vline(table["observed"].iloc[0], line_color=ACCENT, annotation_text="true labels")
    return figure
