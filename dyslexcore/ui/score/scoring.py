"""The parts of the Score page, and the model files that it shares with Train."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from dyslexcore import api
from dyslexcore.attribution.baselines import PEERS, baseline_name, shown_baseline
from dyslexcore.attribution.words import sentence_totals
from dyslexcore.data.dataset import Dataset
from dyslexcore.evaluation.results import Model
from dyslexcore.jobs import scores as job_scores
from dyslexcore.models.own_models import info_of
from dyslexcore.models.registry import RECOMMENDED
from dyslexcore.plots import shap_plots
from dyslexcore.plots.style import SCORE_TITLE
from dyslexcore.plots.subjects import among_training
from dyslexcore.store import model_files
from dyslexcore.store.runs import RunFolder
from dyslexcore.ui.score import validation_views
from dyslexcore.ui.shared import (
    job_views,
    loading,
    reading_view,
    selection,
    shell,
    subject_page,
    widgets,
)
from dyslexcore.ui.subjects.error_views import open_subject
from dyslexcore.ui.words import word_views
from dyslexcore.workflows import local_controls, planning, predicting
from dyslexcore.workflows.score_warnings import dataset_warnings, subject_warnings

MOST_DRAWN = 80


def model_uploader() -> None:
    upload = st.file_uploader("Load a saved model", key="model_file")
    if upload and st.session_state.get("loaded_file") != upload.file_id:
        with widgets.showing_mistakes():
            st.session_state["scoring_model"] = f"file {model_files.keep(widgets.uploaded(upload))}"
            st.session_state["loaded_file"] = upload.file_id
    if upload and st.session_state.get("loaded_file") == upload.file_id:
        st.success("The model is loaded, and ready on the Score page.")


def save_button(run: str) -> None:
    if not info_of(RunFolder(run).settings()).learns:
        return
    widgets.file_button(
        "Save the model",
        lambda: model_files.to_bytes(predicting.model_of(run)),
        run + model_files.SUFFIX,
    )


def choose_model(dataset: Dataset) -> tuple[Model, tuple] | None:
    """The model, with a key for caching. Runs on other data, real for real, come first."""
    runs = api.list_runs().query("status == 'complete'")[::-1]
    runs = runs.loc[[info_of(RunFolder(name).settings()).learns for name in runs["name"]]]
    runs = runs.sort_values("model", key=lambda model: model != RECOMMENDED, kind="stable")
    runs = runs.sort_values("dataset", key=lambda name: name == dataset.name, kind="stable")
    runs = runs.sort_values("simulated", key=lambda own: own != dataset.simulated, kind="stable")
    options = [
        *(f"file {name}" for name in model_files.names() if not model_files.fault(name)),
        *("run " + runs["name"].astype("str")),
    ]
    if not options:
        st.info("There is no model yet. Train one, or load a saved file.")
        return None
    last = st.session_state.get("scoring_model")
    chosen = st.selectbox("Model", options, options.index(last) if last in options else 0)
    st.session_state["scoring_model"] = chosen
    key = (chosen, job_scores.stamp(chosen))
    return loading.cached(("model", *key), lambda: job_scores.load_model(chosen)), key


def scores(model: Model, key: tuple, dataset: Dataset) -> None:
    controls = validation_views.choose_controls(model, dataset)
    key, table = (*key, dataset.name, dataset.digest), None
    with widgets.showing_mistakes():
        table = _score_table(model, key, dataset, controls)
    if table is None:
        validation_views.card(model)
        return
    if model.settings.simulated and not dataset.simulated:
        shell.mark_simulated()
    general: list[str] = [*dataset_warnings(model, dataset)]
    if seen := table["in_training"].sum():
        general.append(
            f"{seen} of these subjects were in the training data, so their scores are too good. "
            f"Results has their held-out ones."
        )
    if general:
        listed = "  \n".join(map(widgets.plain, general))
        st.warning(listed, icon=":material/warning:")
    scored = table.dropna(subset="score").sort_values("score", ascending=False)
    training = pd.DataFrame({"score": model.training["scores"], "group": model.training["groups"]})
    target = model.settings.target
    threshold = None if target else predicting.threshold_of(model, table)
    figure = among_training(scored.head(MOST_DRAWN), training, target or SCORE_TITLE, threshold)
    views: dict[str, Callable] = {
        "Scores": lambda: open_subject(
            widgets.chart(
                figure,
                table,
                "new_scores",
                "The top rows are the training subjects' held-out scores. A bar is the 95% range "
                "over a subject's sentences.",
                clickable=True,
            )
        ),
        "Table": lambda: open_subject(
            widgets.table(
                table,
                "new_subjects",
                "A percentile is the share of that training group who scored lower.",
                opens="subject",
            )
        ),
        "Validation": lambda: validation_views.validation(
            model, (*key, *(controls or ())), dataset, table
        ),
        "Model card": lambda: validation_views.card(model),
    }
    widgets.tabs("score_tab", views)
    _one_subject(model, key, dataset, scored.set_index("subject"), controls)


def _score_table(
    model: Model, key: tuple, dataset: Dataset, controls: list[str] | None
) -> pd.DataFrame | None:
    """The scores, once they have been asked for and computed."""
    label, chosen = f"Score the subjects of {widgets.plain(dataset.name)}", key[0]
    if controls:
        local_controls.require_usable(model, dataset, controls)
    if job_scores.takes_long(model, dataset):
        rows = job_scores.rows_of(dataset, controls)
        if (table := job_scores.stored(chosen, dataset, rows)) is None:
            arguments = {"model": chosen, "dataset": dataset.name, "controls": rows}
            arguments |= {"dataset_id": dataset.id, "digest": dataset.digest}
            job_views.offer(label, f"Scoring {dataset.name}", "score", **arguments)
        return table
    if st.session_state.get("scored") != key:
        if st.button(label, type="primary"):
            st.session_state["scored"] = key
            st.rerun()
        return None
    with st.spinner("Scoring"):
        return loading.cached(
            ("scores", *key, *(controls or ())),
            lambda: api.predict(model, dataset, local_controls=controls),
        )


def _one_subject(
    model: Model, key: tuple, dataset: Dataset, scored: pd.DataFrame, controls: list[str] | None
) -> None:
    st.subheader("One subject", anchor=False)
    subject = selection.choose(
        "subject",
        "Subject",
        list(scored.index),
        describe=lambda name: f"{name} · score {scored['score'][name]:.2f}",
    )
    subject_page.print_button(model, subject, dataset=dataset, local_controls=controls)
    if own := " ".join(subject_warnings(model, subject, scored.loc[subject])):
        st.warning(widgets.plain(own))
    seen, source = planning.as_seen(dataset, model.settings), key[0].partition(" ")[2]
    if not (explains := info_of(model.settings).explains):
        word_views.uncoloured_reading(seen, subject)
        return
    if "local_control" in scored:
        st.caption(local_controls.EXPLAINED_AS_TRAINED)
    with st.spinner("Computing attributions"):
        words = loading.cached(
            ("new words", *key, subject),
            lambda: api.explain_prediction(
                model, dataset, subject=subject, baseline=shown_baseline(explains)
            ),
        )
    if "feature" in words:
        widgets.chart(
            shap_plots.waterfall(words),
            words,
            "new_waterfall",
            "The fold models' mean SHAP values; + is towards dyslexia.",
        )
        word_views.uncoloured_reading(seen, subject)
        return
    sentence, reading = word_views.choose_sentence(seen, words)[["sentence", "reading"]].iloc[0]
    options = {"target": model.settings.target, "adjust": model.settings.adjust}
    reading_view.show(seen, subject, sentence, reading, words, source=source, **options)
    st.caption(
        "Each fixation is coloured by what it adds to the score."
        if seen.textless
        else f"Compared with {baseline_name(words, PEERS)}. {word_views.HOVER}",
        help="The fold models' mean integrated gradients.",
    )
    if not seen.textless and "peer_time" in words and (unknown := words["peer_time"].isna().mean()):
        st.caption(
            f"The model has no record of how controls read {unknown:.0%} of these words, so it "
            "compares those with controls' reading in general."
        )
    if not sentence_totals(words)["converged"].all():
        st.warning("Some sentences' attributions did not converge, so read them with care.")
    widgets.download(words, reading_view.file_name(source, subject, "attributions"))
