import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import RFE
from sklearn.metrics import f1_score

import dyslexcore
from dyslexcore.evaluation.folds import build_folds
from dyslexcore.evaluation.metrics import candidate_scores, fold_choices
from dyslexcore.models.lookup import built_in
from dyslexcore.models.networks import paper_search
from dyslexcore.models.networks.paper_plan import draw_candidates
from dyslexcore.models.search import shared_trainings
from dyslexcore.models.tabular.summaries import fit_scaling, scaled
from dyslexcore.models.tabular.svm import SVM, new_svm
from dyslexcore.workspace.runs import RunFolder
from tests.support import plan_of


def planned(dataset, **options):
    plan = plan_of(dataset, **options)
    return plan, build_folds(plan.sequences, plan.assignment, drawn=True)


@pytest.mark.parametrize("kind", ["lstm", "cnn"])
def test_candidates_cover_table_2(kind):
    table = pd.DataFrame(
        draw_candidates(
            built_in(kind, "paper").info.space, built_in(kind, "paper").info.candidates, 0
        )
    )
    assert len(table) == {"lstm": 50, "cnn": 100}[kind]
    for name, values in built_in(kind, "paper").info.space.items():
        assert set(table[name]) == set(values)
    assert table["learning_rate"].nunique() == 15 and table["boundary"].nunique() == 20
    assert table["learning_rate"].between(1e-5, 0.1).all()
    assert table["boundary"].between(0.35, 0.65).all()
    assert draw_candidates(built_in(kind, "paper").info.space, 5, 0) == table.head(5).to_dict(
        "records"
    )


def test_ninety_inner_fits_are_45_trainings_that_never_hold_a_test_subject(demo):
    plan, folds = planned("demo", model="cnn")
    subjects = plan.sequences.subjects
    assert [len(shared_trainings(folds, count)) for count in (1, 3, None)] == [5, 15, 45]
    for training in shared_trainings(folds):
        assert len(training.serves) == 2
        for (fold, _), validation in zip(training.serves, training.validations, strict=True):
            parts = [set(subjects[part]) for part in (training.train, validation, folds[fold].test)]
            assert sum(map(len, parts)) == len(set.union(*parts)) == 62


@pytest.mark.parametrize("kind", ["lstm", "cnn"])
def test_each_fold_trains_its_best_candidate(small, kind):
    run = dyslexcore.evaluate("small", model=kind, folds=4, search="paper", candidates=3, seed=14)
    assert len(run.search) == 4 * 3 * 3
    best = run.search.groupby(["fold", "candidate"])["f1"].mean().unstack().idxmax(axis=1)
    assert fold_choices(run.search)["candidate"].tolist() == best.tolist()
    assert candidate_scores(run.search)["folds_chosen"].sum() == 4
    candidates = draw_candidates(built_in(kind, "paper").info.space, 3, 14)
    for fold, model in RunFolder(run.name).models().items():
        assert candidates[best[fold]].items() <= model.settings.items()


@pytest.mark.slow
def test_a_quick_choice_ignores_its_test_fold_and_the_other_folds_survivors(small):
    options = {"model": "cnn", "folds": 4, "search": "quick", "candidates": 12}
    run = dyslexcore.evaluate("small", **options)
    entrants = run.search.groupby(["round", "fold"])["candidate"].nunique().unstack()
    assert entrants.to_numpy().T.tolist() == [[12, 3, 2]] * 4
    assert run.search.query("round == 2")["candidate"].nunique() > 3

    words = small.words.copy()
    tested = words["subject"].isin(run.folds.query("fold == 0 and role == 'test'")["subject"])
    words.loc[tested, small.measures] = words.loc[tested, small.measures].to_numpy()[::-1] * 2
    dyslexcore.import_dataset("other-test-fold", words)
    changed = dyslexcore.evaluate("other-test-fold", **options)
    own = [each.search.query("fold == 0").reset_index(drop=True) for each in (run, changed)]
    pd.testing.assert_frame_equal(*own, atol=1e-5)
    assert not run.search["candidate"].equals(changed.search["candidate"])


def test_a_candidate_that_diverges_loses(small, monkeypatch):
    sound = built_in("cnn", "paper").info.untuned
    monkeypatch.setattr(
        paper_search, "draw_candidates", lambda *_: [sound | {"learning_rate": 1e30}, sound]
    )
    run = dyslexcore.evaluate("small", model="cnn", folds=3, search="paper", candidates=2)
    assert run.search.query("candidate == 0")["f1"].isna().all()
    assert set(run.search.query("chosen")["candidate"]) == {1}
    assert np.isfinite(run.predictions["score"]).all()


def test_the_svms_inner_scores_equal_refitting_rfe(small):
    options = {"model": "svm", "folds": 4, "search": "paper", "measures": "gaze_duration,visits"}
    run = dyslexcore.evaluate("small", **options)
    plan, folds = planned("small", **options)
    for row in run.search.iloc[::13].itertuples():
        split = folds[row.fold].inner[row.inner]
        train, held = (
            SVM().summarise(plan.sequences, part, row.level)
            for part in (split.train, split.validation)
        )
        scaling = fit_scaling(train.features)
        rfe = RFE(new_svm(row.C), n_features_to_select=row.features)
        rfe.fit(scaled(scaling, train.features), train.labels)
        flagged = rfe.predict(scaled(scaling, held.features))
        assert row.f1 == pytest.approx(f1_score(held.labels, flagged))
    models = RunFolder(run.name).models()
    for row in fold_choices(run.search).itertuples():
        kept = np.count_nonzero(models[row.fold].weights[f"{row.level}/coefficients"])
        assert kept == row.features
