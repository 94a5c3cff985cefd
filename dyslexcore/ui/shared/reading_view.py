"""The reading view on a page, with its downloads."""

from typing import Any

import pandas as pd
import streamlit as st

from dyslexcore.dataset.dataset import Dataset
from dyslexcore.plots.reading import html_of, player, scene_of, svg_of
from dyslexcore.ui.shared import selection, widgets


def show(
    dataset: Dataset,
    subject: str,
    sentence: str,
    reading: int = 1,
    attributions: pd.DataFrame | None = None,
    **options: Any,
) -> None:
    """Takes what `scene_of` takes."""
    whole = selection.is_on("whole_trial")
    scene = scene_of(dataset, subject, sentence, reading, attributions, whole=whole, **options)
    view = st.components.v2.component(
        "reading_view",
        html='<div class="stage"></div>',
        css=player.asset("player.css"),
        js=player.asset("player.js"),
    )
    view(data=player.markup_of(scene), key="reading_view")

    words = scene.panels[0].words
    text = words["trial"].iloc[0] if scene.whole else sentence
    name = widgets.file_stem(subject, text, f"reading {reading}")
    dark = st.context.theme.type == "dark"
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if not dataset.textless:
            selection.toggle(
                "whole_trial", "Whole trial", help="Every sentence shown with this one."
            )
        widgets.file_button(
            "Picture (SVG)",
            lambda: svg_of(scene, dark),
            f"{name}.svg",
            mime="image/svg+xml",
            type="tertiary",
        )
        widgets.file_button(
            "Player for a talk (HTML)",
            lambda: html_of(scene, name, dark),
            f"{name}.html",
            mime="text/html",
            type="tertiary",
        )
