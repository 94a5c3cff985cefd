"""Recordings with no text: stored, changed and scored without their length."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import dyslexcore
from dyslexcore import InputError
from dyslexcore.dataset.schema import WORD_KEY
from dyslexcore.dataset.shared_texts import groups_read_different_texts
from dyslexcore.dataset.textless import DURATION, PASSAGE
from dyslexcore.models.registry import MODELS, WITHOUT_GAZE
from dyslexcore.workspace.snapshots import digest_of
from tests.importing.gaze.invented_gaze import study

pytestmark = pytest.mark.usefixtures("module_home")


@pytest.fixture(scope="module")
def trace(module_home):
    rows = study((25, 67), typical=(200, 300))
    return dyslexcore.import_dataset("trace", rows, textless=True)


@pytest.fixture(scope="module")
def run(trace):
    return dyslexcore.evaluate(trace, model="norms", folds=3, jobs=1)


def auc(run):
    return roc_auc_score(run.subjects["label"], run.subjects["score"])


def test_each_row_is_a_fixation_in_a_whole_passage(trace):
    stored = dyslexcore.load_dataset("trace")
    assert (
        stored.textless and digest_of(dataclasses.replace(stored, textless=False)) != stored.digest
    )
    assert set(stored.words.groupby(["subject", "sentence"]).size()) == {PASSAGE}
    assert stored.words[stored.measures].notna().all(axis=None)  # no mark of a recording's ends
    rows = stored.words.merge(
        stored.fixations.dropna(subset=WORD_KEY), on=WORD_KEY, validate="one_to_one"
    )
    assert len(rows) == len(stored.words) == 8 * (20 + 60)
    assert rows[DURATION].equals(rows["duration"])
    assert rows[["x", "y", "onset"]].notna().all(axis=None)
    second, third = stored.fixations.iloc[1], stored.fixations.iloc[2]
    assert rows["out_saccade_dx"][0] == rows["in_saccade_dx"][1] == third["x"] - second["x"]


def test_regressions_do_not_depend_on_the_axis(trace):
    rows = study((25, 67), typical=(200, 300))
    mirrored = dyslexcore.import_dataset(
        "m", rows.assign(x=-rows["x"]), textless=True, dry_run=True
    )
    assert mirrored.words["regression_in_flag"].equals(trace.words["regression_in_flag"])


def test_subsets_cleaning_and_export_stay_textless(trace):
    assert dyslexcore.subset_dataset(trace, "fewer", without_subjects=["c000"]).textless
    cleaned = dyslexcore.clean_dataset(trace, "cleaned", min_duration=150)
    assert cleaned.textless and cleaned.words[DURATION].min() >= 150 > trace.words[DURATION].min()
    assert set(cleaned.words.groupby(["subject", "sentence"]).size()) == {PASSAGE}
    subjects = dyslexcore.export_dataset("trace", table="subjects")
    for table in ("words", "fixations"):
        exported = dyslexcore.export_dataset("trace", table=table)
        again = dyslexcore.import_dataset("again", exported, subjects=subjects, dry_run=True)
        assert again.textless
        pd.testing.assert_frame_equal(again.words, trace.words)


def test_too_short_a_recording_is_named():
    dataset = dyslexcore.import_dataset("s", study((11, 12), size=1), textless=True, dry_run=True)
    note = next(note for note in dataset.notes if note.kind == "subjects_without_passages")
    assert note.fields["subjects"] == "c000" and len(dataset.words) == PASSAGE


def test_a_new_subjects_page_speaks_of_fixations_not_words(trace):
    speed = dyslexcore.evaluate(trace, model="speed", folds=3, jobs=1)
    rows = study((25, 25), typical=(200, 300), size=1)
    dyslexcore.import_dataset("later", rows.assign(subject="new" + rows["subject"]), textless=True)
    page = dyslexcore.report(speed, subject="newc001")
    assert "of the dataset trace" in page
    assert "has longer fixations" in page and "reads words" not in page


def test_what_needs_words_says_so(trace, run):
    for refused in (
        lambda: dyslexcore.rank(run),
        lambda: dyslexcore.evaluate(trace, model="cnn", stimulus="linguistic"),
        lambda: dyslexcore.subset_dataset(trace, "shared", shared_texts=True),
        lambda: dyslexcore.clean_dataset(trace, "strays", stray_starts=True),
    ):
        with pytest.raises(InputError, match="needs words, and these recordings have no text"):
            refused()
    with pytest.raises(InputError, match="how long a recording"):
        dyslexcore.evaluate(trace, model="cnn", unit="trial")
    assert not groups_read_different_texts(trace, trace.subjects["subject"])


@pytest.mark.slow
def test_models_attributions_and_profiles_work_over_the_trace(trace, run):
    assert auc(run) > 0.9
    words = dyslexcore.explain(run).merge(trace.words, on=WORD_KEY)
    assert len(words) == len(trace.words)
    assert words["attribution"].corr(words[DURATION]) > 0.5
    assert set(dyslexcore.reading_profile(run, "c001")["measure"]) == set(trace.measures)


def test_a_passage_scores_the_same_wherever_it_comes(trace, run):
    """Only long recordings have late passages, so norms for a place would tell the length."""
    late = trace.words.query("subject == 'c001' and sentence == 't_6'").assign(textless=True)
    copies = pd.concat([late.assign(subject="x"), late.assign(subject="y", sentence="t_1")])
    scores = dyslexcore.predict(run, dyslexcore.import_dataset("copies", copies))["score"]
    assert scores[0] == scores[1]


@pytest.mark.slow
def test_a_tree_explains_the_score_that_it_gave(trace):
    boosted = dyslexcore.evaluate(trace, model="boosting", folds=3, jobs=1, measures=DURATION)
    parts = dyslexcore.explain(boosted).groupby("subject")
    logits = parts["attribution"].sum() + parts["baseline_logit"].first()
    scores = boosted.subjects.set_index("subject")["score"][logits.index]
    assert np.allclose(1 / (1 + np.exp(-logits)), scores, atol=1e-5)


@pytest.fixture(scope="module")
def lengths(module_home):
    """Identical readers, recorded five times as long in one group."""
    rows = study((25, 125), size=100).drop(columns="start")
    # Or the groups would also differ in pace, by the luck of the draw.
    pace = np.exp(np.log(rows["duration"]).groupby(rows["label"]).transform("mean"))
    rows["duration"] *= 220 / pace.to_numpy()
    return dyslexcore.import_dataset("lengths", rows, textless=True)


@pytest.mark.slow
@pytest.mark.parametrize("model", [name for name in MODELS if name != WITHOUT_GAZE])
def test_length_alone_scores_at_chance(lengths, model):
    # Three standard errors of an AUC with 100 subjects in each group.
    found = auc(dyslexcore.evaluate(lengths, model=model, folds=3, jobs=1))
    assert found == pytest.approx(0.5, abs=0.123)
