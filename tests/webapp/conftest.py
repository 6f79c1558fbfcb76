import httpx
import pytest

import lscd_gen
from tests.support.analyses import build_three_word_analysis
from tests.support.planted_change import build_documents, embed_topics


@pytest.fixture
def analysis_directory(tmp_path):
    build_three_word_analysis().save(tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def corpus_directory(tmp_path):
    directory = tmp_path / "corpus"
    directory.mkdir()
    for document in build_documents():
        (directory / f"{document.year}.txt").write_text(document.text)
    (directory / "undated.txt").write_text("The crane stood in the marsh, and nobody knows when.")
    return directory


@pytest.fixture(scope="session")
def topic_annotator():
    return lscd_gen.Annotator(embed_topics, language="en")


@pytest.fixture
def start_server():
    """A function that serves a directory, and returns the server and an HTTP client for it."""
    servers = []

    def start(directory, model=None):
        servers.append(server := lscd_gen.serve(directory, model=model, browser=False, block=False))
        return server, httpx.Client(base_url=server.url, timeout=60, trust_env=False, verify=False)

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def open_page(browser):
    """A function that opens a tab. The test fails on a script error, a dialog or a foreign request."""
    context, errors = browser.new_context(), []
    context.set_default_timeout(30_000)

    def open_url(url):
        page, origin = context.new_page(), "/".join(url.split("/")[:3])
        page.on("pageerror", errors.append)
        page.on("dialog", lambda dialog: (errors.append(dialog), dialog.dismiss()))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.on("request", lambda request: request.url.startswith(origin) or errors.append(request.url))
        page.goto(url)
        return page

    yield open_url
    context.close()
    assert not errors
