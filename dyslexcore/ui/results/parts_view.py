"""The result in each held-out school, batch or grade."""

import pandas as pd
import streamlit as st

from dyslexcore.evaluation import hold_out_results
from dyslexcore.evaluation.results import Run
from dyslexcore.plots import statistics
from dyslexcore.ui.shared import loading, widgets


def held_out_parts(run: Run) -> None:
    fact, results = run.settings.hold_out, loading.from_run(run, _part_results)
    st.markdown(f"**Does it carry over to another {widgets.plain(fact)}?**")
    widgets.table(
        hold_out_results.readable(results),
        "held_out_parts",
        "Each part was scored by a model trained on the others. In brackets, 95% intervals; a "
        "cell is empty where a part lacks the subjects for it. "
        + widgets.plain(hold_out_results.pooling_note(run)),
        data=results,
        whole=True,
    )
    metric, chance = ("r", 0.0) if run.settings.target else ("auc", 0.5)
    if len(rows := results[results["metric"] == metric]) > 1:
        figure = statistics.estimates(
            rows, f"{fact} " + rows["part"], "value", hold_out_results.TITLES[metric], chance
        )
        widgets.chart(figure, rows, f"held_out_{metric}", "The dotted line is chance.")


def _part_results(run: Run) -> pd.DataFrame:
    return hold_out_results.part_results(run, loading.dataset_of(run))
