import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import Error, sync_playwright

import lscd_gen

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolate_cache(tmp_path_factory):
    """Use an empty cache, or ``LSCD_GEN_TEST_CACHE`` to reuse model outputs between test runs."""
    directory = os.environ.get("LSCD_GEN_TEST_CACHE") or tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LSCD_GEN_CACHE", str(directory))
        yield


@pytest.fixture(scope="session")
def small_model():
    return "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def shared_data():
    """The public benchmarks, whose licences keep them out of the repository."""
    directory = Path(os.environ.get("LSCD_GEN_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not directory.is_dir():
        pytest.skip("the benchmarks are absent: set LSCD_GEN_DATA to their directory")
    return directory


@pytest.fixture(scope="session")
def annotator(small_model):
    return lscd_gen.Annotator(small_model, language="en")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            pytest.skip("Chromium is absent: run `playwright install chromium`")
        yield chromium


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error, dialog or request."""
    errors = []
    page = browser.new_page()
    page.set_default_timeout(20_000)
    page.on("pageerror", errors.append)
    page.on("dialog", lambda dialog: (errors.append(dialog), dialog.dismiss()))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or errors.append(request.url))
    yield page
    page.context.close()
    assert not errors
