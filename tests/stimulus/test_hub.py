"""Fetching and loading a language model, from a server on loopback that mimics the hub."""

import json
from functools import partial

import pytest

import dyslexcore
from dyslexcore.messages import Note
from dyslexcore.progress import silently
from tests.corpora.file_server import serving

pytestmark = pytest.mark.models  # none is downloaded, but transformers takes long to import
COMMIT, REMEDY = "1" * 40, Note("Try another.")


@pytest.fixture
def hub():
    from dyslexcore.stimulus import hub

    return hub


@pytest.fixture
def server(hub, tmp_path, monkeypatch):
    with serving(tmp_path / "served", monkeypatch) as server:
        listing = [
            {"type": "file", "path": name, "size": 300_000, "oid": "2" * 40}
            for name in ("model.safetensors", "pytorch_model.bin")
        ]
        about = json.dumps({"id": "lab/tiny", "sha": COMMIT})
        for path, text in {
            "api/models/lab/tiny/revision/main": about,
            f"api/models/lab/tiny/tree/{COMMIT}": json.dumps(listing),
            f"lab/tiny/resolve/{COMMIT}/model.safetensors": "w" * 300_000,
        }.items():
            (server.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (server.folder / path).write_text(text)
        server.headers |= {"ETag": "2" * 40, "X-Repo-Commit": COMMIT}
        here = {"endpoint": server.address, "cache_dir": tmp_path / "cache", "token": False}
        monkeypatch.setattr(hub, "snapshot_download", partial(hub.snapshot_download, **here))
        files = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", server.address)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
        yield server


def test_a_busy_hub_is_asked_again_and_the_size_comes_first(hub, server):
    server.refusals += [(429, "7"), (502, None)]
    seen, weights = [], f"GET /lab/tiny/resolve/{COMMIT}/model.safetensors"

    def report(progress):
        seen.append((progress.stage, weights in server.asked))

    folder = hub._download("lab/tiny", report, REMEDY)
    assert seen[0] == ("Downloading lab/tiny: 0.0 of 0.3 MB", False) and weights in server.asked
    assert server.waits == [7, 2]
    assert {agent.partition(";")[0] for agent in server.agents} == {
        f"dyslexcore/{dyslexcore.__version__}"
    }

    seen.clear()
    server.refusals += [(503, None)] * 10
    assert hub._download("lab/tiny", report, REMEDY) == folder
    assert (seen, server.waits) == ([], [7, 2])


@pytest.mark.parametrize(("status", "tries"), [(503, 6), (404, 1)])
def test_asking_again_ends(hub, server, status, tries):
    server.refusals += [(status, None)] * 10
    with pytest.raises(dyslexcore.InputError, match=f"could not be downloaded.*{status}"):
        hub._download("lab/tiny", silently, REMEDY)
    assert len(server.asked) == tries


@pytest.mark.parametrize("part", ["tokenizer", "model"])
def test_a_model_with_code_of_its_own_is_refused_without_a_question(
    hub, part, tmp_path, monkeypatch
):
    from transformers import AutoModel

    own = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": own}))
    if part == "model":
        monkeypatch.setattr("transformers.AutoTokenizer.from_pretrained", lambda *_, **__: None)
    questions = []
    monkeypatch.setattr("builtins.input", lambda question: questions.append(question) or "no")
    with pytest.raises(dyslexcore.InputError, match="no code of its own"):
        hub.load_model(str(tmp_path), AutoModel, silently, REMEDY)
    assert questions == []
