"""How well a run classifies."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.evaluation.metrics import METRICS, mean_curve, with_error
from dyslexcore.plots.style import (
    ACCENT,
    FAINT_GREY,
    GREY,
    group_marker,
    literal,
    named_ticks,
    new_figure,
    translucent,
    unit_square,
)

DASHES = ("solid", "dash", "dashdot", "longdash", "longdashdot")


def roc(
    *runs: pd.DataFrame, names: Sequence[str] = ("mean",), colours: Sequence[str] = (ACCENT,)
) -> go.Figure:
    """Draw the mean of each table of `fold_curves` in its band; of a single one, its folds too."""
    figure = new_figure("False positive rate", "True positive rate", 360 + 20 * len(runs))
    figure.add_scatter(
        x=[0, 1], y=[0, 1], mode="lines", name="chance", line={"color": GREY, "dash": "dot"}
    )
    if is_single := len(runs) == 1:
        for at, (fold, rows) in enumerate(runs[0].groupby("fold")):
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
    for at, (curves, name, colour) in enumerate(zip(runs, names, colours, strict=True)):
        x, y, error = mean_curve(curves).to_numpy().T
        figure.add_scatter(
            x=np.r_[x, x[::-1]],
            y=np.r_[y + error, (y - error)[::-1]].clip(0, 1),
            mode="none",
            fill="toself",
            fillcolor=translucent(colour, 0.2 if is_single else 0.12),
            name="± 1 SE",
            hoverinfo="skip",
        )
        figure.add_scatter(
            x=np.r_[0, x],
            y=np.r_[0, y],
            mode="lines",
            name=literal(name),
            line={"color": colour, "width": 3},
        )
        if not is_single:
            band, line = figure.data[-2:]
            # A click in the legend hides both. Dashes tell runs of one model apart.
            band.update(legendgroup=str(at), showlegend=False)
            line.update(legendgroup=str(at), hoverlabel_namelength=-1)
            line.update(line_dash=DASHES[colours[:at].count(colour) % len(DASHES)])
    figure.update_layout(legend_traceorder="reversed" if is_single else "normal")
    return unit_square(figure)


def folds_by_run(
    folds: Sequence[pd.DataFrame], means: pd.DataFrame, title: str, chance: float
) -> go.Figure:
    """Draw a row for each run: the `value` of each `fold`, and under them their mean.

    `means` has each run's `title`, `colour`, `mean` and its standard `error`.
    """
    labels = [textwrap.wrap(name, 26) for name in means["title"]]
    row_height = max(56, 18 * max(map(len, labels)))
    figure = new_figure(title, height=130 + row_height * len(means))
    for at, (rows, run) in enumerate(zip(folds, means.to_dict("records"), strict=True)):
        figure.add_scatter(
            x=rows["value"],
            y=at + np.linspace(-0.3, 0.05, len(rows)),  # folds often have the same value
            text=rows["fold"],
            mode="markers",
            name="fold",
            legendgroup="fold",
            showlegend=at == 0,
            marker={"color": run["colour"], "size": 7, "symbol": "circle-open"},
            hovertemplate="fold %{text}: %{x:.2f}<extra></extra>",
        )
        figure.add_scatter(
            x=[run["mean"]],
            y=[at + 0.22],
            error_x={"array": [run["error"]]},
            mode="markers",
            name="mean ± 1 SE",
            legendgroup="mean",
            showlegend=at == 0,
            marker={"color": run["colour"], "size": 11, "symbol": "square"},
            hovertemplate=f"mean {with_error(run['mean'], run['error'])}<extra></extra>",
        )
    figure.add_vline(chance, line={"color": GREY, "dash": "dot"})
    return figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=["<br>".join(map(literal, lines)) for lines in labels],
        range=[len(labels) - 0.2, -0.5],
        showgrid=False,
        zeroline=False,
    )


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
