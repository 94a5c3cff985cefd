"""Every tab of every page, on awkward datasets and runs, without a browser."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import dyslexcore
from dyslexcore.store.workspace import home, write_bytes
from tests.faults import store, train
from tests.support import PAGES, ROOT

TAB_KEYS = {
    "data": ["data_tab"],
    "train": ["train_tab"],
    "results": ["results_tab"],
    "subjects": ["errors_tab", "subject_tab"],
    "words": ["words_tab"],
    "score": ["score_tab"],
}


def tour(pages=PAGES, scored_by=None, **chosen):
    """Each page's messages and subheadings, over all its tabs."""
    (home() / "launched").touch()
    said = {}
    for page in pages:
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app.query_params.update(chosen)
        if scored_by:
            # The page's own first choice depends on the runs that other tests have left.
            app.session_state["scoring_model"] = f"run {scored_by.name}"
        app.run().switch_page(f"pages/{page}.py").run()
        for button in [b for b in app.button if b.label.startswith("Score the subjects")]:
            button.click().run()
        texts = list(messages(app))
        groups = app.get("tab_container")
        assert groups or "info:" in " ".join(texts) or page == "overview"
        for key, group in zip(TAB_KEYS.get(page, []), groups, strict=False):
            for label in [tab.label for tab in group.children.values()][1:]:
                app.session_state[key] = label
                texts += messages(app.run())
                assert app.session_state[key] == label
        said[page] = " ".join(texts).replace("\\", "").replace("\u2060", "")
    return said


def messages(app):
    assert [(error.value, error.stack_trace) for error in app.exception] == []
    for kind in ("error", "warning", "info", "toast", "subheader"):
        yield from (f"{kind}: {element.value}" for element in getattr(app, kind))


@pytest.mark.parametrize(
    "options",
    [
        {"model": "svm", "search": "paper", "measures": "gaze_duration,visits"},
        pytest.param({"model": "cnn", "unit": "trial", "repeats": 2}, marks=pytest.mark.slow),
        pytest.param({"model": "additive", "target": "age"}, marks=pytest.mark.slow),
    ],
    ids=lambda options: options["model"],
)
def test_every_view_of_a_run(small, options):
    ages = pd.DataFrame({"subject": small.subjects["subject"], "age": np.linspace(9, 12, 16)})
    dyslexcore.import_dataset("aged", small.words, subjects=ages, language="zh", replace=True)
    run = dyslexcore.evaluate("aged", folds=3, **options)
    dyslexcore.explain(run, baseline="controls" if options["model"] == "svm" else "peers")
    dyslexcore.permutation_test(run, permutations=1)
    said = tour(dataset="aged", run=run.name, scored_by=run)
    assert "error:" not in " ".join(said.values())
    assert "One subject" in said["subjects"] and "One subject" in said["score"]


def test_an_empty_workspace_says_what_to_do(empty_home):
    empty_home.mkdir()
    said = tour()
    assert all("No data is loaded yet" in said[page] for page in set(PAGES) - {"data"})


@pytest.mark.parametrize(("label", "counts"), [(1, "16 with dyslexia and 0"), (None, "0 with")])
@pytest.mark.slow
def test_one_class_or_no_labels_can_be_scored_but_not_trained_on(small, label, counts):
    run = dyslexcore.evaluate("small", model="svm", folds=4)
    dyslexcore.import_dataset("odd", small.words.assign(label=label), replace=True)
    said = tour(dataset="odd", scored_by=run)
    assert counts in said["train"] and "Add labels" in said["train"]
    assert "No model has finished" in said["results"] and "One subject" in said["score"]


@pytest.mark.slow
def test_a_deleted_dataset_without_words_keeps_its_run(small):
    dyslexcore.import_dataset("gone", small.words.drop(columns=["word", "gloss"]))
    run = dyslexcore.evaluate("gone", model="cnn", folds=3)
    dyslexcore.explain(run, baseline="peers")
    dyslexcore.delete_dataset("gone")
    said = tour(dataset="gone", scored_by=run)
    assert all("was deleted" in text and "error:" not in text for text in said.values())
    assert "subjects are misclassified" in said["subjects"]


@pytest.mark.parametrize("key", ["dataset", "run", "subject", "sentence"])
def test_a_stale_link_shows_something_else_and_says_so(small, key):
    run = dyslexcore.evaluate("small", model="cnn", folds=4)
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).switch_page("pages/words.py")
    app.query_params.update({"dataset": "small", "run": run.name} | {key: "../old"})
    assert f"That {key} is not available" in " ".join(messages(app.run()))


def test_damaged_things_and_a_deleted_namesake_show_and_block_nothing(home_without_demo):
    store("a", 1)
    train("a", "orphan")
    dyslexcore.delete_dataset("a")
    store("a")
    store("broken", 2)
    for name in ("good", "bad"):
        train("a", name)
    for path in ("runs/bad/run.json", "datasets/broken/dataset.json", "models/cut.dyslexcore"):
        write_bytes(home_without_demo / path, b"{")
    said = tour(["overview", "train", "score"], dataset="a")
    for page in said.values():
        assert "error:" not in page and page.count("is damaged") >= 3
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).run()
    app.switch_page("pages/results.py").run()
    assert app.selectbox("choose_run").options == ["good"]
    deleted = app.selectbox("choose_dataset").options[1]
    app.selectbox("choose_dataset").set_value(deleted.removesuffix(" (deleted)")).run()
    assert app.selectbox("choose_run").options == ["orphan"]
