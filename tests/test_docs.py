"""The manual: its tutorial runs, and its links lead somewhere."""

import re
import shutil

import pytest

from tests.support import ROOT

MANUAL = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def test_the_tutorial_runs(empty_home, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert set(names["words"]["subject"]) == {names["worst"]}
    assert len(names["scores"]) == 12
    assert names["scores"]["score"].between(0, 1).all()
    assert names["run"].name in (tmp_path / "study.html").read_text(encoding="utf-8")
    for named in ("models.pdf", "models.txt"):
        assert named in text
        assert (tmp_path / "paper" / "figures" / named).stat().st_size


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^#)]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
