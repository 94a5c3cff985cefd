"""The model that scores, and the model files that Score shares with Train."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dyslexcore import api
from dyslexcore.api.jobs import scores as job_scores
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.errors import InputError
from dyslexcore.evaluation.results import Model
from dyslexcore.models.options import RunSettings
from dyslexcore.models.own_models import info_of
from dyslexcore.models.registry import DEFAULT
from dyslexcore.scoring import predicting
from dyslexcore.ui.shared import loading, selection, widgets
from dyslexcore.ui.shared.wording import worded
from dyslexcore.workspace import model_files
from dyslexcore.workspace.runs import RunFolder


def model_uploader() -> None:
    upload = st.file_uploader("A model file", key="model_file")
    if upload and st.session_state.get("loaded_file") != upload.file_id:
        with widgets.showing_mistakes():
            selection.select("model", f"file {model_files.keep(widgets.uploaded(upload))}")
            st.session_state["loaded_file"] = upload.file_id
    if upload and st.session_state.get("loaded_file") == upload.file_id:
        st.success("The model is loaded, and ready on the Score page.")


def save_button(run: str) -> None:
    if not info_of(RunFolder(run).settings()).learns:
        return
    widgets.file_button(
        "Save the model",
        lambda: model_files.to_bytes(api.load_model(api.load_run(run))),
        run + model_files.SUFFIX,
    )


def choose_model(dataset: Dataset, place: DeltaGenerator) -> tuple[Model, tuple] | None:
    """One that can score the dataset, with a key for caching."""
    obstacles = {option: _obstacle(option, dataset) for option in _models(dataset)}
    if not obstacles:
        st.info("There is no model yet. Train one, or load a saved file.")
        return None
    reasons = {
        option: widgets.plain(f"The {option} cannot score these. {worded(obstacle.note)}")
        for option, obstacle in obstacles.items()
        if obstacle
    }
    fitting = [option for option in obstacles if option not in reasons]
    if (asked := selection.get("model") or "") in reasons or not fitting:
        st.error(reasons.get(asked) or next(iter(reasons.values())), icon=":material/error:")
    if not fitting:
        return None
    with place:
        chosen = selection.choose("model", "Model", fitting, help="\n\n".join(reasons.values()))
    return _loaded(chosen), (chosen, job_scores.stamp(chosen))


def _models(dataset: Dataset) -> list[str]:
    """Files first; then runs on other data, real for real."""
    runs = api.list_runs().query("status == 'complete'")[::-1]
    runs = runs.loc[[info_of(RunFolder(name).settings()).learns for name in runs["name"]]]
    runs = runs.sort_values("model", key=lambda model: model != DEFAULT, kind="stable")
    runs = runs.sort_values("dataset", key=lambda name: name == dataset.name, kind="stable")
    runs = runs.sort_values("simulated", key=lambda own: own != dataset.simulated, kind="stable")
    return [
        *(f"file {name}" for name in model_files.names() if not model_files.fault(name)),
        *("run " + runs["name"].astype("str")),
    ]


def _obstacle(option: str, dataset: Dataset) -> InputError | None:
    try:
        predicting.require_inputs(_settings(option), dataset)
    except InputError as error:
        return error
    return None


def _settings(option: str) -> RunSettings:
    kind, _, name = option.partition(" ")
    return RunFolder(name).settings() if kind == "run" else _loaded(option).settings


def _loaded(option: str) -> Model:
    key = ("model", option, job_scores.stamp(option))
    return loading.cached(key, lambda: job_scores.load_model(option))
