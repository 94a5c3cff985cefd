import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dyslexcore.dataset.measures import reading_measures
from dyslexcore.dataset.schema import COMPUTED_MEASURES

NAN = np.nan
KEYS = {"subject": "a", "trial": "t", "sentence": "s", "reading": 1}


def measure(fixations, words=5):
    shown = pd.DataFrame({"position": range(1, words + 1)}).assign(**KEYS)
    if "index" not in fixations:
        fixations = fixations.assign(index=range(len(fixations)))
    return reading_measures(shown, fixations.assign(**KEYS))


def test_worked_example():
    """The reader refixates word 1, skips to 3, goes back to 2, looks away, and ends on 5."""
    fixations = pd.DataFrame(
        [
            (1, 200, 10, 0, 0, 21),
            (1, 100, 20, 0, 2, 22),
            (3, 250, 100, 0, 1, 23),
            (2, 150, 60, 30, 3, 24),
            (NAN, 90, 60, 300, NAN, 25),
            (2, 120, 50, 0, 1, 26),
            (3, 180, 110, 0, 2, 27),
            (5, 300, 200, 0, 4, NAN),
        ],
        columns=["position", "duration", "x", "y", "landing", "saccade_duration"],
    )
    expected = {
        "fixation_x": [10, 60, 100, NAN, 200],
        "gaze_duration": [300, 150, 250, NAN, 300],
        "first_landing": [0, 3, 1, NAN, 4],
        "last_landing": [2, 3, 1, NAN, 4],
        "first_fixation_duration": [200, 150, 250, NAN, 300],
        "out_saccade_duration": [22, 24, 23, NAN, NAN],
        "out_saccade_dx": [80, 0, -40, NAN, NAN],
        "out_saccade_dy": [0, 270, 30, NAN, NAN],
        "out_saccade_distance": [80, 270, 50, NAN, NAN],
        "in_saccade_duration": [NAN, 23, 22, NAN, 27],
        "in_saccade_dx": [NAN, -40, 80, NAN, 90],
        "in_saccade_dy": [NAN, 30, 0, NAN, 0],
        "total_duration": [300, 270, 430, NAN, 300],
        "fixation_count": [2, 2, 2, NAN, 1],
        "first_pass_fixations": [2, 1, 1, NAN, 1],
        "visits": [1, 2, 2, NAN, 1],
        "go_past_duration": [300, 270, 700, NAN, 300],
        "regressions_in": [0, 1, 0, NAN, 0],
        "regressions_out": [0, 0, 1, NAN, 0],
        "in_saccade_distance": [NAN, 50, 80, NAN, 90],
    }
    result = measure(fixations)[list(COMPUTED_MEASURES)]
    pd.testing.assert_frame_equal(result, pd.DataFrame(expected, dtype=float))


def test_a_fixation_left_out_ends_the_first_pass():
    words = measure(pd.DataFrame({"position": 1, "duration": [200, 100], "index": [1, 3]}))
    assert words.loc[0, ["gaze_duration", "total_duration", "visits"]].tolist() == [200, 300, 2]


def test_what_was_never_recorded_gets_no_column():
    assert "fixation_x" not in measure(pd.DataFrame({"position": [1], "duration": [200]}))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 6), st.integers(50, 900)), min_size=1, max_size=30))
def test_go_past_equals_a_walk_along_the_scanpath(path):
    words = measure(pd.DataFrame(path, columns=["position", "duration"]), 6).set_index("position")
    places = [place for place, _ in path]
    for word in set(places):
        start = places.index(word)
        end = next((at for at in range(start, len(path)) if places[at] > word), len(path))
        assert words.at[word, "go_past_duration"] == sum(time for _, time in path[start:end])
    assert words["total_duration"].sum() == sum(time for _, time in path)


@pytest.mark.filterwarnings("ignore:::pymovements")
def test_agrees_with_pymovements(demo):
    import polars as pl
    from pymovements.measure.reading import compute_reading_measures

    def frame(table, column):
        trial = (table["subject"] + table["trial"]).tolist()
        columns = {"word_idx": table["position"].tolist(), column: table[column].tolist()}
        return pl.DataFrame({"trial": trial} | columns)

    theirs = compute_reading_measures(
        frame(demo.fixations, "duration"), frame(demo.words, "word"), group_columns=["trial"]
    ).to_pandas()
    ours = demo.words.assign(trial=demo.words["subject"] + demo.words["trial"])
    both = ours.merge(theirs, left_on=["trial", "position"], right_on=["trial", "word_index"])
    assert len(both) == len(ours)
    same = {
        "first_fixation_duration": "FD",
        "total_duration": "TFT",
        "fixation_count": "TFC",
        "regressions_in": "TRC_in",
        "regressions_out": "TRC_out",
    }
    for our_name, their_name in same.items():
        np.testing.assert_array_equal(both[our_name].fillna(0), both[their_name], our_name)
