"""The Train page's controls. Each returns values for the keywords of `evaluate`."""

from typing import Any

import streamlit as st

from dyslexcore.api import Dataset
from dyslexcore.api import training_setup as setup
from dyslexcore.api.labels import OPTIONS, PAPER, PLAIN_OPTIONS, STIMULI
from dyslexcore.api.training_setup import allowed_values
from dyslexcore.ui.shared.wording import PROTOCOL_TITLES, WIDGET_LABELS

SEARCHES = {
    "none": ("Untuned", "Fixed settings."),
    "quick": ("Tuned", "The paper's space; weak candidates drop out early."),
    "paper": ("The paper's full search", "Every candidate on every inner fold."),
}
THRESHOLD_AIMS = ("sensitivity", "specificity")


def control(name: str, place: Any = st, **arguments: Any) -> Any:
    """Show the widget that suits an option's declaration. `arguments` are passed on to it."""
    option = OPTIONS[name]
    arguments |= _texts(name)
    if choices := option.choices:
        first = None if option.default is None else choices.index(option.default)
        return place.selectbox(options=choices, index=first, **arguments)
    if option.value_type is bool:
        return place.checkbox(value=option.default, **arguments)
    if option.value_type is str:
        return place.text_input(**arguments).strip() or option.default
    number = option.value_type
    if limits := arguments.pop("limits", option.limits):
        arguments |= {"min_value": number(limits[0]), "max_value": number(limits[1])}
    value = arguments.pop("value", option.default)
    return place.number_input(
        value=None if value is None else number(value),
        step=1 if number is int else 0.01,
        **arguments,
    )


def _texts(name: str) -> dict[str, Any]:
    return {"label": OPTIONS[name].label, "help": OPTIONS[name].help}


def _select(name: str, dataset: Dataset, place: Any = st, **arguments: Any) -> Any:
    """Offer the values that this dataset allows. The first is the default, if there is one."""
    first = None if OPTIONS[name].default is None else 0
    values = allowed_values(dataset, name)
    return place.selectbox(options=values, index=first, **_texts(name), **arguments)


def further_options() -> dict[str, Any]:
    """Show a control for each plain option that has no place of its own."""
    placed = ("seed", *THRESHOLD_AIMS)
    return {name: control(name) for name in PLAIN_OPTIONS if name not in placed}


def model_choice() -> list[str]:
    infos = setup.offered_models()
    further = [model for model in infos if model not in setup.USUAL]
    groups = [(WIDGET_LABELS["model"], setup.USUAL, setup.USUAL), ("Further models", further, ())]
    chosen = []
    with st.container(horizontal=True):
        for label, models, default in groups:
            summaries = [f"**{infos[model].title}**: {infos[model].summary}" for model in models]
            chosen += st.pills(
                label,
                models,
                selection_mode="multi",
                default=default,
                wrap=True,
                format_func=lambda model: infos[model].title,
                help="  \n".join(summaries),
            )
    return [model for model in infos if model in chosen]


def protocol_choice() -> str:
    return st.radio(
        options=list(PROTOCOL_TITLES),
        format_func=PROTOCOL_TITLES.__getitem__,
        captions=["Start here. It needs no tuning.", "As in Haller et al. (2022)."],
        horizontal=True,
        **_texts("protocol"),
    )


def adjust_choice(dataset: Dataset, protocol: str) -> list[str] | None:
    """Return the chosen facts, or None while they are the usual ones."""
    if not (offered := allowed_values(dataset, "adjust")):
        return None
    usual = list(setup.usual_facts(dataset, protocol))
    chosen = st.multiselect(
        options=offered,
        default=usual,
        key=f"adjust_{dataset.id}_{protocol}",
        placeholder="no fact: all controls alike",
        width=520,
        **_texts("adjust"),
    )
    return None if chosen == usual else chosen


def stimulus_choice(dataset: Dataset) -> str:
    return _select("stimulus", dataset, format_func=STIMULI.__getitem__, width=260)


def threshold_choice() -> dict[str, float]:
    aims = {None: "Cut at 0.5"} | {aim: WIDGET_LABELS[aim] for aim in THRESHOLD_AIMS}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        aim = st.radio("Threshold", list(aims), format_func=aims.__getitem__, horizontal=True)
        share = st.number_input("Share (%)", 1, 99, 90, disabled=aim is None, width=160)
    return {aim: share / 100} if aim else {}


def search_choice() -> str:
    return st.radio(
        options=list(SEARCHES),
        format_func=lambda search: SEARCHES[search][0],
        captions=[caption for _, caption in SEARCHES.values()],
        horizontal=True,
        **_texts("search"),
    )


def _measure_choice(dataset: Dataset) -> str | None:
    sets = ["default", *allowed_values(dataset, "measures"), "chosen"]
    choice = st.radio(options=sets, horizontal=True, **_texts("measures"))
    if choice == "chosen":
        return ",".join(st.multiselect("Which", dataset.measures, dataset.measures[:1])) or None
    return None if choice == "default" else choice


def fold_options(dataset: Dataset, search: str) -> dict[str, Any]:
    measures = _measure_choice(dataset)
    hold_out = _select("hold_out", dataset, placeholder="no fact: random folds", width=320)
    holds_out, is_untuned = bool(hold_out), search == "none"
    left, middle, right = st.columns(3)
    usual_folds = setup.usual_folds(dataset)
    folds = control("folds", left, limits=(3, 100), value=usual_folds, disabled=holds_out)
    seed = control("seed", middle)
    candidates = control(
        "candidates", right, limits=(1, 1000), placeholder="50 LSTMs, 100 CNNs", disabled=is_untuned
    )
    repeats = control("repeats", left, disabled=holds_out)
    unit = _select("unit", dataset, middle)
    target = _select("target", dataset, right, placeholder="no: the label")
    upload = st.file_uploader(f"{WIDGET_LABELS['splits']}: fold,subject,role and optionally trial")
    return {
        "measures": measures,
        "repeats": 1 if holds_out else repeats,
        "hold_out": hold_out,
        "unit": unit,
        "target": target,
        "search": search,
        "candidates": None if is_untuned else candidates,
        "folds": folds,
        "splits": setup.store_splits(upload.name, upload.getvalue()) if upload else None,
        "seed": seed,
    }


def text_options(dataset: Dataset, protocol: str) -> dict[str, Any]:
    st.caption("Models download on first use. Each field takes a name or a folder.")
    left, right = columns = st.columns(2)
    options = {
        name: control(name, columns[at % 2], placeholder=default)
        for at, (name, default) in enumerate(setup.default_text_sources(dataset).items())
    }
    features = allowed_values(dataset, "without")
    options["without"] = left.multiselect(options=features, **_texts("without"))
    pairs = control("features", right, placeholder="surprisal=COLUMN, …") or ""
    pretrain = _select(
        "pretrain",
        dataset,
        left,
        placeholder="no pre-training",
        key=f"pretrain_{dataset.name}",  # so the choice stays when a job adds a dataset
        disabled=protocol != PAPER,
    )
    options["pretrain"] = pretrain if protocol == PAPER else None
    return options | {"features": setup.parse_columns(pairs.split(","))}


def machine_options(key: str) -> dict[str, Any]:
    jobs = control(
        "jobs", limits=(1, 1024), placeholder="one a core, up to 8", key=f"{key}_jobs", width=240
    )
    device = control(
        "device",
        format_func=lambda device: "Processor" if device == "cpu" else f"GPU ({device})",
        key=f"{key}_device",
        width=240,
    )
    return {"jobs": jobs, "device": device}
