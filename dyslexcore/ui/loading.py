"""Cached reads. Keys are stored digests and timestamps: Streamlit would hash only a sample."""

from collections.abc import Callable
from typing import TypeVar

import pandas as pd
import streamlit as st

from dyslexcore import api
from dyslexcore.data.dataset import Dataset
from dyslexcore.evaluation.records import Run
from dyslexcore.store import datasets
from dyslexcore.store.runs import RunFolder

T = TypeVar("T")


@st.cache_resource(max_entries=48, show_spinner=False)
def _cached(key: tuple, _compute: Callable[[], T]) -> T:
    return _compute()


def dataset(name: str, digest: str | None = None) -> Dataset:
    digest = digest or datasets.describe(name)["digest"]
    return _cached(("dataset", name, digest), lambda: datasets.load(name, digest))


def dataset_of(run: Run) -> Dataset:
    return dataset(run.settings.dataset, run.settings.dataset_digest)


def from_dataset(data: Dataset, compute: Callable[..., T], *arguments: object) -> T:
    key = (compute.__qualname__, data.name, data.digest, *arguments)
    return _cached(key, lambda: compute(data, *arguments))


def run(name: str) -> Run:
    return _cached(("run", *_stamp(name)), lambda: api.load_run(name))


def from_run(finished: Run, compute: Callable[..., T], *arguments: object) -> T:
    key = (compute.__qualname__, *_stamp(finished.name), *arguments)
    return _cached(key, lambda: compute(finished, *arguments))


def attributions(finished: Run) -> pd.DataFrame | None:
    """The whole run's, if they are stored."""
    stored = RunFolder(finished.name).has_table("attributions")
    return from_run(finished, api.explain) if stored else None


def subject_attributions(finished: Run, subject: str) -> pd.DataFrame:
    if (whole := attributions(finished)) is not None:
        return whole[whole["subject"] == subject]
    with st.spinner("Computing this subject's attributions"):
        key = ("explain", *_stamp(finished.name), subject)
        return _cached(key, lambda: api.explain(finished, subject=subject))


def _stamp(name: str) -> tuple[str, str]:
    return name, RunFolder(name).record()["finished"]
