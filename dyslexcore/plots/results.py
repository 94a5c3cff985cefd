"""How good a run is: ROC curves, folds, estimates with their intervals, and calibration."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.evaluation.metrics import mean_curve, with_error
from dyslexcore.plots.style import (
    ACCENT,
    DOTTED,
    FAINT_ACCENT,
    FAINT_GREY,
    add_band,
    add_guide,
    error_bars,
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
    add_guide(figure, [0, 1], [0, 1], "chance")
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
        low, high = (y - error).clip(0, 1), (y + error).clip(0, 1)
        add_band(
            figure, x, low, high, translucent(colour, 0.2 if is_single else 0.12), name="± 1 SE"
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
            marker={"color": run["colour"], "size": 7, "symbol": "circle-open", "line_width": 2},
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
    figure.add_vline(chance, line=DOTTED)
    return figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=["<br>".join(map(literal, lines)) for lines in labels],
        range=[len(labels) - 0.2, -0.5],
        showgrid=False,
        zeroline=False,
    )


def setting_scores(candidates: pd.DataFrame, setting: str) -> go.Figure:
    """Draw a search's candidates: their inner F1 against one setting."""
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


def estimates(
    rows: pd.DataFrame, names: pd.Series, value: str, title: str, no_effect: float
) -> go.Figure:
    """Draw each row's `value` with its `low` and `high`, and a dotted line at `no_effect`."""
    figure = new_figure(title, height=120 + 28 * len(rows))
    figure.add_scatter(
        x=rows[value],
        y=np.arange(len(rows)),
        error_x=error_bars(rows, value),
        mode="markers",
        marker={"color": ACCENT, "size": 10, "symbol": "square"},
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )
    figure.add_vline(no_effect, line=DOTTED)
    return figure.update_yaxes(named_ticks(names), range=[len(rows) - 0.1, -0.6])


def precision_recall(curve: pd.DataFrame, share: float) -> go.Figure:
    figure = new_figure("Recall", "Precision")
    add_guide(figure, [0, 1], [share] * 2, "chance")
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
    add_guide(figure, [0, 1], [0, 1], "calibrated")
    figure.add_scatter(
        x=bins["mean_score"], y=bins["share_with_dyslexia"], name="model", line_color=ACCENT
    )
    return unit_square(figure)


def auc_by_length(curve: pd.DataFrame, unit: str) -> go.Figure:
    figure = new_figure(f"{unit.capitalize()}s read", "Subject AUC", 300)
    _add_interval(figure, curve["sentences"], curve["interval_low"], curve["interval_high"])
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
    _add_interval(figure, curve["subjects"], curve["low"], curve["high"])
    pilot = curve.index[~curve["extrapolated"]][-1]
    for name, rows, dash in (
        ("up to this pilot", curve.loc[:pilot], "solid"),
        ("extrapolated", curve.loc[pilot:], "dash"),
    ):
        line = {"color": ACCENT, "dash": dash}
        figure.add_scatter(x=rows["subjects"], y=rows["auc"], name=name, mode="lines", line=line)
    return figure.update_xaxes(type="log", tickvals=curve["subjects"])


def _add_interval(figure: go.Figure, x: pd.Series, low: pd.Series, high: pd.Series) -> None:
    add_band(figure, x, low, high, FAINT_ACCENT, name="95% interval", showlegend=False)


def shuffles(table: pd.DataFrame, title: str) -> go.Figure:
    """Draw the values that shuffled labels gave, and a line at that of the true ones."""
    figure = new_figure(title, "Shuffles", 280)
    figure.add_histogram(
        x=table["value"], marker_color=FAINT_GREY, xbins_size=0.02, hoverinfo="x+y"
    )
    figure.add_vline(table["observed"].iloc[0], line_color=ACCENT, annotation_text="true labels")
    return figure
