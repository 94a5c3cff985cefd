"""The form that starts training."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from dyslexcore.api import paper_table
from dyslexcore.api.accepted_forms import plan_run
from dyslexcore.api.jobs import recipes
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.evaluation import planning
from dyslexcore.models.options import RunOptions
from dyslexcore.models.protocols import PAPER
from dyslexcore.models.registry import BASELINE, MODELS, USUAL, WITHOUT_GAZE, built_in
from dyslexcore.progress import rough_duration
from dyslexcore.stimulus.sources import STIMULI
from dyslexcore.ui.shared import loading
from dyslexcore.ui.shared.widgets import showing_mistakes
from dyslexcore.ui.train import training_options
from dyslexcore.workspace import run_names
from dyslexcore.workspace.names import fitted_name
from dyslexcore.workspace.runs import RunFolder

GOALS = ["Models of my choice", "The paper's Table 1"]


def training_form(dataset: Dataset) -> None:
    if dataset.textless:
        st.caption(
            "These recordings have no text, so the models read fixations, and reading speed is "
            "their mean duration. A stimulus and the paper's Table 1 need words."
        )
    goals = GOALS[:1] if dataset.textless else GOALS
    whole_table = st.segmented_control("Train", goals, default=GOALS[0], required=True) == GOALS[1]
    if whole_table:
        st.caption("Nine runs on the same folds: the SVM, and both networks with each stimulus.")
        protocol = PAPER
    else:
        models, protocol = _choose_models(), training_options.protocol_choice()
    with st.container(horizontal=True):
        adjust = training_options.adjust_choice(dataset, protocol)
        stimulus = "none" if whole_table else _choose_stimulus(dataset)
    search = training_options.search_choice() if protocol == PAPER else "none"
    start = st.container()
    with st.expander("Measures, folds, target and names"):
        options = training_options.fold_options(dataset, search)
        options |= training_options.threshold_choice()
        options["protocol"] = protocol
        options["adjust"] = adjust and [fact for fact in adjust if fact != options["target"]]
        name = st.text_input("Run name", placeholder="from the settings").strip()
        replace = st.checkbox("Replace runs of the same name")
    with st.expander("Language models and pre-training"):
        text = training_options.text_options(dataset, protocol)
    with st.expander("Processes and device"), st.container(horizontal=True):
        machine = training_options.machine_options("training")
    with start, showing_mistakes():
        if whole_table:
            _offer_table(dataset, options | text, name, replace, machine)
        elif models:
            _offer(dataset, models, options, text | {"stimulus": stimulus}, name, replace, machine)
        else:
            st.info("Choose at least one model.")


def _choose_models() -> list[str]:
    # The facts alone are trained with every run that has facts.
    infos = {model: built_in(model).info for model in MODELS if model != WITHOUT_GAZE}
    further = [model for model in infos if model not in USUAL]
    chosen = []
    with st.container(horizontal=True, gap="large"):
        for label, models, default in (("Models", USUAL, USUAL), ("Further models", further, ())):
            chosen += st.pills(
                label,
                models,
                selection_mode="multi",
                default=default,
                wrap=True,
                format_func=lambda model: infos[model].title,
                help="  \n".join(f"**{infos[one].title}**: {infos[one].summary}" for one in models),
            )
    return [model for model in infos if model in chosen]


def _choose_stimulus(dataset: Dataset) -> str:
    return st.selectbox(
        "Stimulus",
        ["none"] if dataset.textless else list(STIMULI),
        format_func=STIMULI.__getitem__,
        help="What the networks know about the words, besides how they were read.",
        width=260,
    )


def _offer_table(
    dataset: Dataset, options: dict[str, Any], name: str, replace: bool, machine: dict[str, Any]
) -> None:
    plans = loading.from_dataset(dataset, _plan_table, name, options)
    if _confirmed(plans.items(), replace, machine["jobs"]):
        arguments = {"dataset": dataset.name, "name": name, "replace": replace} | options | machine
        recipes.one_step(f"Table 1 on {dataset.name}", "table", **arguments)
        st.rerun()


def _offer(
    dataset: Dataset,
    models: list[str],
    options: dict[str, Any],
    for_networks: dict[str, Any],
    prefix: str,
    replace: bool,
    machine: dict[str, Any],
) -> None:
    plans, arguments = {}, {}
    infos = {model: built_in(model, options["protocol"]).info for model in MODELS}
    if options["target"]:
        able = [model for model, info in infos.items() if "regression" in info.tasks]
        models = [model for model in models if model in able] or able[:1]
        titles = ", ".join(infos[model].title for model in models)
        st.caption(f"A number is predicted by: {titles}.")
    for model in models:
        own = options | (for_networks if "stimulus" in infos[model].reads else {})
        own |= {"measures": None} if model == BASELINE else {}
        plan = loading.from_dataset(dataset, _plan, model, own)
        name = run_names.default_name(plan.settings)
        if prefix:
            name = prefix if len(models) == 1 else fitted_name(f"{prefix}-{model}")
        plans[name], arguments[name] = plan, own | machine | {"replace": replace}
    if _confirmed(plans.items(), replace, machine["jobs"]):
        recipes.train(dataset.name, dict(zip(plans, models, strict=True)), arguments)
        st.rerun()


def _confirmed(plans: Iterable[tuple[str, planning.Plan]], replace: bool, jobs: int | None) -> bool:
    seconds = 0.0
    for name, plan in plans:
        if not replace:
            run_names.require_free(name, plan.settings)
        folder = RunFolder(name)
        if replace or not (folder.exists() and folder.status() == "complete"):
            seconds += plan.seconds(jobs)
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Start training", type="primary", icon=":material/play_arrow:")
        st.caption(
            f"Roughly {rough_duration(seconds)} of training. It goes on if you close this page."
            if seconds
            else "These runs are already trained, and will be kept."
        )
    return clicked


def _plan(dataset: Dataset, model: str, options: dict[str, Any]) -> planning.Plan:
    return plan_run(dataset, RunOptions(model=model, **options))


def _plan_table(dataset: Dataset, name: str, options: dict[str, Any]) -> dict[str, planning.Plan]:
    return paper_table.plan_rows(dataset, name, RunOptions(**options))
