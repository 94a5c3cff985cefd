import os
import time
from pathlib import Path

import pytest

import dyslexcore
from dyslexcore.api.accepted_forms import plan_run
from dyslexcore.models.lookup import built_in
from dyslexcore.models.options import RunOptions

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests" / "cases"
PAGES = ("overview", "data", "train", "results", "subjects", "words", "score")


def small_run(model, **options):
    """Tests that ask for the same run share it."""
    return dyslexcore.evaluate("small", model=model, folds=4, **options)


def plan_of(dataset, **options):
    return plan_run(dyslexcore.load_dataset(dataset), RunOptions(**options))


def untuned(model):
    return built_in(model, "paper").info.untuned


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
