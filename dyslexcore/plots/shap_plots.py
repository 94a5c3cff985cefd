"""SHAP values of a model's features."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dyslexcore.messages import signed
from dyslexcore.plots.style import ACCENT, ATTRIBUTION_TITLE, literal, named_ticks, new_figure, tint

MOST_FEATURES = 12


def summary(features: pd.DataFrame) -> go.Figure:
    sizes = features["attribution"].abs().groupby(features["feature"]).mean()
    order = sizes.nlargest(MOST_FEATURES).index
    rows = features[features["feature"].isin(order)]
    high = rows.groupby("feature")["value"].rank(pct=True) > 0.5
    figure = new_figure(ATTRIBUTION_TITLE, height=130 + 30 * len(order))
    for is_high, part in rows.groupby(high):
        figure.add_scatter(
            x=part["attribution"],
            y=order.get_indexer(part["feature"])
            + np.random.default_rng(0).uniform(-0.25, 0.25, len(part)),
            text=part["subject"].map(literal),
            mode="markers",
            name=f"value {'above' if is_high else 'below'} the median",
            marker={"color": ACCENT, "symbol": "circle" if is_high else "circle-open", "size": 6},
            hovertemplate="%{text}: %{x:+.2f}<extra></extra>",
        )
    return figure.update_yaxes(named_ticks(order), range=[len(order), -0.7])


def waterfall(features: pd.DataFrame) -> go.Figure:
    """One subject, from the mean training subject's logit to their own."""
    steps = features.set_index("feature")["attribution"].sort_values(key=abs, ascending=False)
    if len(steps) > MOST_FEATURES:
        rest = steps[MOST_FEATURES:]
        steps = pd.concat([steps[:MOST_FEATURES], pd.Series({f"{len(rest)} others": rest.sum()})])
    figure = new_figure("Logit (above 0 the model says dyslexia)", height=130 + 28 * len(steps))
    figure.add_waterfall(
        orientation="h",
        base=features["baseline_logit"].iloc[0],
        x=steps,
        y=np.arange(len(steps)),
        text=steps.map(signed),
        increasing_marker_color=tint(1, 1),
        decreasing_marker_color=tint(-1, 1),
        hoverinfo="skip",
    )
    return figure.update_yaxes(named_ticks(steps.index), range=[len(steps), -0.7])
