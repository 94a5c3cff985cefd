import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dyslexcore
from dyslexcore.api.paper_table import stored_rows
from dyslexcore.evaluation.table_one import paired_interval
from dyslexcore.reporting.latex import table_one_latex


def test_the_interval_is_the_paired_t_interval_widened_for_shared_training():
    differences = pd.Series(np.random.default_rng(0).normal(0.02, 0.05, 10))
    mean, low, high = paired_interval(differences)
    plain = stats.ttest_1samp(differences, 0).confidence_interval()
    assert mean == pytest.approx((low + high) / 2)
    assert (high - low) / (plain.high - plain.low) == pytest.approx((1 + 10 / 9) ** 0.5)


def test_only_runs_on_the_same_folds_are_compared(small, empty_home):
    dyslexcore.import_dataset("small", small.words, language="zh")
    options = {"model": "cnn", "protocol": "paper", "folds": 4, "without": "syntax,surprisal"}
    gaze = dyslexcore.evaluate("small", seed=7, **options)
    text = dyslexcore.evaluate("small", seed=7, stimulus="linguistic", **options)
    other = dyslexcore.evaluate("small", seed=8, stimulus="linguistic", **options)
    table = stored_rows(gaze.settings)
    assert table["run"].tolist() == [gaze.name, text.name] * 2
    assert stored_rows(other.settings)["run"].tolist() == table["run"].tolist()
    assert table["auc_difference"][3] == pytest.approx(table["auc"][3] - table["auc"][2])
    assert table["paper_auc"].tolist() == [0.91, 0.89, 0.84, 0.82]
    source = table_one_latex(table.assign(sources="50% & $_"))
    assert r"50\% \& \$\_" in source and source.count(r"\\") == 5
