"""Today's models give the scores of release 8237a53.

`format-1-runs.tar.xz` is that release's workspace on twelve simulated children, with its results
under `expected/`. It has every model, both searches, a stimulus, pre-training, regressions, two
interrupted runs and a saved mapping.
"""

import pytest

import dyslexcore
from dyslexcore.models.networks import pretraining
from dyslexcore.models.registry import built_in
from dyslexcore.models.sequences import Sequences
from dyslexcore.store.runs import RunFolder
from dyslexcore.workflows import runner
from tests.support import CASES, untuned
from tests.test_stored_formats import assert_as_expected, unpacked

TEXT = {"stimulus": "linguistic", "features": {"surprisal": "rarity"}, "without": "syntax"}
RUNS = {name: {"model": name} for name in ("speed", "svm", "forest", "lstm", "cnn", "additive")} | {
    "svm-search": {"model": "svm", "search": "paper", "measures": "gaze_duration,visits"},
    "cnn-search": {"model": "cnn", "search": "quick", "candidates": 3},
    "cnn-text": {"model": "cnn", **TEXT},
    "speed-age": {"model": "speed", "target": "age", "repeats": 2},
    "additive-age": {"model": "additive", "target": "age", "unit": "trial"},
}
# Trained again on another processor, the release itself misses these ages by under a thousandth.
ON_OTHER_PROCESSORS = {"additive-age": {"atol": 2e-3}}


@pytest.fixture
def stored(empty_home):
    return unpacked("format-1-runs", empty_home)


def assert_released(run, stored, name, **tolerance):
    assert_as_expected(run.predictions, stored, f"{name}-sentences", **tolerance)
    assert_as_expected(run.subjects, stored, f"{name}-subjects", **tolerance)
    if len(run.search):
        assert_as_expected(run.search, stored, f"{name}-search")


def assert_reopens(stored, name, options):
    finished = RunFolder(name).record()["finished"]
    assert_released(dyslexcore.evaluate("small", name=name, folds=3, **options), stored, name)
    assert RunFolder(name).record()["finished"] == finished
    assert_as_expected(dyslexcore.predict(name, "others"), stored, f"{name}-new")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * ("-" in name)) for name in RUNS]
)
def test_a_run_reopens_scores_new_subjects_and_is_made_again(stored, name):
    assert_reopens(stored, name, RUNS[name])
    again = dyslexcore.evaluate("small", name="again", folds=3, **RUNS[name])
    assert_released(again, stored, name, **ON_OTHER_PROCESSORS.get(name, {}))
    assert again.settings.shares_folds_with(RunFolder(name).settings())


@pytest.mark.slow
def test_a_pretrained_run_reopens_and_its_first_steps_are_made_again(stored, monkeypatch):
    """All 1,500 steps amplify rounding: on another processor, the release itself moves a score by
    0.08, and with other vector instructions by 0.34."""
    options = {"model": "cnn", "pretrain": "others"}
    assert_reopens(stored, "cnn-pretrained", options)
    settings = RunFolder("cnn-pretrained").settings()
    again = dyslexcore.evaluate("small", name="again", folds=3, **options)
    assert again.settings.shares_folds_with(settings)
    monkeypatch.setattr(pretraining, "STEPS", 20)
    source = Sequences.of(dyslexcore.load_dataset("others"), settings.measures)
    learned = pretraining.pretrain(built_in("cnn").network, untuned("cnn"), source, [0])
    released = [1.022471, 1.005463, 0.988339, 0.968365, 0.959638]
    assert learned["relative_loss"][::4] == pytest.approx(released, abs=1e-4)


def test_attributions_model_files_and_a_mapping(stored):
    for name in ("svm", "lstm", "cnn-text", "additive"):
        assert_as_expected(
            dyslexcore.explain(name, subject="sim01"), stored, f"{name}-attributions"
        )
    for name in ("cnn-text", "cnn-search"):
        scores = dyslexcore.predict(stored / f"{name}.dyslexcore", "others")
        assert_as_expected(scores, stored, f"{name}-new")
    mapped = dyslexcore.import_dataset("mapped", CASES / "wave1.csv", mapping=stored / "lab.json")
    assert_as_expected(mapped.words, stored, "mapped")


@pytest.mark.parametrize(("name", "same_revision"), [("cnn-search", True), ("additive", False)])
def test_an_interrupted_run_resumes_unless_its_code_has_changed(stored, name, same_revision):
    folder = RunFolder(f"stopped-{RUNS[name]['model']}")
    changes = folder.code_changes(runner.stored_plan(folder).method.info.revision)
    assert any("revision" in change for change in changes) != same_revision
    for unit in [] if same_revision else list(folder.path.glob("units/*")):
        unit.write_bytes(b"must not be read")
    run = runner.resume(folder.name)
    assert_released(run, stored, name)
    assert [note.fields["changes"] for note in run.notes] == [changes] * bool(changes)
