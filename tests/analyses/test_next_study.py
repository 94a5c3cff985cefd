import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dyslexcore
from dyslexcore.analyses import study_size
from dyslexcore.analyses.study_size import thinned
from dyslexcore.evaluation import runner
from dyslexcore.evaluation.intervals import metric_intervals
from dyslexcore.scoring.screening import auc_interval
from dyslexcore.workspace.runs import RunFolder
from tests.graded_study import graded_words, store_graded


def scores(count, rng, gap=1.5):
    label = np.arange(count) % 2
    score = stats.norm.cdf(gap * label + rng.normal(size=count))
    return pd.DataFrame({"subject": np.arange(count).astype(str), "label": label, "score": score})


def width(row):
    return row["high"] - row["low"]


def test_the_planned_interval_is_as_wide_as_that_of_a_larger_study():
    rng = np.random.default_rng(0)
    planned = [study_size.auc_by_subjects(scores(80, rng)).set_index("subjects") for _ in range(12)]
    larger = [metric_intervals(scores(320, rng)).iloc[0] for _ in range(4)]
    expected = np.mean([width(row) for row in larger])
    assert np.mean([width(plan.loc[320]) for plan in planned]) == pytest.approx(expected, rel=0.15)
    assert list(planned[0]["extrapolated"]) == list(planned[0].index > 80)


def test_the_auc_follows_the_trend_of_refits_and_never_falls():
    pilot, shares = scores(80, np.random.default_rng(1)), np.array([0.35, 0.5, 0.75, 1])
    at_pilot = stats.norm.ppf(metric_intervals(pilot).at[0, "value"])
    for slope, gain in ((0.2, 0.1), (-0.2, 0)):
        refits = pd.DataFrame({"share": shares, "auc": stats.norm.cdf(1 - slope / shares)})
        curve = study_size.auc_by_subjects(pilot, refits).set_index("subjects")["auc"]
        assert stats.norm.ppf(curve[[80, 160]]) == pytest.approx([at_pilot, at_pilot + gain])


def test_a_perfect_pilot_still_has_an_interval_that_narrows():
    curve = study_size.auc_by_subjects(scores(20, np.random.default_rng(0), gap=8))
    assert curve["low"].is_monotonic_increasing and curve["low"].between(0.4, 0.97).all()


def test_delong_agrees_with_resampling():
    pilot = scores(100, np.random.default_rng(2))
    found = auc_interval(pilot[["score"]].values, pilot["label"].values == 1, pilot)
    assert found == pytest.approx(tuple(metric_intervals(pilot).loc[0, ["low", "high"]]), abs=0.01)


def test_the_planned_number_of_subjects_has_four_chances_in_five():
    rng, gaps = np.random.default_rng(0), np.array([1.6, 1.2])

    def paired(count):
        """Two correlated scores' difference in AUC, with DeLong's interval."""
        noise = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], (2, count // 2))
        wins = (noise[0] + gaps)[:, None] > noise[1]
        lead = wins[..., 0] * 1.0 - wins[..., 1]
        error = sum(lead.mean(axis).var(ddof=1) / (count // 2) for axis in (0, 1)) ** 0.5
        high = lead.mean() + stats.t.ppf(0.975, count - 2) * error
        return pd.Series({"difference": lead.mean(), "difference_high": high})

    true_lead = -np.diff(stats.norm.cdf(gaps / 2**0.5))[0]
    needed = np.median([study_size.subjects_for_lead(paired(70), 70, true_lead) for _ in range(99)])
    studies = pd.DataFrame(paired(int(needed)) for _ in range(400))
    assert 0.73 < (2 * studies["difference"] > studies["difference_high"]).mean() < 0.87


def test_a_pilot_is_planned_from_and_refitted_without_its_test_subjects(empty_home):
    store_graded("pilot", graded_words([0, 1] * 15, [2] * 30, slower=1.08))
    run = dyslexcore.evaluate("pilot", model="norms", folds=3)
    plan = dyslexcore.plan_study(run, lead=0.05, refit=True, jobs=1).set_index("varying")
    assert plan.loc["subjects"].set_index("subjects").at[30, "auc"] == pytest.approx(
        run.pooled_auc()
    )
    half = dyslexcore.plan_study(run, lead=0.025).iloc[-1]["subjects"]
    assert half == pytest.approx(4 * plan.at["lead", "subjects"], rel=0.05)
    shares = RunFolder(run.name).table("learning_curve")["share"]
    assert shares.min() <= 0.5 and shares.max() == 1

    stored = runner.stored_plan(RunFolder(run.name))
    fold = stored.folds()[0]
    fewer = thinned(fold, stored.sequences, 0.5, np.random.default_rng(0))
    assert set(fewer.training) < set(fold.training) and list(fewer.test) == list(fold.test)
    assert all({*split.train, *split.validation} <= set(fewer.training) for split in fewer.inner)
    with pytest.raises(dyslexcore.InputError, match="difference in AUC"):
        dyslexcore.plan_study(run, lead=5)
