"""The threshold belongs to the model, and is chosen without its test subjects."""

import numpy as np
import pandas as pd
import pytest

import dyslexcore
from dyslexcore.cli.main import main
from dyslexcore.evaluation.subject_errors import subject_outcomes
from dyslexcore.scoring.screening import Confusion
from tests.graded_study import graded_words, store_graded
from tests.support import plan_of, small_run


def overlapping(count, **options):
    return graded_words([0, 1] * count, [2] * 2 * count, slower=1.08, sentences=3, **options)


@pytest.fixture(scope="module")
def study(shared_home):
    return store_graded("close-groups", overlapping(60))


@pytest.mark.parametrize(("aim", "label"), [("sensitivity", 1), ("specificity", 0)])
def test_the_aim_is_met_by_held_out_and_by_new_subjects(study, aim, label, tmp_path):
    run = dyslexcore.evaluate(study, model="speed", folds=4, **{aim: 0.9})
    assert run.name == f"close-groups-speed-4folds-{aim[:4]}90"
    for scores in (run.subjects, run.predictions):
        group = scores[scores["label"] == label]
        assert (group["flagged"] == label).mean() == pytest.approx(0.9, abs=0.05)
        assert ((group["score"] >= 0.5) == label).mean() < 0.8
    flagged = run.subjects.set_index("subject")["flagged"]
    assert run.pooled("recall") == flagged[run.subjects["label"].to_numpy() == 1].mean()
    assert Confusion.at(run.subjects).found == run.pooled("recall") * 60
    outcomes = subject_outcomes(run).set_index("subject").loc[flagged.index]
    assert ((outcomes["outcome"] == "correct") == (flagged == outcomes["label"])).all()

    dyslexcore.save_model(run, tmp_path / "model")
    threshold = dyslexcore.load_model(tmp_path / "model").threshold
    assert threshold == pytest.approx(run.subjects.groupby("fold")["threshold"].first().mean())
    new = store_graded("new", overlapping(8, seed=1, prefix="new"), dry_run=True)
    scores = dyslexcore.predict(tmp_path / "model", new)
    assert (
        list(scores["flagged"])
        == list(scores["score"] >= threshold)
        != list(scores["score"] >= 0.5)
    )


def test_test_subjects_cannot_move_their_threshold(study):
    run = dyslexcore.evaluate(study, model="speed", folds=4, sensitivity=0.9)
    words, tested = overlapping(60), run.subjects.query("fold == 0")["subject"]
    words.loc[words["subject"].isin(tested), ["gaze_duration", "total_duration"]] *= 3
    store_graded("moved", words)
    moved = dyslexcore.evaluate("moved", model="speed", folds=4, sensitivity=0.9)
    before, after = (own.subjects.groupby("fold")["threshold"].first() for own in (run, moved))
    assert list(before == after) == [True, False, False, False]


@pytest.mark.slow
@pytest.mark.parametrize("model", ["norms", "svm", "cnn"])
def test_any_model_can_choose_one(small, model):
    run = small_run(model, specificity=0.8)
    pd.testing.assert_series_equal(run.subjects["score"], small_run(model).subjects["score"])
    assert run.subjects["threshold"].nunique() == 4


def test_without_an_aim_it_is_a_half(small, tmp_path):
    assert main(["predictions", small_run("speed").name, str(tmp_path / "out.csv")]) == 0
    scores = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_array_equal(scores["flagged"], scores["score"] >= 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitivity": 90}, "--sensitivity is a share between 0 and 1"),
        ({"sensitivity": 0.9, "specificity": 0.9}, "Use only one of --sensitivity"),
        ({"specificity": 0.9, "folds": 3}, "Choosing a threshold needs 4 training subjects"),
    ],
)
def test_aims_that_cannot_be_met_are_refused(options, message):
    store_graded("few", overlapping(4))
    with pytest.raises(dyslexcore.InputError, match=message):
        plan_of("few", model="speed", **options)
