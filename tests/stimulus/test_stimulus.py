"""The text's features, as far as they need no downloaded model."""

import dataclasses
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import wordfreq
from scipy import stats

import dyslexcore
from dyslexcore import InputError
from dyslexcore.attribution import word_properties as relations
from dyslexcore.attribution.word_properties import word_properties
from dyslexcore.attribution.words import sentence_totals
from dyslexcore.models.networks.inputs import fit_inputs, text_inputs
from dyslexcore.models.networks.paper_network import Feeder
from dyslexcore.models.protocols import PROTOCOLS
from dyslexcore.stimulus import encoders
from dyslexcore.stimulus.features import Stimulus
from dyslexcore.stimulus.frequency import frequencies
from dyslexcore.stimulus.text import Passage
from dyslexcore.workspace.runs import RunFolder


@pytest.fixture(scope="module")
def annotated(small):
    """The small study with made-up columns of its own."""
    lengths = small.words["word"].str.len()
    words = small.words.assign(
        my_surprisal=lengths * 3 + small.words["position"] / 2,
        part_of_speech=np.where(lengths == 1, "PART", "NOUN"),
    )
    return dyslexcore.import_dataset("annotated", words, language="zh")


def linguistic(annotated, protocol):
    return dyslexcore.evaluate(
        annotated,
        model="cnn",
        protocol=protocol,
        folds=4,
        stimulus="linguistic",
        features={"surprisal": "my_surprisal"},
        without="dependency,head_distance",
    )


def test_words_are_joined_as_their_script_writes_them():
    assert Passage.of(["我们", "读", "ABC", "书"]).text == "我们读ABC书"
    passage = Passage.of(["Hej", "med", "dig."])
    assert [passage.text[start:end] for start, end in passage.spans] == ["Hej", "med", "dig."]


def test_frequencies_from_wordfreq():
    words = pd.Series(["Hjem,", "og", "qzxqzxq", "–"])
    zipf = frequencies("word_frequency", "wordfreq:da", words)
    assert zipf[0] == pytest.approx(wordfreq.zipf_frequency("hjem", "da"), abs=0.01)
    assert zipf[1] > zipf[0] > zipf[2] > 0 and np.isnan(zipf[3])
    characters = frequencies("character_frequency", "wordfreq:zh", pd.Series(["的", "蟋", "的蟋"]))
    assert characters[0] > characters[1] + 3
    assert characters[2] == pytest.approx(characters[:2].mean())


def test_frequencies_from_subtlex(recordings):
    source = f"subtlex:{recordings / 'subtlex_ch'}"
    # The files' own rates per million are 50,155 and 43,957.
    assert frequencies("word_frequency", source, pd.Series(["的"]))[0] == pytest.approx(
        7.700, abs=0.002
    )
    assert frequencies("character_frequency", source, pd.Series(["我"]))[0] == pytest.approx(
        7.643, abs=0.002
    )


def test_mean_differences_mask_what_is_undefined():
    words = np.array([0, 0, 0, 1, 1, 2, 2, 2])
    labels = np.array([0, 0, 1, 0, 1, 0, 0, 1])
    measures = np.array([[1, 3, 6, 1, 2, 5, 5, 9], [1, 1, 1, 1, 2, 2, 4, 3]], float).T
    targets = encoders.mean_differences(measures, words, labels)
    assert targets.index.tolist() == [0, 2]
    np.testing.assert_allclose(targets, [[4 / 2**0.5, np.nan], [np.nan, 0]])


def test_the_mean_difference_encoder_keeps_what_predicts_its_targets():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(2000, 200)).astype("float32")
    targets = np.where(rng.random((2000, 1)) < 0.2, np.nan, vectors[:, :1])
    targets = np.hstack([targets, vectors[:, 1:2]])
    weight, bias = encoders.fit_mean_difference(vectors, targets, 0)
    _, residual, *_ = np.linalg.lstsq(vectors @ weight + bias, vectors[:, 0])
    assert weight.shape == (200, 20) and residual[0] / 2000 < 0.2  # 0.9 for a random projection


def test_each_member_is_fed_its_own_encoding(sequences):
    rng = np.random.default_rng(0)
    rows = rng.integers(60, size=len(sequences.values))
    stimulus = Stimulus("bert-pca", rng.normal(size=(60, 30)).astype("f4"), ("text",) * 30, rows)
    sequences = dataclasses.replace(sequences, stimulus=stimulus)
    fitted = [fit_inputs(sequences, np.arange(start, start + 9)) for start in (0, 40)]
    inputs, _ = Feeder(sequences, fitted).batch(np.array([1]), np.array([[3]]))
    encoded = text_inputs(stimulus.values, fitted[1])[rows[sequences.word_rows(np.array([3]))]]
    expected = (encoded - fitted[1]["mean"][12:]) * fitted[1]["scale"][12:]
    np.testing.assert_allclose(inputs[0, 12:, :, 0].T, expected, atol=1e-5)


def test_own_columns_stand_in_and_the_run_records_its_sources(annotated):
    linguistic_run = linguistic(annotated, "paper")
    assert dyslexcore.load_run(linguistic_run.name).settings.sources == {
        "surprisal": "column:my_surprisal",
        "part_of_speech": "column:part_of_speech",
        "word_frequency": "wordfreq:zh",
        "character_frequency": "wordfreq:zh",
    }
    baseline = RunFolder(linguistic_run.name).models()[0].weights["baseline"]
    assert len(baseline) == 12 + 5 and not baseline[12:].any()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_attributions_split_into_gaze_and_text(annotated, protocol):
    linguistic_run = linguistic(annotated, protocol)
    words = dyslexcore.explain(linguistic_run, baseline="controls")
    features = [f"attribution_{name}" for name in linguistic_run.settings.sources]
    np.testing.assert_allclose(words[features].sum(axis=1), words["text_attribution"], atol=1e-5)
    np.testing.assert_allclose(
        words["gaze_attribution"] + words["text_attribution"], words["attribution"]
    )
    assert words["text_attribution"].abs().max() > 0.01
    assert sentence_totals(words)["converged"].all()

    means = relations.word_means(words, word_properties(linguistic_run))
    table = relations.correlations(means).set_index("property")
    assert table.index.tolist() == ["length", "word_frequency", "surprisal"]
    expected = stats.spearmanr(means["surprisal"], means["text_attribution"]).statistic
    assert table.at["surprisal", "text_attribution"] == pytest.approx(expected)
    contrasts = means.rename(columns={"attribution": "contrast"})
    by_tag = relations.by_property(contrasts, "part_of_speech").set_index("value")["mean"]
    nouns = means.query("part_of_speech == 'NOUN'")["attribution"].mean()
    assert by_tag["NOUN"] == pytest.approx(nouns)

    # Peers read the same word, so its text explains nothing.
    own = dyslexcore.explain(linguistic_run, subject=words["subject"][0])
    assert not own["text_attribution"].any() and sentence_totals(own)["converged"].all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"spacy_model": "xx_none", "without": "surprisal"},
            "spacy download xx_none.*--without syntax",
        ),
        (
            {"features": {"surprisal": "gaze_duration"}, "without": "syntax"},
            "differs between readers",
        ),
        ({"features": {"surprisal": "gloss"}, "without": "syntax"}, "must hold numbers"),
        ({"subtlex": "nowhere"}, "no file SUBTLEX-CH"),
        ({"without": "colour"}, "Unknown feature 'colour'"),
        ({"model": "svm"}, "for lstm and cnn"),
    ],
)
def test_a_missing_source_stops_the_run_before_it_is_stored(small, options, message):
    options = {"model": "cnn", "folds": 4, "stimulus": "linguistic"} | options
    with pytest.raises(InputError, match=message):
        dyslexcore.evaluate("small", name="never", **options)
    assert not RunFolder("never").exists()


def test_a_stimulus_needs_words_and_a_language(small):
    dyslexcore.import_dataset("wordless", small.words.drop(columns="word"))
    with pytest.raises(InputError, match="needs every word"):
        dyslexcore.evaluate("wordless", model="cnn", folds=4, stimulus="bert-pca")
    dyslexcore.import_dataset("no-language", small.words)
    with pytest.raises(InputError, match="--language"):
        dyslexcore.evaluate("no-language", model="cnn", folds=4, stimulus="linguistic")


def test_without_a_network_the_message_says_what_is_needed(small, tmp_path):
    command = "-m dyslexcore evaluate small --model cnn --folds 4 --stimulus bert --name offline"
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, *command.split()], env=offline, capture_output=True, text=True
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "bert-base-chinese is not on this computer" in done.stderr
