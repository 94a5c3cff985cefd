"""Fixations from gaze samples, through the importer."""

import json

import numpy as np
import pandas as pd
import pytest

import dyslexcore
from dyslexcore import InputError
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.importer import Request, attempt, read_dataset
from dyslexcore.importing.tables.files import File
from tests.importing.gaze.invented_gaze import WORD_WIDTH, WORDS_IN_LINE, fixations_of, samples_of

TRUTH = fixations_of(1, 30)
SAMPLES = samples_of(TRUTH).assign(subject="a")


def file_of(table, name="gaze.csv", **options):
    return File(name, table.to_csv(index=False, **options).encode())


def read(table, **choices):
    return read_dataset([file_of(table)], Choices(**choices))


def refusal(table, **choices):
    return attempt(Request([file_of(table)], Choices(**choices))).error


def settings(dataset):
    return next(note.fields for note in dataset.notes if note.kind == "fixations_detected")


def kinds(dataset):
    return {note.kind for note in dataset.notes}


@pytest.mark.parametrize("method", ["velocity", "dispersion"])
@pytest.mark.parametrize("rate", [30, 60, 300, 1000])
def test_the_defaults_find_the_fixations_at_any_rate(method, rate):
    samples = samples_of(TRUTH, rate).rename(columns={"time": "time [ms]"})
    dataset = read(samples.assign(subject="a"), detection=method)
    found = dataset.fixations
    assert len(found) == len(TRUTH)
    assert np.allclose(found[["x", "y"]], TRUTH[["x", "y"]], atol=WORD_WIDTH / 10)
    assert np.allclose(found["duration"], TRUTH["duration"], atol=20 + 2000 / rate)
    assert settings(dataset)["sampling_rate"] == pytest.approx(rate, rel=0.01)


@pytest.mark.parametrize("clock", [1e-3, 1e3, 1e6])
def test_units_of_time_and_position_change_nothing(clock):
    other = SAMPLES.assign(time=(SAMPLES["time"] + 5e6) * clock, x=SAMPLES.x / 40, y=SAMPLES.y / 40)
    dataset, times = read(other), ["onset", "duration"]
    assert np.allclose(dataset.fixations[times], read(SAMPLES).fixations[times], atol=0.01)
    assert "sample_times_converted" in kinds(dataset)


def test_a_counter_needs_the_rate():
    counted = SAMPLES.assign(time=range(len(SAMPLES)))
    assert refusal(counted).questions[0].text.kind == "unknown_sampling_rate"
    assert read(counted, sampling_rate=100).fixations.equals(read(SAMPLES).fixations)
    assert "sampling_rate_overruled" in kinds(read(SAMPLES, sampling_rate=200))


@pytest.mark.parametrize("method", ["velocity", "dispersion"])
@pytest.mark.parametrize("code", [np.nan, 0, -1, -32768, 1e8, 777.0, "held", "absent", "far"])
def test_a_blink_is_no_fixation_and_no_saccade(code, method):
    start = TRUTH["start"][12] + 100
    blink = SAMPLES["time"].between(start, start + 90 + 110 * (code != "far"))
    samples = SAMPLES.copy()
    if code == "absent":
        samples = samples[~blink]
    elif code == "held":
        samples.loc[blink, ["x", "y"]] = samples.loc[blink.idxmax() - 1, ["x", "y"]].to_numpy()
    else:
        samples.loc[blink, ["x", "y"]] += 9000 * (code == "far")
        if code != "far":
            samples.loc[blink, ["x", "y"]] = code
    found = read(samples, detection=method).fixations
    first, last = SAMPLES["time"][blink].iloc[[1, -1]]
    assert not ((found["onset"] <= last) & (found["onset"] + found["duration"] > first)).any()
    assert np.isnan(found.loc[found["onset"] < first, "saccade_duration"].iloc[-1])


def test_a_coarse_tracker_keeps_its_stillest_fixations():
    coarse = samples_of(TRUTH, noise=0.3).round().assign(subject="a")
    assert np.allclose(read(coarse).fixations["duration"], TRUTH["duration"], atol=30)


def test_every_sample_is_accounted_for():
    samples = SAMPLES.assign(pupil=np.arange(len(SAMPLES)) % 7, age=9)
    samples.loc[100:119, "x"] = np.nan
    dataset = read(samples)
    rows = dataset.accounts[0].rows.query("contents == 'gaze samples'").set_index("reason")
    assert rows.query("fate == 'read'")["rows"].item() == len(samples)
    assert rows.loc["the eye was lost, as in a blink", "rows"] == 20
    assert rows.query("fate == 'used'")["rows"].item() * 10 == dataset.fixations["duration"].sum()
    fates = dataset.accounts[0].columns.set_index("column")["fate"]
    assert (fates["pupil"], fates["age"], dataset.facts) == ("ignored", "kept", ["age"])


def test_two_eyes_are_averaged_without_a_jump_where_one_is_lost():
    eyes = SAMPLES.rename(columns={"x": "LX", "y": "LY"})
    eyes = eyes.assign(RX=eyes["LX"] + 40, RY=eyes["LY"])
    eyes.loc[eyes.index % 50 < 5, ["LX", "LY"]] = 0
    both, right, plain = read(eyes), read(eyes, eye="right"), read(SAMPLES).fixations
    assert np.allclose(both.fixations["x"], plain["x"] + 20)
    assert np.allclose(right.fixations["x"], plain["x"] + 40)
    assert (settings(both)["eye"], settings(right)["eye"]) == ("both", "right")
    assert "has no x and y for the eye 'right'" in str(
        refusal(eyes.drop(columns=["RX", "RY"]), eye="right")
    )


def test_a_row_for_each_eye_is_asked_about():
    rows = pd.concat([SAMPLES.assign(eye="L"), SAMPLES.assign(eye="R", x=SAMPLES["x"] + 40)])
    rows = rows.sort_values("time", kind="stable")
    assert refusal(rows).questions[0].text.kind == "both_eyes"
    left = read(rows, eye="left")
    assert left.fixations.equals(read(SAMPLES).fixations) and settings(left)["eye"] == "left"


def test_word_boxes_make_ordinary_fixations_on_words():
    number = np.arange(8 * WORDS_IN_LINE)
    boxes = pd.DataFrame({"trial": "story", "position": number + 1, "word": "word"}).assign(
        left=(number % WORDS_IN_LINE + 1) * WORD_WIDTH,
        top=number // WORDS_IN_LINE * 60 + 70,
        width=WORD_WIDTH,
        height=60,
    )
    detected, given = (
        read_dataset([file_of(table), file_of(boxes, "boxes.csv")])
        for table in (SAMPLES, TRUTH.assign(subject="a", trial="story"))
    )
    assert not detected.textless and detected.units["in_saccade_dx"] == "px"
    counts = ["fixation_count", "regressions_in"]
    assert detected.words[counts].equals(given.words[counts])


def test_what_would_be_misread_is_refused():
    assert "the time goes back" in str(refusal(pd.concat([SAMPLES, SAMPLES])))
    assert "No fixation was found" in str(refusal(SAMPLES.assign(x=0, y=0)))
    in_whole_seconds = SAMPLES.assign(time=SAMPLES["time"] // 1000)
    assert "have the time of the one before" in str(
        refusal(in_whole_seconds, columns={"time": "time"})
    )
    with pytest.raises(InputError, match="above 0"):
        Choices().overridden(detection_threshold=-1)


def test_unknown_headers_are_suggested():
    table = SAMPLES.set_axis(["Zeit", "BlickX", "BlickY", "Proband"], axis="columns")
    proposed = {part.key: part.proposed for part in refusal(table).questions[0].parts}
    assert proposed == {"subject": "Proband", "time": "Zeit", "x": "BlickX", "y": "BlickY"}
    assert read(table, columns=proposed).fixations.equals(read(SAMPLES).fixations)


def test_files_of_one_name_are_known_by_their_folders(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        SAMPLES.drop(columns="subject").to_csv(tmp_path / name / "gaze.csv", index=False)
    assert attempt(Request([tmp_path])).error.questions[0].parts[0].proposed == "@folder"


def test_the_settings_are_kept_and_followed(empty_home, tmp_path):
    given = {"detection": "dispersion", "detection_threshold": 25, "shortest_fixation": 100}
    dyslexcore.import_dataset("gaze", SAMPLES, save_mapping=tmp_path / "m.json", **given)
    saved = json.loads((tmp_path / "m.json").read_text())["dyslexcore_mapping"]
    assert saved.items() >= given.items()
    used = settings(dyslexcore.load_dataset("gaze"))
    assert (used["method"], used["threshold"], used["min_duration"]) == ("dispersion", 25, 100)
    with pytest.raises(InputError, match="added subjects need the same"):
        dyslexcore.import_dataset(
            "gaze", SAMPLES.assign(subject="b"), append=True, detection_threshold=40
        )
    both = dyslexcore.import_dataset("gaze", SAMPLES.assign(subject="b"), append=True)
    first, second = (list(own) for _, own in both.fixations.groupby("subject")["duration"])
    assert both.textless and first == second != list(read(SAMPLES).fixations["duration"])
