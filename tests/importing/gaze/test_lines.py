import numpy as np
import pandas as pd
import pytest

import dyslexcore
from dyslexcore.importing.gaze.lines import NO_LINE, assign_lines

pytestmark = pytest.mark.usefixtures("empty_home")
SPACING, LINES, WORDS = 50, 8, 10
MIDDLES = 100.0 + SPACING * np.arange(LINES)


def reading(lines=range(LINES), shift=0.0, tilt=0.0, sink=0.0, noise=0.1, seed=0):
    """A simulated fixation on each word. The errors are in line spacings."""
    line, word = np.repeat(list(lines), WORDS), np.tile(np.arange(WORDS), len(lines))
    error = shift + tilt * word / WORDS + sink * line / LINES
    error += np.random.default_rng(seed).normal(0, noise, len(line))
    return 50.0 + 100 * word, MIDDLES[line] + SPACING * error, line


def tables(**errors):
    x, y, line = reading(**errors)
    fixations = pd.DataFrame({"subject": "a", "trial": "t", "duration": 200 + line, "x": x, "y": y})
    words = pd.DataFrame({"trial": "t", "word": "word", "left": x - 50, "right": x + 50})
    return fixations, words.assign(top=MIDDLES[line] - 25, bottom=MIDDLES[line] + 25)


@pytest.mark.parametrize(
    "errors",
    [
        {"shift": 0.8},
        {"tilt": -1.2},
        {"sink": 1.3},
        {"lines": [3, 4, 5], "tilt": 0.7},
        {"lines": [0, 1, 4, 5, 6, 7], "shift": 0.6},
        {"lines": [0, 1, 2, 1, 2, 3, 4, 5, 6, 7], "shift": -0.6},
    ],
    ids=str,
)
@pytest.mark.parametrize("direction", [1, -1], ids=["rightwards", "leftwards"])
def test_drift_that_defeats_the_nearest_line_is_undone(errors, direction):
    x, y, truth = reading(**errors)
    assert (np.abs(y[:, None] - MIDDLES).argmin(axis=1) != truth).mean() > 0.2
    lines, is_doubtful = assign_lines(direction * x, y, MIDDLES)
    assert list(lines) == list(truth) and not is_doubtful


def test_a_look_away_from_the_text_is_on_no_line():
    x, y, truth = reading()
    lines, _ = assign_lines(np.r_[x, 900], np.r_[y, 1000], MIDDLES)
    assert list(lines) == [*truth, NO_LINE]


def test_a_single_fixation_goes_to_the_nearest_line():
    assert list(assign_lines(np.array([50.0]), np.array([210.0]), MIDDLES)[0]) == [2]


def test_an_import_keeps_the_original_heights_and_reads_the_right_words():
    fixations, words = tables(tilt=1.2)
    plain = dyslexcore.import_dataset("plain", fixations, words=words)
    study = dyslexcore.import_dataset("study", fixations, words=words, correct_lines=True)
    times = list(fixations["duration"])
    assert list(study.words["total_duration"]) == times != list(plain.words["total_duration"])
    exported = dyslexcore.export_dataset("study", table="fixations")
    assert list(exported["line"]) == list(fixations["duration"] - 199)
    assert exported["original_y"].to_numpy() == pytest.approx(fixations["y"], abs=1e-3)

    noisy = tables(noise=0.6)[0].assign(subject="b")
    study = dyslexcore.import_dataset("study", noisy, words=words, append=True)
    assert study.fixations.groupby("subject")["doubtful_line"].all().to_dict() == {
        "a": False,
        "b": True,
    }
    assert "b on t" in next(note for note in study.notes if note.kind == "doubtful_lines")


def test_correcting_needs_positions(small):
    for files in ({"files": tables()[0].assign(position=1, word="a")}, {"files": small.words}):
        with pytest.raises(dyslexcore.InputError, match="only for fixations with x and y"):
            dyslexcore.import_dataset("study", correct_lines=True, **files)


def test_the_lines_of_real_readings_are_those_that_carr_and_colleagues_chose(recordings):
    folder = recordings / "drift"
    files = {"files": folder / "fixations.csv", "words": folder / "words.csv"}
    study = dyslexcore.import_dataset("drift", correct_lines=True, **files)
    found = dyslexcore.export_dataset("drift", table="fixations").astype({"onset": int})
    truth = pd.read_csv(folder / "lines.csv", dtype={"subject": str}).query("line > 0")
    both = truth.merge(found, on=["subject", "trial", "onset"], suffixes=("", "_found"))
    assert len(both) == len(truth)
    right = (both["line"] == both["line_found"].fillna(0)).groupby(both["subject"]).mean()
    children = study.subjects.query("age_group == 'child'")["subject"]
    assert right.mean() >= 0.982 and right[children].mean() >= 0.974
