"""Downloads, from a server on loopback that mimics the two public sources."""

import hashlib
import json
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import dyslexcore
from dyslexcore.corpora import downloads


@pytest.fixture
def served(tmp_path, empty_home, monkeypatch):
    folder = tmp_path / "served"
    folder.mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(
            downloads, "ADDRESSES", {"copco": f"{address}/copco.zip", "etdd70": f"{address}/record"}
        )
        yield folder
        server.shutdown()


def test_copco_is_checked_file_by_file_and_fetched_once(served, recordings, tmp_path):
    shutil.copyfile(recordings / "copco" / "FixationReports.zip", served / "copco.zip")
    with zipfile.ZipFile(served / "copco.zip", "a") as archive:
        archive.write(
            recordings / "copco" / "word2char_IA_mapping.csv", "x/word2char_IA_mapping.csv"
        )
        archive.writestr("old/participant_stats.csv", "subj,dyslexia")
    with pytest.raises(dyslexcore.InputError, match=r"another checksum: participant_stats\.csv"):
        dyslexcore.load_corpus("copco")
    with zipfile.ZipFile(served / "copco.zip", "a") as archive:
        archive.write(recordings / "copco" / "participant_stats.csv", "participant_stats.csv")
    seen = []
    folder = downloads.download("copco", tmp_path / "copco", seen.append)
    assert len(list(folder.iterdir())) == 59
    assert 0 < seen[0].done < seen[-1].done == 1
    (served / "copco.zip").unlink()
    assert downloads.download("copco", tmp_path / "copco", seen.append) == folder


def test_etdd70_follows_zenodos_record(served, recordings):
    archive = served / "record" / "files" / "data.zip" / "content"
    archive.parent.mkdir(parents=True)
    shutil.move(shutil.make_archive(served / "data", "zip", recordings / "etdd70"), archive)

    def publish(checksum):
        files = [{"key": "data.zip", "checksum": f"md5:{checksum}"}, {"key": "fixation_images.zip"}]
        (served / "record" / "index.html").write_text(json.dumps({"files": files}))

    publish("0" * 32)
    with pytest.raises(dyslexcore.InputError, match="could not be downloaded"):
        dyslexcore.load_corpus("etdd70")
    assert dyslexcore.list_datasets().empty
    publish(hashlib.md5(archive.read_bytes()).hexdigest())
    dataset = dyslexcore.load_corpus("etdd70")
    assert dataset.counts()["fixated_words"] == 6402 and "Sedmidubsky" in dataset.source


def test_a_source_that_is_gone_points_to_the_folder_option(served):
    with pytest.raises(dyslexcore.InputError, match=r"404.*--from"):
        dyslexcore.load_corpus("copco")
