"""Put a report's blocks into one HTML page that needs no network."""

import base64
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import jinja2
from plotly.offline import get_plotlyjs

from dyslexcore.dataset.export import csv_bytes, for_excel, mark_simulated
from dyslexcore.evaluation.results import Run
from dyslexcore.messages import NO_DIAGNOSIS, SIMULATED
from dyslexcore.plots.style import chart_config, mark_simulated_figure
from dyslexcore.reporting.sections import Block, blocks
from dyslexcore.version import __version__


def build(runs: Sequence[Run]) -> str:
    template = (Path(__file__).parent / "report.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        title=", ".join(run.name for run in runs),
        made=f"dyslexcore {__version__}, {date.today().isoformat()}. {NO_DIAGNOSIS}",
        simulated=SIMULATED if any(run.settings.simulated for run in runs) else "",
        blocks=[_rendered(block, number) for number, block in enumerate(blocks(runs))],
        plotly=get_plotlyjs(),
    )


def _rendered(block: Block, number: int) -> dict:
    parts = {"kind": block.kind, "text": block.text, "id": f"part-{number}"}
    if block.rows is None:
        return parts
    if block.figure is None:
        shown = block.rows.rename(columns=lambda name: name.replace("_", " "))
        body = shown.to_html(index=False, border=0, na_rep="", float_format="{:.3g}".format)
    else:
        if block.simulated:
            mark_simulated_figure(block.figure)
        figure = block.figure.update_layout(template="plotly_white")
        body = figure.to_html(
            include_plotlyjs=False, full_html=False, config=chart_config(parts["id"])
        )
    content = for_excel(csv_bytes(mark_simulated(block.rows, block.simulated)))
    data = base64.b64encode(content).decode()
    return parts | {"body": body, "csv": data}
