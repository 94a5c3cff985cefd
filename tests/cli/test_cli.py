import json
import subprocess
import sys

import pandas as pd
import pytest

from dyslexcore.cli.arguments import GRAMMAR
from dyslexcore.cli.main import main
from tests.support import ROOT


def test_from_a_file_to_attributions(empty_home, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    commands = [
        ["import", "study", str(ROOT / "data" / "example_word_table.csv"), "--language", "zh"],
        "evaluate study --model cnn --folds 4 --name first".split(),
        "predictions first sentences.csv".split(),
        "predictions first subjects.csv --level subject".split(),
        "explain first words.csv --subject sim02".split(),
        "export study study.csv".split(),
        ["list"],
    ]
    assert [main(command) for command in commands] == [0] * len(commands)
    printed = capsys.readouterr().out
    assert "complete" in printed and "no evidence" in printed
    sentences, subjects, words = (
        pd.read_csv(f"{n}.csv") for n in ("sentences", "subjects", "words")
    )
    assert ",".join(sentences).startswith("subject,trial,sentence,repeat,fold,label,score")
    assert ",".join(words).startswith("subject,sentence,position,word,attribution")
    assert len(subjects) == 16 and set(words["subject"]) == {"sim02"}
    for table in (sentences, subjects, words, pd.read_csv("study.csv")):
        assert table["simulated"].all()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate nothing --model svm", "no dataset 'nothing'"),
        ("explain nothing out.csv", "no run 'nothing'"),
        ("import study missing.csv", "Cannot read missing.csv"),
        ("import study a.csv --column subject", "FIELD=COLUMN"),
        ("delete dataset small", "Confirm with --yes"),
        ("predict nothing small out.csv", "neither a file nor a run"),
        ("export small no/such/folder.csv", "folder.csv"),
    ],
)
def test_a_mistake_exits_with_2(small, command, message, capsys):
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err


def test_a_newer_format_is_refused(empty_home, capsys):
    (empty_home / "datasets" / "future").mkdir(parents=True)
    (empty_home / "datasets" / "future" / "dataset.json").write_text(json.dumps({"format": 99}))
    assert main(["export", "future", "out.csv"]) == 2
    assert "Upgrade" in capsys.readouterr().err


def test_importing_loads_nothing_heavy():
    def loaded(code):
        command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"]
        return set(subprocess.check_output(command, text=True).split())

    assert not {"pandas", "numpy"} & loaded("import dyslexcore.cli")
    heavy = {"torch", "transformers", "shap", "sklearn", "streamlit"}
    assert not heavy & loaded("from dyslexcore import *; import dyslexcore.commands.run_commands")


@pytest.mark.parametrize("command", ["--help", *(f"{name} --help" for name in GRAMMAR)])
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(command.split())
    assert capsys.readouterr().out.startswith(f"usage: dyslexcore {command.removesuffix('--help')}")
