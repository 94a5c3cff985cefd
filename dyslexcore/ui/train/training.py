"""The form that starts training."""

from typing import Any

import streamlit as st

from dyslexcore.api import Dataset
from dyslexcore.api import training_setup as setup
from dyslexcore.api.jobs import recipes
from dyslexcore.api.labels import PAPER
from dyslexcore.progress import rough_duration
from dyslexcore.ui.shared import loading
from dyslexcore.ui.shared.widgets import showing_mistakes
from dyslexcore.ui.train import training_options as controls

CHOSEN_MODELS, WHOLE_TABLE = "Models of my choice", "The paper's Table 1"


def training_form(dataset: Dataset) -> None:
    goals = [CHOSEN_MODELS]
    if dataset.supports("text"):
        goals.append(WHOLE_TABLE)
    else:
        st.caption(
            "These recordings have no text, so the models read fixations, and reading speed is "
            "their mean duration. A stimulus and the paper's Table 1 need words."
        )
    whole_table = st.segmented_control("Train", goals, default=goals[0], required=True) != goals[0]
    if whole_table:
        st.caption("Nine runs on the same folds: the SVM, and both networks with each stimulus.")
        protocol = PAPER
    else:
        models, protocol = controls.model_choice(), controls.protocol_choice()
    with st.container(horizontal=True):
        adjust = controls.adjust_choice(dataset, protocol)
        stimulus = "none" if whole_table else controls.stimulus_choice(dataset)
    search = controls.search_choice() if protocol == PAPER else "none"
    start = st.container()
    with st.expander("Measures, folds, target and names"):
        options = controls.fold_options(dataset, search)
        options |= controls.threshold_choice() | controls.further_options()
        options["protocol"] = protocol
        options["adjust"] = adjust and [fact for fact in adjust if fact != options["target"]]
        name = controls.control("name", placeholder="from the settings") or ""
        replace = controls.control("replace")
    with st.expander("Language models and pre-training"):
        text = controls.text_options(dataset, protocol)
    with st.expander("Processes and device"), st.container(horizontal=True):
        work = controls.machine_options("training") | {"replace": replace}
    with start, showing_mistakes():
        if whole_table:
            _offer_table(dataset, options | text, name, work)
        elif models:
            _offer_models(dataset, models, options, text | {"stimulus": stimulus}, name, work)
        else:
            st.info("Choose at least one model.")


def _offer_table(
    dataset: Dataset, options: dict[str, Any], name: str, work: dict[str, Any]
) -> None:
    if _start_button(loading.from_dataset(dataset, setup.plan_table, name, options), work):
        arguments = {"dataset": dataset.name, "name": name} | options | work
        recipes.one_step(f"Table 1 on {dataset.name}", "table", **arguments)
        st.rerun()


def _offer_models(
    dataset: Dataset,
    models: list[str],
    shared: dict[str, Any],
    for_networks: dict[str, Any],
    typed_name: str,
    work: dict[str, Any],
) -> None:
    if shared["target"]:
        models = setup.models_for_numbers(models, shared["protocol"])
        infos = setup.offered_models(shared["protocol"])
        titles = ", ".join(infos[model].title for model in models)
        st.caption(f"A number is predicted by: {titles}.")
    plans, arguments = {}, {}
    for model in models:
        options = setup.options_for(model, shared, for_networks)
        plan = loading.from_dataset(dataset, setup.plan_model, model, options)
        name = setup.run_name(plan, typed_name, is_alone=len(models) == 1)
        plans[name], arguments[name] = plan, options | work
    if _start_button(plans, work):
        recipes.train(dataset.name, dict(zip(plans, models, strict=True)), arguments)
        st.rerun()


def _start_button(plans: dict[str, setup.Plan], work: dict[str, Any]) -> bool:
    """Show the button with the time that training would take, and return whether it was pressed."""
    seconds = setup.seconds_to_train(plans, work["replace"], work["jobs"])
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Start training", type="primary", icon=":material/play_arrow:")
        st.caption(
            f"Roughly {rough_duration(seconds)} of training. It goes on if you close this page."
            if seconds
            else "These runs are already trained, and will be kept."
        )
    return clicked
