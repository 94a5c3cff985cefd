"""A dashboard server on loopback, and a browser to visit it."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.support import unavailable, wait_until

PATIENCE_MS = 120_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def dashboard(folder):
    """Yields the address and the process. It starts outside the checkout, as a user's would."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = psutil.Popen(
        [sys.executable, "-m", "dyslexcore", "app", "--port", str(port)],
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"},
        cwd=folder,
        stdout=subprocess.DEVNULL,
    )
    try:
        wait_until(lambda: any(c.status == "LISTEN" for c in server.net_connections()))
        yield f"http://127.0.0.1:{port}", server
    finally:
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


@contextmanager
def browser_page(**options):
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        program = next(filter(None, found), playwright.chromium.executable_path)
        if not Path(program).exists():
            unavailable("no Chromium was found; run 'playwright install chromium'")
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 1100}} | options)
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        yield page
        browser.close()


def settle(page):
    """Wait until the script has run and its elements are drawn."""
    page.wait_for_timeout(500)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    assert page.get_by_test_id("stException").all_inner_texts() == []


def visit(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    settle(page)
