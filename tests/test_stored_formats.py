"""What a release stored opens in every later one. Never regenerate a fixture: add one.

`format-1.tar.xz` has a workspace with the example files and runs on them, each run's model file,
and under `expected/` what that release gave for them.
"""

import shutil

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import dyslexcore
from dyslexcore.store.runs import RunFolder
from tests.support import ROOT

RUNS = ["speed", "svm", "forest", "lstm", "cnn", "additive"]


@pytest.fixture
def stored(empty_home):
    archive = ROOT / "tests" / "fixtures" / "format-1.tar.xz"
    shutil.unpack_archive(archive, empty_home.parent, filter="data")
    return empty_home.parent


def assert_as_expected(table, stored, name):
    """A later release may add columns."""
    expected = pd.read_parquet(stored / "expected" / f"{name}.parquet")
    assert_frame_equal(table[expected.columns], expected, check_dtype=False, atol=1e-4)


def test_datasets_open_whole(stored):
    assert list(dyslexcore.list_datasets()["name"]) == ["newcomers", "study"]
    dataset = dyslexcore.load_dataset("newcomers")
    assert (dataset.language, dataset.simulated) == ("zh", True)
    for part in ("words", "subjects", "fixations"):
        assert_as_expected(getattr(dataset, part), stored, part)


@pytest.mark.parametrize("name", RUNS)
def test_runs_and_model_files_give_their_scores(stored, name):
    assert RunFolder(name).status() == "complete"
    assert_as_expected(dyslexcore.load_run(name).subjects, stored, f"{name}-held-out")
    for model in (name, stored / f"{name}.dyslexcore"):
        assert_as_expected(dyslexcore.predict(model, "newcomers"), stored, f"{name}-new")


def test_attributions_open_and_a_report_is_made(stored):
    words = dyslexcore.explain("additive")
    assert_as_expected(words, stored, "attributions")
    assert 'class="word"' in dyslexcore.report("additive")
