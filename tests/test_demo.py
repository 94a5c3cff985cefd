import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from wordfreq import get_frequency_dict

import dyslexcore
from dyslexcore.attribution.words import rank_words, sentence_totals
from dyslexcore.corpora.demo import simulate_demo
from dyslexcore.statistics.subject_errors import subject_outcomes


@pytest.fixture(scope="module")
def words(demo):
    frequency = demo.words["word"].map(get_frequency_dict("zh")).fillna(0)
    return demo.words.assign(length=demo.words["word"].str.len(), frequency=frequency)


def test_has_the_shape_of_the_papers_data(demo):
    counts = demo.counts()
    assert (counts["subjects"], counts["dyslexia"], counts["sentences"]) == (62, 33, 60)
    read = demo.words.groupby("subject")["sentence"].nunique()
    assert (read.min(), read.max()) == (24, 59)
    assert demo.words.groupby("sentence")["position"].max().between(7, 13).all()
    assert demo.words["gloss"].notna().all()
    assert demo.simulated


def test_is_seeded(demo):
    pd.testing.assert_frame_equal(simulate_demo().words, demo.words)


def test_behaves_like_reading(words):
    skipped = words["gaze_duration"].isna().groupby(words["length"]).mean()
    assert skipped.is_monotonic_decreasing and skipped[1] > 0.15
    assert words.groupby("length")["gaze_duration"].mean().is_monotonic_increasing
    two = words[words["length"] == 2]
    assert two["gaze_duration"].corr(two["frequency"], method="spearman") < -0.05
    assert (words["first_pass_fixations"] > 1).mean() > 0.1
    assert (words["regressions_out"] > 0).mean() > 0.05


@pytest.mark.parametrize("property_", ["length", "frequency", "position"])
def test_planted_words_are_like_the_others(words, property_):
    text = words.drop_duplicates(["sentence", "position"])
    assert roc_auc_score(text["planted"] == "yes", text[property_]) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("model", ["cnn", "lstm", "additive"])
@pytest.mark.slow
def test_attributions_find_the_planted_words(demo, model):
    run = dyslexcore.evaluate("demo", model=model)
    assert 0 < (subject_outcomes(run)["outcome"] != "correct").sum() < 20
    attributions = dyslexcore.explain(run)
    assert attributions["simulated"].all()
    assert sentence_totals(attributions)["converged"].mean() >= 0.99
    truth = demo.words.drop_duplicates(["sentence", "position"])[
        ["sentence", "position", "planted"]
    ]
    ranked = rank_words(attributions[attributions["label"] == 1]).merge(truth)
    auc = roc_auc_score(ranked["planted"] == "yes", ranked["attribution"])
    print(f"{model}: planted words rank above the others with AUC {auc:.3f}")
    assert auc >= 0.8
