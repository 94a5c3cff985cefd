"""One invented study gives the same word table, in whatever format and container it comes."""

import zipfile

import pandas as pd
import pytest

from dyslexcore.dataset.word_table import natural_key
from dyslexcore.errors import InputError
from dyslexcore.importing.choices import Choices
from dyslexcore.importing.formats import FORMATS
from dyslexcore.importing.importer import Request, attempt, read_dataset
from tests.importing.formats.container_writers import CONTAINERS, in_text
from tests.importing.formats.format_writers import WRITERS, potec_characters
from tests.importing.invented_study import invent

# Each format comes as text and in two more containers, and each time with another study.
PAIRS = [
    (writer, container)
    for at, writer in enumerate(WRITERS)
    for container in (in_text, *(CONTAINERS[(at + step) % len(CONTAINERS)] for step in (0, 3)))
]


def imported(study, export, container, folder):
    paths, columns = container(export, folder)
    beside = dict(export.beside)
    if not {"label", "group"} & set(export.rows):
        beside["subjects.csv"] = study.subjects.to_csv(index=False)
    for name, text in beside.items():
        (folder / name).write_bytes(text.encode())
    return attempt(Request([*paths, *(folder / name for name in beside)], Choices(columns)))


@pytest.mark.parametrize(
    ("seed", "writer", "container"), [(seed, *pair) for seed, pair in enumerate(PAIRS)]
)
def test_a_study_comes_back(seed, writer, container, tmp_path):
    study = invent(seed)
    export = writer(study)
    outcome = imported(study, export, container, tmp_path)
    dataset = outcome.result()

    found = [batch.layout for batch in outcome.batches if batch.layout.role != "subjects"]
    assert {layout.format.name for layout in found} == {layout.name for layout in export.formats}
    labels = dataset.subjects.set_index("subject")["label"].to_dict()
    assert labels == study.subjects.set_index("subject")["label"].to_dict()
    assert not [note for note in dataset.notes if note.startswith("Warning")]

    # Formats name the texts in their own ways, which all sort alike.
    ranks = {
        name: at for at, name in enumerate(sorted(set(dataset.words["trial"]), key=natural_key))
    }
    words = dataset.words.assign(text=dataset.words["trial"].map(ranks))
    expected = study.words.assign(**export.differing)
    columns = ["subject", "position", "word", *export.measures]
    words, expected = (
        rows.sort_values(["subject", "text"], kind="stable", ignore_index=True)[columns]
        for rows in (words, expected)
    )
    pd.testing.assert_frame_equal(words, expected, check_dtype=False, check_exact=True)
    assert set(dataset.words["reading"]) == {1}


def test_fixations_on_characters_alone_are_refused(tmp_path):
    study = invent(0)
    export = potec_characters(study)
    outcome = imported(study, export, in_text, tmp_path)
    assert outcome.batches[0].layout.format is export.formats[0]
    with pytest.raises(InputError, match="Import PoTeC's scanpaths"):
        outcome.result()


def test_every_format_has_a_writer():
    study = invent(0)
    written = {one.name for write in (*WRITERS, potec_characters) for one in write(study).formats}
    assert written == {layout.name for layout in FORMATS}


@pytest.mark.slow
def test_copcos_own_word_tables(recordings):
    path = recordings / "copco" / "ExtractedFeatures.zip"
    headers = {
        "total_duration": "word_total_fix_dur",
        "gaze_duration": "word_first_pass_dur",
        "first_fixation_duration": "word_first_fix_dur",
        "go_past_duration": "word_go_past_time",
        "fixation_count": "number_of_fixations",
        "first_landing": "landing_position",
    }
    with zipfile.ZipFile(path) as archive:
        files = {
            zipfile.Path(archive, name).stem: pd.read_csv(archive.open(name))
            for name in archive.namelist()
        }
    by_subject = read_dataset([path]).words.groupby("subject")
    assert by_subject.size().to_dict() == {subject: len(rows) for subject, rows in files.items()}
    for name, header in headers.items():
        totals = {subject: rows[header].sum() for subject, rows in files.items()}
        assert by_subject[name].sum().to_dict() == totals
