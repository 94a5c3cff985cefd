"""Words that tell the groups apart."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dyslexcore
from dyslexcore.attribution import ranking
from dyslexcore.cli import main as cli
from dyslexcore.dataset.schema import TEXT_KEY
from tests.support import small_run

LENGTHS = (5, 6, 7, 8, 9, 10, 11, 12, 6, 10)
PLANTED = {(f"s{at}", 2 + at % 4) for at in range(8)}


def readings(subjects=30):
    text = pd.DataFrame(
        [(f"s{at}", word + 1) for at, length in enumerate(LENGTHS) for word in range(length)],
        columns=TEXT_KEY,
    )
    people = pd.DataFrame({"subject": [f"p{at}" for at in range(subjects)]})
    words = people.assign(label=people.index % 2).merge(text, "cross")
    return words.assign(trial=words["sentence"], reading=1, word="word")


def values_of(words, size):
    """As from a model that averages its words."""
    lengths = words.groupby("sentence")["position"].transform("max")
    return ranking.weighed(words.assign(attribution=size / lengths), ranking.sides(words))


def test_a_contrast_is_welchs_over_subjects_whatever_the_sentences_length():
    words = readings()
    size = words["label"] + np.random.default_rng(0).normal(size=len(words))
    # Reading everything again does not make a subject count twice.
    again = words[words["subject"] == "p0"].assign(reading=2)
    values = values_of(pd.concat([words, again], ignore_index=True), np.r_[size, size[again.index]])
    ranked = ranking.word_contrasts(values)
    assert ranked["contrast"].is_monotonic_decreasing and len(ranked) == sum(LENGTHS)
    top = ranked.iloc[0]
    own = (words["sentence"] == top["sentence"]) & (words["position"] == top["position"])
    groups = [size[own & (words["label"] == label)] for label in (1, 0)]
    expected = stats.ttest_ind(*groups, equal_var=False).confidence_interval()
    assert (top["low"], top["high"], top["lower_readers"]) == pytest.approx((*expected, 15))


@pytest.mark.parametrize("spread", [0, 0.25, 1])
def test_reliability_is_the_share_of_true_variance(spread):
    words, rng = readings(40), np.random.default_rng(0)
    truth = np.tile(spread * stats.zscore(rng.normal(size=sum(LENGTHS))), 40)
    size = truth * words["label"] + rng.normal(size=len(words))
    ranked = ranking.word_contrasts(values_of(words, size))
    assert ranked["reliability"][0] == pytest.approx(spread**2 / (spread**2 + 2 / 20), abs=0.2)
    is_steady, said = ranking.verdict(ranked, "word")
    assert is_steady == (spread == 1) == ("too unsteady to quote single words" not in said)


def test_kinds_show_what_one_group_does_and_not_what_everyone_does():
    words = readings()
    properties = words[TEXT_KEY].drop_duplicates().assign(length=lambda t: t["position"] == 3)
    size = 3.0 * (words["position"] == 1) + words["label"] * (words["position"] == 3)
    kinds = ranking.kind_contrasts(values_of(words, size), properties).set_index("kind")
    assert kinds.index.tolist() == ["all words", "long words", "first words", "last words"]
    np.testing.assert_allclose(kinds["contrast"], [10 / sum(LENGTHS), 1, 0, 0], atol=1e-9)
    assert "more than other words: long words." in ranking.kinds_verdict(kinds.reset_index())


@pytest.mark.parametrize(
    ("target", "upper"), [([1, 2, 3, 4], [0, 0, 1, 1]), ([1, 2, 2, 2], [0, 1, 1, 1])]
)
def test_a_regression_contrasts_its_halves(target, upper):
    subjects = pd.DataFrame({"subject": list("abcd"), "label": 0, "target": target})
    assert ranking.sides(subjects).tolist() == upper


def test_the_command_writes_the_ranking_and_says_how_steady_it_is(small, tmp_path, capsys):
    name, out = small_run("norms").name, tmp_path / "out.csv"
    assert not cli.main(["rank", name, str(out)])
    assert list(pd.read_csv(out))[:6] == [*TEXT_KEY, "word", "contrast", "low", "high"]
    said = capsys.readouterr().out
    assert "split-half reliability" in said and "rare words" in said and "imulated" in said
    assert not cli.main(["rank", name, str(out), "--level", "sentence"])
    assert pd.read_csv(out)["sentence"].is_unique
    assert cli.main(["rank", small_run("svm").name, str(out)]) == 2


def test_texts_that_nobody_shares_cannot_be_ranked(small):
    own = small.words["subject"] + small.words["sentence"]
    dyslexcore.import_dataset("unshared", small.words.assign(sentence=own, trial=own))
    with pytest.raises(dyslexcore.InputError, match="no word was read by 3 subjects of each"):
        dyslexcore.rank(dyslexcore.evaluate("unshared", model="norms", folds=3))


@pytest.fixture(scope="module")
def planted():
    """Everyone takes three times as long on first words; only dyslexia twice on eight others."""
    words, rng = readings(), np.random.default_rng(0)
    is_planted = words.set_index(TEXT_KEY).index.isin(PLANTED) & (words["label"] == 1)
    pace = rng.lognormal(0, 0.1, 30).repeat(sum(LENGTHS)) * rng.lognormal(0, 0.25, len(words))
    gaze = 260 * pace * np.where(words["position"] == 1, 3, 1) * np.where(is_planted, 2, 1)
    words = words.drop(columns="reading").assign(
        gaze_duration=gaze.round(),
        first_fixation_duration=(gaze * rng.uniform(0.6, 1, len(words))).round(),
        simulated=True,
    )
    return dyslexcore.import_dataset("planted", words)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["norms", "lstm", "cnn"])
def test_planted_words_rank_above_words_that_everyone_reads_slowly(planted, model):
    top = dyslexcore.rank(dyslexcore.evaluate(planted, model=model, folds=4)).head(8)
    found = PLANTED & set(zip(top["sentence"], top["position"], strict=True))
    print(f"{model}: {len(found)} of the top eight are planted")
    assert len(found) >= 6
