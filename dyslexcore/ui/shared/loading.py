"""Cached reads. Keys are stored digests and timestamps: Streamlit would hash only a sample."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd
import streamlit as st

from dyslexcore import api
from dyslexcore.attribution.baselines import DEFAULT, attributions_table
from dyslexcore.dataset.dataset import Dataset
from dyslexcore.dataset.revisions import by_trial
from dyslexcore.evaluation.results import Run
from dyslexcore.models.own_models import info_of
from dyslexcore.workspace import datasets, histories
from dyslexcore.workspace.runs import RunFolder

T = TypeVar("T")


@st.cache_resource(max_entries=192, show_spinner=False)
def cached(key: tuple, _compute: Callable[[], T]) -> T:
    return _compute()


def dataset(name: str) -> Dataset:
    pointer = datasets.describe(name)
    return version(name, pointer["id"], pointer["digest"])


def version(name: str, dataset_id: str, digest: str) -> Dataset:
    key = ("dataset", name, dataset_id, digest, histories.changed(dataset_id, digest))
    return cached(key, lambda: datasets.load_version(name, dataset_id, digest))


def dataset_of(run: Run) -> Dataset:
    """The data as the run saw it."""
    whole = version(run.settings.dataset, run.settings.dataset_id, run.settings.dataset_digest)
    return from_dataset(whole, by_trial) if run.settings.unit == "trial" else whole


def from_dataset(data: Dataset, compute: Callable[..., T], *arguments: object) -> T:
    key = (compute.__qualname__, data.name, data.id, data.digest, *arguments)
    return cached(key, lambda: compute(data, *arguments))


def run(name: str) -> Run:
    return cached(("run", *_stamp(name)), lambda: api.load_run(name))


def from_run(finished: Run, compute: Callable[..., T], *arguments: object) -> T:
    cut = None if finished.settings.target else finished.subject_scores["threshold"].mean()
    key = (compute.__qualname__, *_stamp(finished.name), cut, *arguments)
    return cached(key, lambda: compute(finished, *arguments))


def attributions(finished: Run) -> pd.DataFrame | None:
    """The whole run's, if they are stored."""
    if not finished.storage.has_table(attributions_table(info_of(finished.settings))):
        return None
    return cached(("explain", *_stamp(finished.name)), lambda: api.explain(finished))


def subject_attributions(finished: Run, subject: str, baseline: str = DEFAULT) -> pd.DataFrame:
    if baseline == DEFAULT and (whole := attributions(finished)) is not None:
        return whole[whole["subject"] == subject]
    with st.spinner("Computing this subject's attributions"):
        key = ("explain", *_stamp(finished.name), subject, baseline)
        return cached(key, lambda: api.explain(finished, subject=subject, baseline=baseline))


def from_runs(names: Sequence[str], compute: Callable[..., T], *arguments: object) -> T:
    key = (compute.__qualname__, *map(_stamp, names), *arguments)
    return cached(key, lambda: compute([run(name) for name in names], *arguments))


def _stamp(name: str) -> tuple[str, ...]:
    settings = (record := RunFolder(name).record())["settings"]
    data = (settings[key] for key in ("dataset", "dataset_id", "dataset_digest"))
    return name, record["finished"], *data
