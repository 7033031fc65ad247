import shutil

import numpy as np
import pandas as pd
import pytest

import sepset

ODD_NAMES = ["</script>", 'a"b', "größe", "<b>bold</b>", "\\N \\G\\", "R&amp;D", "=1+1", "{a} $title", "<!--"]


@pytest.fixture(scope="session")
def odd_table():
    """0 -> 2 <- 1, 2 -> 3 -> 4, 5 -- 6 -- 7, and 8 alone."""
    values = np.random.default_rng(0).normal(size=(400, 9))
    for cause, effect in [(0, 2), (1, 2), (2, 3), (3, 4), (5, 6), (6, 7)]:
        values[:, effect] += 0.8 * values[:, cause]
    return pd.DataFrame(values, columns=ODD_NAMES)


@pytest.fixture(scope="session")
def odd_result(odd_table):
    return sepset.discover(odd_table, "pc-stable", bootstrap=8, n_jobs=1)


@pytest.fixture(scope="session")
def odd_blanket(odd_table):
    return sepset.markov_blanket(odd_table, "</script>", bootstrap=8, n_jobs=1)


@pytest.fixture(scope="session")
def browser():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if found is None:
        pytest.skip("needs chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the test extra")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found)


@pytest.fixture(scope="session")
def tab(browser):
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    return page, faults


@pytest.fixture
def open_report(tab, tmp_path_factory):
    """Opens a result's report as a file. The test fails on any console message or request."""
    page, faults = tab

    def opened(result):
        path = tmp_path_factory.mktemp("report") / "report.html"
        result.save(path)
        page.goto(path.as_uri())
        return page

    faults.clear()
    yield opened
    assert not faults
