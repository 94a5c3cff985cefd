"""With the real BERT, GPT-2 and spaCy models."""

import numpy as np
import pandas as pd
import pytest
import torch

import dyslexcore
from dyslexcore.cli.main import main
from dyslexcore.progress import silently
from dyslexcore.stimulus import features
from dyslexcore.stimulus.sources import SYNTAX
from dyslexcore.stimulus.text import text_table
from dyslexcore.workspace.cache import TextCache
from dyslexcore.workspace.runs import RunFolder
from tests.support import unavailable

pytestmark = pytest.mark.models
CHINESE_BERT, GPT2 = "google-bert/bert-base-chinese", "openai-community/gpt2"


@pytest.fixture(scope="module")
def bert():
    from dyslexcore.stimulus.language_models import Embedder

    return Embedder(CHINESE_BERT, silently)


@pytest.fixture(scope="module")
def gpt2():
    from dyslexcore.stimulus.language_models import Surprisal

    return Surprisal(GPT2, silently)


@pytest.fixture(scope="module")
def pipeline():
    import spacy

    if not spacy.util.is_package("zh_core_web_sm"):
        unavailable("run 'python -m spacy download zh_core_web_sm'")


def token_vectors(bert, text):
    with torch.no_grad():
        output = bert.model(**bert.tokenizer(text, return_tensors="pt"), output_hidden_states=True)
    return sum(output.hidden_states[-4:])[0, 1:-1].numpy()


def test_a_word_is_the_mean_of_exactly_its_own_tokens(bert):
    ours, _ = bert([["我", "喜欢", "图书馆"], ["另外", "一个", "比较", "长", "的", "句子"]])
    tokens = token_vectors(bert, "我喜欢图书馆")
    expected = [tokens[0], tokens[1:3].mean(0), tokens[3:6].mean(0)]
    np.testing.assert_allclose(ours, expected, atol=1e-3)


def test_a_long_text_is_windowed_not_cut(bert):
    words = ["今天", "我们", "去", "学校", "读书"] * 70
    (ours,) = bert([words])
    assert ours.shape == (350, 768) and np.abs(ours).sum(axis=1).min() > 100
    first = token_vectors(bert, "".join(words)[:510])
    np.testing.assert_allclose(ours[1], first[2:4].mean(0), atol=1e-3)


def test_a_word_that_the_tokenizer_drops_is_unknown_not_zero(bert):
    assert np.abs(bert([["我", "\u00ad", "书"]])[0][1]).sum() > 100


def test_surprisal_agrees_with_onestop(gpt2, recordings):
    report = pd.read_csv(
        recordings / "exports" / "onestop_interest_areas.csv", keep_default_na=False
    )
    report = report[report["participant_id"] == report["participant_id"][0]]
    trials = [rows for _, rows in report.groupby("unique_paragraph_id")]
    ours = np.concatenate(gpt2([rows["IA_LABEL"].tolist() for rows in trials]))
    ratios = ours / pd.concat(trials)["gpt2_surprisal"].astype(float)
    print(f"median ratio {ratios.median():.4f} over {len(ratios)} words")
    assert len(ratios) > 1000 and ratios.median() == pytest.approx(1, abs=0.01)


def test_surprisal_goes_on_past_the_window(gpt2, monkeypatch):
    words = ("The children read a short story and then talked about it. " * 6).split()
    (whole,) = gpt2([words])
    monkeypatch.setattr(gpt2.tokenizer, "model_max_length", 40)
    (windowed,) = gpt2([words])
    np.testing.assert_allclose(windowed[:30], whole[:30], atol=1e-3)
    # By now the sentence is predictable, but only for a model that still sees it before.
    assert len(windowed) == len(words) and 0 < windowed[-22:].mean() < whole[:11].mean() / 2


def test_a_model_that_sees_ahead_gives_no_surprisal():
    from dyslexcore.stimulus.language_models import Surprisal

    with pytest.raises(dyslexcore.InputError, match="no causal language model"):
        Surprisal(CHINESE_BERT, silently)


def test_spacy_tags_the_demo_on_its_own_words(demo, pipeline):
    sources = dict.fromkeys(SYNTAX, "spacy:zh_core_web_sm")
    table = features.linguistic_features(demo, sources, TextCache(), silently).merge(
        text_table(demo)
    )
    assert len(table) == len(text_table(demo)) and table.notna().all().all()
    tags = table.groupby("word")["part_of_speech"].agg(lambda tags: tags.mode()[0])
    assert tags[["的", "我们", "老师", "观察"]].tolist() == ["PART", "PRON", "NOUN", "VERB"]
    roots = table["dependency"] == "ROOT"
    assert roots.groupby(table["sentence"]).sum().eq(1).all()
    assert (roots == (table["head_distance"] == 0)).all()


@pytest.mark.parametrize("stimulus", ["bert-pca", "bert-meandiff"])
@pytest.mark.parametrize(("protocol", "prefix"), [("paper", ""), ("recommended", "text/")])
def test_test_subjects_leave_the_encoders_unchanged(small, stimulus, protocol, prefix):
    folds = dyslexcore.evaluate("small", model="speed", folds=4).folds
    options = {"model": "cnn", "protocol": protocol, "stimulus": stimulus, "splits": folds}
    words = small.words.copy()
    tested = words["subject"].isin(folds.query("fold == 0 and role == 'test'")["subject"])
    words.loc[tested, small.measures] *= 3
    words.loc[tested, "label"] = 1 - words.loc[tested, "label"]
    words.loc[tested, ["trial", "sentence"]] += "-new"
    words.loc[tested, "word"] = "新" + words.loc[tested, "word"]
    dyslexcore.import_dataset("new-readers", words, language="zh", replace=True)
    before, after = (
        RunFolder(dyslexcore.evaluate(name, **options).name).models()
        for name in ("small", "new-readers")
    )
    for name in ("encoder_weight", "encoder_bias", "mean", "scale"):
        np.testing.assert_array_equal(
            before[0].weights[prefix + name], after[0].weights[prefix + name]
        )
    encoder = f"{prefix}encoder_weight"
    assert not np.allclose(before[1].weights[encoder], after[1].weights[encoder])


@pytest.mark.parametrize("stimulus", ["bert", "linguistic"])
def test_a_repeated_run_loads_no_model(small, pipeline, stimulus, monkeypatch):
    options = {"model": "lstm", "folds": 3, "stimulus": stimulus, "language_model": GPT2}
    first = dyslexcore.evaluate("small", **options)
    monkeypatch.setattr(features, "_load", lambda *what: pytest.fail(f"loaded {what}"))
    second = dyslexcore.evaluate("small", name=f"repeated-{stimulus}", **options)
    pd.testing.assert_frame_equal(first.predictions, second.predictions, check_exact=True)
    words = dyslexcore.explain(second, subject="sim01", baseline="controls")
    assert words["text_attribution"].abs().sum() > 0


def test_the_whole_table(small, pipeline, tmp_path, capsys):
    command = ["table", "small", "--folds", "4", "--without", "surprisal", "--name", "t"]
    assert main([*command, str(tmp_path / "table.csv")]) == 0
    assert "other data" in capsys.readouterr().out
    table = pd.read_csv(tmp_path / "table.csv")
    assert len(table) == 18 and table["auc_difference"].count() == 12 and table["simulated"].all()
    runs = [dyslexcore.load_run(name) for name in table["run"].unique()]
    assert len(runs) == 9 and all(run.folds.equals(runs[0].folds) for run in runs)

    finished = [RunFolder(run.name).record()["finished"] for run in runs]
    assert main([*command, str(tmp_path / "table.tex")]) == 0
    assert [RunFolder(run.name).record()["finished"] for run in runs] == finished
    assert r"part\_of\_speech" in (tmp_path / "table.tex").read_text(encoding="utf-8")
