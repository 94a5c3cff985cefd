"""The Train page's widgets, as arguments of `evaluate`."""

import hashlib
from typing import Any

import streamlit as st

from dyslexcore.dataset import facts
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.evaluation.folds import usual_folds
from dyslexcore.evaluation.hold_out import suitable_facts
from dyslexcore.evaluation.planning import usual_facts
from dyslexcore.importing.choices import parse_columns
from dyslexcore.importing.tables.files import WORKBOOKS
from dyslexcore.models.options import DEVICES, UNITS
from dyslexcore.models.protocols import PAPER, PROTOCOLS
from dyslexcore.models.sequences import MEASURE_SETS
from dyslexcore.stimulus import sources
from dyslexcore.ui.shared.wording import CONTROLS, PROTOCOL_TITLES
from dyslexcore.workspace import datasets
from dyslexcore.workspace.files import home, write_bytes

SEARCHES = {
    "none": ("Untuned", "Fixed settings."),
    "quick": ("Tuned", "The paper's space; weak candidates drop out early."),
    "paper": ("The paper's full search", "Every candidate on every inner fold."),
}


def protocol_choice() -> str:
    return st.radio(
        CONTROLS["protocol"],
        PROTOCOLS,
        format_func=PROTOCOL_TITLES.__getitem__,
        captions=["Start here. It needs no tuning.", "As in Haller et al. (2022)."],
        horizontal=True,
    )


def adjust_choice(dataset: Dataset, protocol: str) -> list[str] | None:
    """Return the chosen facts, or None while they are the usual ones."""
    if not (offered := facts.varying(dataset)):
        return None
    usual = list(usual_facts(dataset, protocol))
    chosen = st.multiselect(
        CONTROLS["adjust"],
        offered,
        usual,
        key=f"adjust_{dataset.id}_{protocol}",
        placeholder="no fact: all controls alike",
        help="An older child with dyslexia can read like a younger control. Choose grade, age or "
        "school, and not a test score that the diagnosis rests on.",
        width=520,
    )
    return None if chosen == usual else chosen


def threshold_choice() -> dict[str, float]:
    aims = {None: "Cut at 0.5"} | {aim: CONTROLS[aim] for aim in ("sensitivity", "specificity")}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        aim = st.radio("Threshold", list(aims), format_func=aims.__getitem__, horizontal=True)
        share = st.number_input("Share (%)", 1, 99, 90, disabled=aim is None, width=160)
    return {aim: share / 100} if aim else {}


def search_choice() -> str:
    return st.radio(
        "Settings",
        list(SEARCHES),
        format_func=lambda search: SEARCHES[search][0],
        captions=[caption for _, caption in SEARCHES.values()],
        horizontal=True,
    )


def fold_options(dataset: Dataset, search: str) -> dict[str, Any]:
    choice = st.radio("Measures", ["default", *MEASURE_SETS, "chosen"], horizontal=True)
    if choice == "chosen":
        choice = (
            ",".join(st.multiselect("Which", dataset.measures, dataset.measures[:1])) or "default"
        )
    hold_out = st.selectbox(
        CONTROLS["hold_out"],
        suitable_facts(dataset),
        None,
        placeholder="no fact: random folds",
        help="Each school, batch or grade is scored by a model that was trained on the others.",
        width=320,
    )
    left, middle, right = st.columns(3)
    folds = left.number_input("Folds", 3, 100, usual_folds(dataset), disabled=bool(hold_out))
    seed = middle.number_input("Seed", 0, 2**32 - 1, 0)
    candidates = right.number_input(
        "Candidates", 1, 1000, None, placeholder="50 LSTMs, 100 CNNs", disabled=search == "none"
    )
    repeats = left.number_input("Repeats, each with new folds", 1, 100, 1, disabled=bool(hold_out))
    unit = middle.selectbox("One score for each", UNITS[:1] if dataset.textless else UNITS)
    numeric = facts.possible_targets(dataset)
    target = right.selectbox("Predict a number instead", numeric, None, placeholder="no: the label")
    splits = None
    if upload := st.file_uploader("Your own folds: fold,subject,role and optionally trial"):
        # The worker is another process, so it needs the file on disk.
        digest = hashlib.sha256(upload.getvalue()).hexdigest()[:20]
        ending = next(
            (s for s in (*WORKBOOKS, ".parquet") if upload.name.lower().endswith(s)), ".csv"
        )
        splits = home() / "uploads" / digest / f"splits{ending}"
        write_bytes(splits, upload.getvalue())
    return {
        "measures": None if choice == "default" else choice,
        "repeats": 1 if hold_out else repeats,
        "hold_out": hold_out,
        "unit": unit,
        "target": target,
        "search": search,
        "candidates": None if search == "none" else candidates,
        "folds": folds,
        "splits": str(splits) if splits else None,
        "seed": seed,
    }


def text_options(dataset: Dataset, protocol: str) -> dict[str, Any]:
    st.caption("Models download on first use. Each field takes a name or a folder.")
    language = sources.base_language(dataset)
    defaults = {
        "bert": ("BERT", sources.default_bert(language)),
        "language_model": ("Causal model for surprisal", sources.default_language_model(language)),
        "spacy_model": (
            "spaCy pipeline",
            sources.default_spacy_model(language) if language else "",
        ),
        "subtlex": ("SUBTLEX-CH folder", "wordfreq"),
    }
    columns = st.columns(2)
    options: dict[str, Any] = {}
    for at, (key, (title, default)) in enumerate(defaults.items()):
        options[key] = columns[at % 2].text_input(title, placeholder=default).strip() or None
    options["without"] = columns[0].multiselect("Leave out", ["syntax", *sources.FEATURES])
    pairs = columns[1].text_input("Own columns", placeholder="surprisal=COLUMN, …")
    others = [name for name in datasets.names() if name != dataset.name]
    pretrain = columns[0].selectbox(
        "First learn to read on",
        others,
        None,
        placeholder="no pre-training",
        key=f"pretrain_{dataset.name}",  # so the choice stays when a job adds a dataset
        disabled=protocol != PAPER,
        help="Part of the paper's protocol.",
    )
    options["pretrain"] = pretrain if protocol == PAPER else None
    return options | {"features": parse_columns(pairs.split(","))}


def machine_options(key: str) -> dict[str, Any]:
    return {
        "jobs": st.number_input(
            "Number of processes",
            1,
            1024,
            None,
            placeholder="one a core, up to 8",
            key=f"{key}_jobs",
            width=240,
        ),
        "device": st.selectbox(
            "Device",
            DEVICES,
            format_func=lambda device: "Processor" if device == "cpu" else f"GPU ({device})",
            key=f"{key}_device",
            width=240,
        ),
    }
