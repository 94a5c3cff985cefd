"""The Score page's local controls, its validation and the model's card."""

import pandas as pd
import streamlit as st

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.evaluation.results import Model
from dyslexcore.scoring import local_controls, validating
from dyslexcore.ui.shared import loading, selection, widgets
from dyslexcore.ui.shared.wording import CONTROLS


def choose_controls(model: Model, dataset: Dataset) -> list[str] | None:
    if model.settings.target:
        return None
    subjects = dataset.subjects
    chosen = selection.choose_many(
        "local_controls",
        CONTROLS["local_controls"],
        list(subjects.loc[~subjects["label"].isin([1]), "subject"]),
        placeholder=f"Optional: {local_controls.ENOUGH} known typical readers of this site",
        help="They set the threshold, and the norms if the model can renew them, and are left "
        f"out of the validation. {local_controls.HOW_MANY}",
    )
    return sorted(chosen) or None


def validation(model: Model, key: tuple, dataset: Dataset, predicted: pd.DataFrame) -> None:
    table = loading.cached(
        ("validation", *key), lambda: validating.figures(model, dataset, predicted)
    )
    st.markdown(f"**{validating.verdict(table)}**")
    widgets.notes(validating.notes(model, table))
    widgets.table(
        validating.readable(table),
        "validation",
        "A shift is the distance from the training study, between controls where both have them.",
        data=table,
        whole=True,
    )


def card(model: Model) -> None:
    lines = (f"**{heading}:** {widgets.plain(text)}" for heading, text in model.card().items())
    st.markdown("  \n".join(lines))
