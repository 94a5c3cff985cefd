from urllib.parse import parse_qs, urlparse

import pandas as pd
from playwright.sync_api import expect

import dyslexcore
from dyslexcore.evaluation.subject_errors import subject_outcomes
from tests.browser import browser_page, dashboard, settle, visit
from tests.support import ROOT, wait_until


def chosen(page):
    return {key: values[0] for key, values in parse_qs(urlparse(page.url).query).items()}


def test_upload_train_and_see_a_misclassified_subjects_words(empty_home, tmp_path):
    empty_home.mkdir()
    (empty_home / "launched").touch()
    words = pd.read_csv(ROOT / "data" / "example_word_table.csv")
    words.loc[words["position"] == 1, "word"] = "<b>*first*</b>"
    words.to_csv(tmp_path / "class 5.csv", sep=";", index=False)

    with dashboard(tmp_path) as (address, server), browser_page() as page:
        listening = [c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"]
        requested = []
        page.on("request", lambda request: requested.append(request.url))

        page.goto(f"{address}/data")
        page.locator(".st-key-recordings input[type=file]").set_input_files(
            tmp_path / "class 5.csv"
        )
        expect(page.get_by_text("class 5.csv")).to_be_visible()
        settle(page)
        page.get_by_role("button", name="Import").click()
        expect(page.get_by_text("How the groups differ", exact=True)).to_be_visible()

        visit(page, "Train")
        page.get_by_role("button", name="Start training").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.reload()
        expect(page.get_by_text("has finished")).to_be_visible()

        visit(page, "Results")
        expect(page.locator(".js-plotly-plot")).to_have_count(2)

        visit(page, "Subjects")
        outcomes = subject_outcomes(dyslexcore.load_run(chosen(page)["run"]))
        errors = outcomes[outcomes["outcome"] != "correct"]
        expect(page.get_by_text(f"{len(errors)} of 16 subjects are misclassified")).to_be_visible()
        # Traces are ordered by group, correct before wrong, and their points by score.
        target = errors.sort_values(["label", "score"]).iloc[-1]
        wrong_group = errors["label"].max()
        traces = page.locator(".js-plotly-plot").first.locator(".scatterlayer .trace")
        traces.nth(-1 if wrong_group == 1 else 1).locator(".point").last.click(force=True)
        wait_until(
            lambda: page.wait_for_timeout(50) or chosen(page)["subject"] == target["subject"]
        )
        settle(page)

        page.get_by_role("button", name="See their words").click()
        expect(page.locator(".word").first).to_contain_text("<b>*first*</b>")
        colours = page.locator(".word").evaluate_all("all => all.map(w => w.style.background)")
        assert len(set(colours)) > 2
        assert chosen(page)["subject"] == target["subject"]
        expect(page.get_by_text("the training controls' mean measures")).to_be_visible()
        expect(page.get_by_text("no evidence of accuracy")).to_be_visible()
        page.get_by_role("tab", name="Ranked words").click()
        expect(page.get_by_text("Mean over the held-out readers")).to_have_count(2)
        settle(page)
        assert [url for url in requested if not url.startswith((address, "data:", "blob:"))] == []


def test_the_first_launch_trains_on_the_demo_and_can_be_cancelled(empty_home, tmp_path):
    with dashboard(tmp_path) as (address, _), browser_page() as page:
        page.goto(address)
        expect(page.locator(".js-plotly-plot")).to_contain_text("demo-speed")
        visit(page, "Train")
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("was cancelled")).to_be_visible()
        assert "running" not in set(dyslexcore.list_runs()["status"])
