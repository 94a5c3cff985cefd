"""Exports as other hands and tools leave them: each gives the right value, or names its fault."""

import io
import zipfile

import pytest

from dyslexcore.errors import InputError
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.importer import read_dataset
from dyslexcore.importing.tables.files import File

WORDS = """subject,sentence,position,word,total_duration
René 1,1,1,Red,200
René 1,1,2,foxes,1250
René 1,1,3,sleep.,300
Ada,1,1,Red,210
Ada,1,2,foxes,220
Ada,1,3,sleep.,230
"""
TOTALS = {"Ada": [210, 220, 230], "René 1": [200, 1250, 300]}
BOXES = "RECTANGLE 1 100 30 200 70 Red\nRECTANGLE 2 200 30 300 70 foxes\n"
FIXATIONS = "subject,trial,duration,x,y\nAda,a,200,110,50\nAda,a,210,210,50\n"
TOBII = (
    "Participant name,Presented Stimulus name,Eye movement type,Eye movement type index,"
    "Gaze event duration"
)


def files(texts):
    return [File(name, text.encode()) for name, text in texts.items()]


def read(text, boxes=None):
    return read_dataset(files({"study.csv": text} | ({"a.ias": boxes} if boxes else {})))


def zipped(texts):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in texts.items():
            archive.writestr(name, text)
    return File("study.zip", content.getvalue())


def totals(dataset):
    return dataset.words.groupby("subject")["total_duration"].agg(list).to_dict()


@pytest.mark.parametrize("form", ["Rene\u0301 1", "René\xa01", "Ｒené １", "René 1\0", "René  1"])
def test_an_id_in_two_forms_is_one_subject(form):
    assert totals(read(WORDS.replace("René 1", form, 1))) == TOTALS


@pytest.mark.parametrize(("spelled", "meant"), [("1e+05", "100000"), ("1.2E+01", "12")])
def test_an_id_with_an_exponent(spelled, meant):
    dataset = read(WORDS.replace("René 1", "007").replace("Ada", spelled))
    assert set(totals(dataset)) == {"007", meant}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Ada,1,2", "Ada.,1,2", "row 6: 'Ada.' also occurs without its last mark"),
        ("Ada,1,2", "Ada,#REF!,2", "row 6: '#REF!' is no id"),
        ("1250", "1.250", "row 3: '1.250' looks like thousands"),
    ],
)
def test_a_slip_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        read(WORDS.replace(old, new))


def test_three_decimals_are_no_thousands():
    assert totals(read(WORDS.replace("1250", "183.333")))["René 1"] == [200, 183.333, 300]


@pytest.mark.parametrize("title", ["Total", "Итого", ""])
def test_a_row_of_sums_is_no_subject(title):
    dataset = read(f"{WORDS}{title},6,12,,2410\n")
    assert totals(dataset) == TOTALS
    left_out = dataset.accounts[-1].rows.query("fate == 'left out'")
    assert left_out[["rows", "ms"]].to_numpy().tolist() == [[1, 2410]]


def test_a_last_subject_with_one_row_stays():
    assert totals(read(f"{WORDS}Bo,2,1,Yes.,2410\n")) == TOTALS | {"Bo": [2410]}


def test_start_times_with_spaces_between_thousands():
    dataset = read(
        "subject;trial;position;start;duration\nAda;a;2;8 230;210\nAda;a;1;8\xa0000;200\n"
    )
    assert dataset.fixations["onset"].tolist() == [8000, 8230]
    assert dataset.words["regressions_in"].sum() == 0


def test_tobiis_recordings_may_alternate():
    samples = "Ada,a,Fixation,1,200,110,50\nBo,a,Fixation,1,210,110,50\n" * 2
    samples += "Ada,a,Fixation,2,220,210,50\nBo,a,Fixation,2,230,210,50\n" * 2
    dataset = read(f"{TOBII},Fixation point X,Fixation point Y\n{samples}", BOXES)
    assert totals(dataset) == {"Ada": [200, 220], "Bo": [210, 230]}


def test_tobiis_mouse_interrupts_no_fixation():
    samples = ["1,200,110,50,Eye Tracker", "1,200,,,Mouse", "1,200,110,50,Eye Tracker"]
    rows = "".join(f"Ada,a,Fixation,{row}\n" for row in [*samples, "2,220,210,50,Eye Tracker"])
    dataset = read(f"{TOBII},Fixation point X,Fixation point Y,Sensor\n{rows}", BOXES)
    assert totals(dataset) == {"Ada": [200, 220]}


def test_pixels_come_before_shares_of_the_screen():
    places = ",".join(f"Fixation point {a} [{unit}]" for unit in ("MCS norm", "px") for a in "XY")
    rows = "Ada,a,Fixation,1,200,0.1,0.05,110,50\nAda,a,Fixation,2,220,0.2,0.05,210,50\n"
    assert read(f"{TOBII},{places}\n{rows}", BOXES).words["fixation_x"].tolist() == [110, 210]


def test_an_area_drawn_from_its_far_corner():
    dataset = read(FIXATIONS, BOXES.replace("100 30 200 70", "200 70 100 30"))
    assert totals(dataset) == {"Ada": [200, 210]}


def test_each_subject_has_a_folder_of_boxes():
    swapped = "RECTANGLE 1 200 30 300 70 Red\nRECTANGLE 2 100 30 200 70 foxes\n"
    boxes = zipped({"Ada/aoi/a.ias": BOXES, "Bo/aoi/a.ias": swapped})
    fixations = files({"study.csv": f"{FIXATIONS}Bo,a,220,110,50\nBo,a,230,210,50\n"})
    dataset = read_dataset([*fixations, boxes], Choices({"words.subject": "@parent"}))
    assert totals(dataset) == {"Ada": [200, 210], "Bo": [230, 220]}


def test_a_folder_names_the_subject_of_its_own_tables_only():
    archive = zipped(
        {
            "Ada/words.csv": "sentence,position,word,pupil\n1,1,Red,3.5\n1,2,foxes,3.25\n",
            "Bo/words.csv": "sentence,position,word,pupil\n1,1,Red,4.5\n1,2,foxes,4.25\n",
            "subjects.csv": "subject,label\nAda,1\nBo,0\n",
        }
    )
    words = read_dataset([archive], Choices({"subject": "@folder"})).words
    assert words["label"].tolist() == [1, 1, 0, 0]
    assert words["pupil"].tolist() == [3.5, 3.25, 4.5, 4.25]
