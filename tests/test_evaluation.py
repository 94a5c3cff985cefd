import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import dyslexcore
from dyslexcore import InputError
from dyslexcore.models.catalogue import MODELS
from dyslexcore.models.networks.inference import network_scores
from dyslexcore.store.runs import RunFolder


def small_run(model, **options):
    return dyslexcore.evaluate("small", model=model, folds=4, **options)


@pytest.mark.parametrize("model", MODELS)
class TestEveryModel:
    def test_scores_each_sentence_and_subject_once(self, small, sequences, model):
        run = small_run(model)
        pd.testing.assert_frame_equal(run.predictions[list(sequences.keys)], sequences.keys)
        assert run.subjects["subject"].tolist() == small.subjects["subject"].tolist()
        assert run.subjects["label"].tolist() == small.subjects["label"].tolist()
        for scores in (run.predictions, run.subjects):
            assert scores["score"].between(0, 1).all()
        assert run.pooled_auc("sentence") > 0.6

    def test_the_seed_fixes_folds_and_scores(self, small, model):
        run, again = small_run(model), small_run(model, name=f"again-{model}")
        pd.testing.assert_frame_equal(run.folds, small_run("speed").folds)
        pd.testing.assert_frame_equal(run.predictions, again.predictions, check_exact=True)

    def test_a_test_subject_cannot_change_the_model_that_scores_them(self, small, model):
        run = small_run(model)
        subject = run.folds.query("fold == 0 and role == 'test'")["subject"].iloc[0]
        words = small.words.copy()
        own = words["subject"] == subject
        words.loc[own, small.measures] *= 3
        words.loc[own, "label"] = 1 - words.loc[own, "label"]
        dyslexcore.import_dataset("changed", words, language="zh", replace=True)
        fixed = dyslexcore.evaluate("small", model=model, splits=run.folds)
        changed = dyslexcore.evaluate("changed", model=model, splits=run.folds)

        before, after = (RunFolder(each.name).models() for each in (fixed, changed))
        for name, array in before[0].weights.items():
            np.testing.assert_allclose(after[0].weights[name], array, atol=1e-5, err_msg=name)
        trained_on = run.folds.query("subject == @subject and role == 'train'")["fold"].iloc[0]
        assert any(
            not np.array_equal(array, after[trained_on].weights[name])
            for name, array in before[trained_on].weights.items()
        )


@pytest.mark.parametrize("model", ["lstm", "cnn"])
def test_a_stored_network_scores_a_sentence_alone_as_it_did_in_its_batch(sequences, model):
    run = small_run(model)
    models = RunFolder(run.name).models()
    for at, row in run.predictions.iloc[::9].iterrows():
        alone = network_scores(models[row["fold"]], sequences, np.array([at]))
        assert alone[0] == pytest.approx(row["score"], abs=1e-6)
    means = run.predictions.groupby("subject")["score"].mean()
    np.testing.assert_allclose(run.subjects["score"], means)


def test_folds_are_stratified_and_by_subject(demo):
    folds = dyslexcore.evaluate("demo", model="speed").folds.merge(demo.subjects)
    assert not folds.duplicated(["fold", "subject"]).any()
    for role in ("test", "validation"):
        held = folds[folds["role"] == role]
        assert sorted(held["subject"]) == demo.subjects["subject"].tolist()
        assert held.groupby("fold")["label"].sum().between(3, 4).all()
    assert not folds.equals(dyslexcore.evaluate("demo", model="speed", seed=1).folds)


def test_metrics_agree_with_scikit_learn(small):
    run = small_run("svm")
    table = run.metrics.query("level == 'sentence'").set_index("metric")
    functions = {
        "auc": metrics.roc_auc_score,
        "accuracy": lambda labels, scores: metrics.accuracy_score(labels, scores >= 0.5),
        "recall": lambda labels, scores: metrics.recall_score(labels, scores >= 0.5),
        "precision": lambda labels, scores: metrics.precision_score(labels, scores >= 0.5),
        "f1": lambda labels, scores: metrics.f1_score(labels, scores >= 0.5),
    }
    for name, function in functions.items():
        folds = [
            function(rows["label"], rows["score"]) for _, rows in run.predictions.groupby("fold")
        ]
        pooled = function(run.predictions["label"], run.predictions["score"])
        expected = [np.mean(folds), np.std(folds, ddof=1) / 2, pooled]
        assert table.loc[name, ["mean", "standard_error", "pooled"]].tolist() == pytest.approx(
            expected
        )


def test_given_splits_need_no_validation_rows(small):
    splits = small_run("speed").folds.query("fold == 2").replace({"role": {"validation": "train"}})
    run = dyslexcore.evaluate("small", model="cnn", splits=splits, name="one-split")
    assert set(run.subjects["subject"]) == set(splits.query("role == 'test'")["subject"])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((0, "sim01", "test"), "both sides"),
        ((0, "nobody", "test"), "'nobody' is no labelled subject"),
        ((0, "sim01", "held"), "'held' is no role"),
        ((9, "sim01", "test"), "fold 9 needs at least two training subjects"),
    ],
)
def test_faulty_splits_are_refused(small, row, message):
    splits = small_run("speed").folds
    splits.loc[splits["subject"] == "sim01", "role"] = "train"
    splits.loc[len(splits)] = row
    with pytest.raises(InputError, match=message):
        dyslexcore.evaluate("small", model="svm", splits=splits)


def test_too_few_subjects(small):
    with pytest.raises(InputError, match=r"Too few subjects for 10 folds.*--folds 8"):
        dyslexcore.evaluate("small", model="svm")


def test_lost_sentences_and_unlabelled_subjects_are_not_scored(small):
    words = small.words.copy()
    lost = (words["subject"] == "sim01") & (words["sentence"] == words["sentence"][0])
    words.loc[lost, small.measures] = np.nan
    words.loc[words["subject"] == "sim02", "label"] = pd.NA
    assert dyslexcore.import_dataset("gaps", words).counts()["lost_readings"] == 1
    scored = dyslexcore.evaluate("gaps", model="svm", folds=3).predictions
    assert len(scored) == len(words[~lost].dropna(subset="label").groupby(["subject", "sentence"]))


def test_measures_are_chosen_by_name(small):
    assert small_run("svm", measures=["visits"]).settings.measures == ("visits",)
    assert len(small_run("svm", measures="all").settings.measures) == 20
    with pytest.raises(InputError, match=r"Unknown measure 'pupil'.*gaze_duration"):
        small_run("svm", measures="pupil")


def test_a_name_keeps_its_run_and_the_run_its_data(small):
    dyslexcore.import_dataset("moving", small.words)
    first = dyslexcore.evaluate("moving", model="svm", folds=3, name="kept")
    with pytest.raises(InputError, match=r"seed 0.*--replace"):
        dyslexcore.evaluate("moving", model="svm", folds=3, name="kept", seed=1)
    with pytest.raises(InputError, match="Too few"):
        dyslexcore.evaluate("moving", model="svm", name="kept", replace=True)
    dyslexcore.import_dataset("moving", small.words.query("subject != 'sim01'"), replace=True)
    pd.testing.assert_frame_equal(dyslexcore.load_run("kept").predictions, first.predictions)
    assert len(dyslexcore.explain("kept", subject="sim01")) == 24
    second = dyslexcore.evaluate("moving", model="svm", folds=3, name="kept", replace=True)
    assert len(second.subjects) == 15
