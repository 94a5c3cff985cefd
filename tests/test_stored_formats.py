"""What a release stored opens in every later one. Never regenerate a fixture: add one.

`format-1.tar.xz` has a workspace with the example files and runs on them, each run's model file,
and under `expected/` what that release gave for them. `format-2.tar.xz` has the same for a dataset
with its account and the strict first pass, and a saved mapping; `format-3.tar.xz` for notes as
records, and for runs on an estimator, own features and scores from elsewhere; `format-4.tar.xz`
for ids, histories, a long name, a withdrawal and the run of a deleted dataset; `format-5.tar.xz`
for adjusted runs, and model files with facts and peers; `format-6.tar.xz` for a held-out run with a
chosen threshold, and its model file with a card and marks of its subjects.
"""

import hashlib
import json
import shutil

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import dyslexcore
from dyslexcore.importing.choices import Choices
from dyslexcore.resources import DATA
from dyslexcore.store import histories
from dyslexcore.store.runs import RunFolder
from dyslexcore.workflows import runner
from tests.faults import contents, store
from tests.support import CASES, ROOT

RUNS = ["speed", "svm", "forest", "lstm", "cnn", "additive"]


def unpacked(name, home):
    shutil.unpack_archive(
        ROOT / "tests" / "fixtures" / f"{name}.tar.xz", home.parent, filter="data"
    )
    return home.parent


@pytest.fixture
def stored(empty_home):
    return unpacked("format-1", empty_home)


def assert_as_expected(table, stored, name, atol=1e-4):
    """A later release may add columns."""
    expected = pd.read_parquet(stored / "expected" / f"{name}.parquet")
    assert_frame_equal(table[expected.columns], expected, check_dtype=False, atol=atol)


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


def test_subjects_are_added_to_a_dataset_of_format_1(stored):
    before = dyslexcore.load_dataset("study")
    late = pd.read_csv(DATA / "example_word_table.csv").query("subject == subject[0]")
    grown = dyslexcore.import_dataset("study", late.assign(subject="late"), append=True)
    assert (len(grown.subjects), grown.measures) == (len(before.subjects) + 1, before.measures)


def note_of_format_1(home, dataset, subject, text):
    stem = hashlib.sha256(subject.encode()).hexdigest()[:20]
    (folder := home / "datasets" / dataset / "notes").mkdir(exist_ok=True)
    (folder / f"{stem}.json").write_text(
        json.dumps({"format": 1, "subject": subject, "text": text})
    )


def test_format_1_is_migrated_with_its_links_and_notes(stored, empty_home):
    note_of_format_1(empty_home, "study", "sim01", "wore glasses")
    snapshots = contents(empty_home / "snapshots")
    dyslexcore.rename_dataset("study", "renamed")
    study = dyslexcore.load_dataset("renamed")
    assert study.source and histories.subject_note(study.id, "sim01") == "wore glasses"
    assert set(dyslexcore.list_runs()["dataset"]) == {"renamed"}
    assert contents(empty_home / "snapshots") == snapshots
    dyslexcore.withdraw("renamed", "sim01")
    assert dyslexcore.list_runs().empty and "sim01" not in contents(empty_home)


def test_runs_whose_dataset_format_1_deleted_do_not_pass_to_its_successor(stored, empty_home):
    note_of_format_1(empty_home, "study", "sim01", "wore glasses")
    (empty_home / "datasets" / "study" / "dataset.json").unlink()
    store("study")
    dyslexcore.delete_dataset("study", with_runs=True)
    assert sorted(dyslexcore.list_runs().query("status == 'complete'")["name"]) == sorted(RUNS)
    owner = dyslexcore.load_run("svm").settings.dataset_id
    assert histories.subject_note(owner, "sim01") == "wore glasses"


def test_format_2_opens_whole(empty_home):
    stored = unpacked("format-2", empty_home)
    dataset = dyslexcore.load_dataset("strict")
    for part in ("words", "subjects", "fixations"):
        assert_as_expected(getattr(dataset, part), stored, part)
    assert_as_expected(dataset.accounts[0].columns, stored, "columns")
    assert_as_expected(dataset.accounts[0].rows, stored, "rows")
    assert dataset.strict_first_pass and "The first pass is strict" in " ".join(dataset.notes)
    for model in ("svm", stored / "svm.dyslexcore"):
        assert_as_expected(dyslexcore.predict(model, "strict"), stored, "scores")
    mapped = dyslexcore.import_dataset("eye", CASES / "binocular.csv", mapping=stored / "lab.json")
    assert mapped.words["total_duration"].sum() == 744 and mapped.language == "en"


def test_format_3_opens_whole(empty_home):
    stored = unpacked("format-3", empty_home)
    (note,) = (one for one in dyslexcore.load_dataset("pairs").notes if one.warning)
    assert [option.keyword for option in note.options()] == ["join_recordings"]
    for name in ("bayes", "mine", "elsewhere"):
        assert_as_expected(dyslexcore.load_run(name).subjects, stored, f"{name}-held-out")
    assert [note.kind for note in dyslexcore.load_run("elsewhere").notes] == [
        "scores_made_elsewhere"
    ]
    assert len(dyslexcore.compare(["bayes", "mine", "elsewhere"])) == 8
    for name, table in (("bayes", None), ("mine", stored / "features.csv")):
        for model in (name, stored / f"{name}.dyslexcore"):
            scores = dyslexcore.predict(model, "study", feature_table=table)
            assert_as_expected(scores, stored, f"{name}-new")


def test_format_4_opens_whole(empty_home):
    stored = unpacked("format-4", empty_home)
    assert list(dyslexcore.list_datasets()["name"]) == ["study", "阅读" * 50]
    study, copy = map(dyslexcore.load_dataset, ["study", "阅读" * 50])
    assert_as_expected(study.words, stored, "words")
    assert (study.notes[-1].kind, copy.notes[-1].kind) == ("withdrawn", "cleaned")
    assert histories.subject_note(study.id, "kid01") == "wore glasses"
    orphan = dyslexcore.load_run("orphan").settings
    assert orphan.dataset_id != study.id and len(runner.dataset_of(orphan).subjects) == 6
    for model in ("speed", stored / "speed.dyslexcore"):
        assert_as_expected(dyslexcore.predict(model, "study"), stored, "scores")


@pytest.mark.parametrize("name", ["norms", "facts", "speed"])
def test_format_5_opens_whole(empty_home, name):
    stored = unpacked("format-5", empty_home)
    assert dyslexcore.load_run(name).settings.adjust == ("grade",)
    for model in (name, stored / f"{name}.dyslexcore"):
        assert_as_expected(dyslexcore.predict(model, "new"), stored, name)
    words = dyslexcore.explain_prediction(stored / "norms.dyslexcore", "new", baseline="peers")
    assert_as_expected(words, stored, "words")


def test_format_6_opens_whole(empty_home):
    stored = unpacked("format-6", empty_home)
    assert_as_expected(dyslexcore.load_run("held").subjects, stored, "held-out")
    model = dyslexcore.load_model(stored / "held.dyslexcore")
    assert (model.settings.hold_out, model.settings.specificity) == ("school", 0.8)
    assert model.threshold == pytest.approx(dyslexcore.load_model("held").threshold) != 0.5
    assert_as_expected(dyslexcore.predict(model, "part"), stored, "scores")


def test_format_7_opens_whole(empty_home):
    stored = unpacked("format-7", empty_home)
    assert dyslexcore.load_dataset("trace").textless
    for model in ("trace", stored / "trace.dyslexcore"):
        assert_as_expected(dyslexcore.predict(model, "trace"), stored, "scores")
    assert_as_expected(dyslexcore.export_dataset("lines", table="fixations"), stored, "lines")
    assert Choices.load(stored / "mapping.json").correct_lines
