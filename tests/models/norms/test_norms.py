"""The model `norms`: a word's term is its one explanation."""

import dataclasses

import numpy as np
import pytest
from captum.attr import IntegratedGradients

import dyslexcore
from dyslexcore.attribution.integrated_gradients import integrate
from dyslexcore.models.norms import word_norms
from dyslexcore.models.norms.departures import departures, fit_departures
from tests.graded_study import graded_words, masked_by_grade, store_graded
from tests.support import plan_of

pytestmark = pytest.mark.usefixtures("module_home")


@pytest.fixture(scope="module")
def fitted(module_home):
    store_graded("normed", masked_by_grade())
    plan = plan_of("normed", model="norms", adjust="grade", folds=4)
    method, inputs, fold = plan.method, plan.sequences, plan.folds()[0]
    return method, method.fit(inputs, fold, method.info.untuned, 0), inputs, fold


def test_a_words_term_is_its_integrated_gradient_and_its_what_if(fitted):
    method, model, inputs, fold = fitted
    probe = method.probe(model, inputs)
    ours = integrate(probe, fold.test)
    words, mask = probe.batch(fold.test)
    captum = IntegratedGradients(probe.logit).attribute(
        words, probe.origin(fold.test, words), additional_forward_args=mask, n_steps=500
    )
    terms = ours["attributions"].sum(axis=1)
    assert terms.std() > 0.1
    np.testing.assert_allclose(terms, captum.sum(1)[mask[:, 0] > 0], atol=0.005)
    logits = np.repeat(ours["logit"], inputs.lengths[fold.test])
    np.testing.assert_allclose(terms, logits - ours["logit_if_typical"], atol=1e-5)
    np.testing.assert_allclose(ours["logit"], method.outputs(model, inputs, fold.test), atol=1e-5)


def test_a_normal_reading_has_no_term_and_moves_no_other_word(fitted):
    method, model, inputs, fold = fitted
    chosen, weights = fold.test[:1], model.weights
    row = inputs.starts[chosen[0]] + 1
    off = departures(inputs, weights, chosen)[1, :-1] / weights["scale"][:-1]
    normal = word_norms.readings(inputs, weights, np.array([row]))[0, :-1] - off
    values = inputs.values.copy()
    values[row] = np.sinh(normal) * weights["typical"] / 2
    before, after = (
        integrate(method.probe(model, own), chosen)["attributions"].sum(axis=1)
        for own in (inputs, dataclasses.replace(inputs, values=values))
    )
    assert abs(before[1]) > 0.01
    np.testing.assert_allclose(after, np.where(np.arange(len(before)) == 1, 0, before), atol=1e-5)


def test_a_word_that_everyone_reads_slowly_is_normal_but_no_reader_sets_their_own_norm():
    words = graded_words([0, 1] * 30, [2] * 60, slower=1)
    hard = (words["sentence"] == "s1") & (words["position"] == 3)
    alone = (words["sentence"] == "s2") & (words["position"] == 3) & (words["subject"] == "kid00")
    words.loc[hard | alone, ["gaze_duration", "total_duration"]] *= 2
    store_graded("hard", words)
    inputs = plan_of("hard", model="norms").sequences
    everyone = np.arange(len(inputs.starts))
    norms, left_out = fit_departures(inputs, everyone)
    with_own = departures(inputs, norms, everyone)
    unknown = departures(dataclasses.replace(inputs, texts=inputs.texts + 1), norms, everyone)
    assert left_out[hard, 0].mean() < 0.5 and unknown[hard, 0].mean() > 2
    assert left_out[alone, 0] > with_own[alone, 0] + 0.01


def test_it_needs_no_words_and_scores_unseen_texts():
    words = graded_words([0, 1] * 10, [2] * 20).drop(columns=["word", "grade"])
    dyslexcore.import_dataset("wordless", words, replace=True)
    run = dyslexcore.evaluate("wordless", model="norms", folds=4)
    assert run.pooled_auc() > 0.9
    other = graded_words([0, 1] * 3, [2] * 6, seed=3, prefix="new")
    other["sentence"] = "other " + other["sentence"]
    scores = dyslexcore.predict(run, store_graded("other", other, dry_run=True))
    assert ((scores["score"] > 0.5) == scores["label"]).all()


def test_it_predicts_a_number_in_that_numbers_unit():
    store_graded("ages", graded_words([0] * 24, [1, 2, 3, 4] * 6))
    run = dyslexcore.evaluate("ages", model="norms", target="grade", folds=4)
    assert run.pooled("r") > 0.9 and run.pooled("mae") < 0.4
    assert run.pooled("mae", "sentence") < 0.6
