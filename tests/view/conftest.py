import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import sepset
from sepset.simulate import random_dag, sample

SCREENS = {"desktop": (1280, 800), "phone": (360, 700)}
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
def shop_result():
    knowledge = sepset.Knowledge(outcomes=["complaints"])
    return sepset.discover(ROOT / "examples" / "shop.csv", knowledge=knowledge, bootstrap=4, n_jobs=1)


@pytest.fixture(scope="session")
def shaky_result():
    """So few rows that there are firm and tentative arrows, undecided edges and weak links."""
    table = sample(random_dag(14, degree=3, seed=3), 120, seed=3)
    return sepset.discover(table, bootstrap=10, min_effect=0.45, n_jobs=1)


@pytest.fixture(scope="session")
def pag_result():
    return sepset.discover(
        sample(random_dag(14, degree=3, seed=3), 2000, hidden=3), hidden=True, bootstrap=5, n_jobs=1
    )


@pytest.fixture(scope="session")
def series_result():
    table = sample(random_dag(6, degree=2, seed=1, lags=2), 500)
    table["time"] = pd.date_range("2020-01-01", periods=len(table))
    return sepset.discover(table, time="time", lags=2, bootstrap=4, n_jobs=1)


@pytest.fixture(scope="session")
def browser():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if found is None:
        pytest.skip("needs chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the test extra")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found)


@pytest.fixture(scope="session")
def tabs(browser):
    """One page for each width, and the faults that either meets."""
    faults, pages = [], {}
    for width, (across, down) in SCREENS.items():
        page = browser.new_page(viewport={"width": across, "height": down}, has_touch=width == "phone")
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.set_default_timeout(20_000)
        pages[width] = page
    return pages, faults


@pytest.fixture
def width():
    """A test that is to run at both widths parametrizes this."""
    return "desktop"


@pytest.fixture
def open_report(tabs, width, tmp_path_factory):
    """Opens a result's report, or a report's file. The test fails on any console message or request."""
    pages, faults = tabs

    def opened(result):
        path = result if isinstance(result, Path) else tmp_path_factory.mktemp("report") / "report.html"
        if path is not result:
            result.save(path)
        pages[width].emulate_media(media="screen")
        pages[width].goto(path.as_uri())
        return pages[width]

    faults.clear()
    yield opened
    assert not faults
