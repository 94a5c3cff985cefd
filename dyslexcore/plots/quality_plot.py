"""Each subject's figure in one check of quality."""

import pandas as pd
import plotly.graph_objects as go

from dyslexcore.dataset.schema import GROUP_NAMES
from dyslexcore.plots.style import GREY, group_marker, literal, new_figure
from dyslexcore.quality.flags import CHECKS, SHARES, failures, limits


def against_limit(table: pd.DataFrame, labels: pd.Series, name: str) -> go.Figure:
    """`labels` is indexed by subject. Those who fail this check are filled."""
    check, digits = CHECKS[name], ".0%" if name in SHARES else ".1f"
    rows = table.assign(
        failed=failures(table)[name],
        group=table["subject"].map(labels.map(GROUP_NAMES)).fillna("unlabelled"),
    )
    rows = rows.dropna(subset=name).sort_values(name, ignore_index=True)
    figure = new_figure("Subjects, in order", check.title, height=280)
    for (group, failed), own in rows.groupby(["group", "failed"]):
        marker = group_marker(group, size=9 if failed else 7)
        figure.add_scatter(
            x=own.index,
            y=own[name],
            customdata=own[["subject"]].to_numpy().tolist(),
            text=own["subject"].map(literal),
            mode="markers",
            name=f"{group}, beyond the limit" if failed else group,
            marker=marker | {"symbol": marker["symbol"] + ("" if failed else "-open")},
            hovertemplate=f"%{{text}}: %{{y:{digits}}}<extra></extra>",
        )
    for limit in filter(lambda limit: limit > 0, (check.least, limits(table)[name])):
        figure.add_hline(limit, line={"color": GREY, "dash": "dot"})
    figure.update_xaxes(showticklabels=False, zeroline=False)
    figure.update_yaxes(tickformat=".0%" if name in SHARES else "", rangemode="tozero")
    return figure.update_layout(showlegend=True)
