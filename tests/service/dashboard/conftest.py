import os
import shutil
from pathlib import Path

import pytest

from diarisk.service import create_app
from tests.service.models import screening
from tests.service.servers import running


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs a browser: install Chromium, so that `chromium` is on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture(scope="module")
def url():
    with running(create_app(screening())) as address:
        yield address


@pytest.fixture
def page(browser, url):
    """A script's error, or a breach of the content policy, fails the test."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page.goto(url)
        yield page
    assert not faults


@pytest.fixture(scope="module")
def axe():
    script = Path(os.environ.get("AXE_CORE", ""))
    if not script.is_file():
        pytest.skip("needs axe-core: set AXE_CORE to axe.min.js, from its npm package")
    return script.read_text("utf-8")
