import pytest
from playwright.sync_api import expect

from tests.support.analyses import build_analysis, build_entry

pytestmark = pytest.mark.slow

WORDS = ["ocean", "plant", "a&b=c+d #50%", "challenge", "index", "över", "zon"]
GET_TOP_WORD = (
    "document.elementFromPoint(innerWidth / 2, 30).closest('article')?.querySelector('h2').textContent"
)


@pytest.fixture(scope="module")
def report_uri(tmp_path_factory):
    """A report whose entries differ in height."""
    entries = [
        build_entry(word, {f"{word} meaning {sense}": (5, 5) for sense in range(1 + index * 2 % 5)})
        for index, word in enumerate(WORDS)
    ]
    return build_analysis(*entries, language="sv").save(tmp_path_factory.mktemp("report")).as_uri()


def assert_word_at_top(page, word):
    # Lazily rendered entries change height in the frames after a scroll.
    page.wait_for_timeout(200)
    assert page.evaluate(GET_TOP_WORD) == word


def click_link(scope, name):
    scope.get_by_role("link", name=name, exact=True).click()


@pytest.mark.parametrize("width", [1200, 320])
def test_back_and_reload_return_to_same_entry(page, report_uri, width):
    page.set_viewport_size({"width": width, "height": 640})
    page.goto(report_uri)
    click_link(page, "över")
    assert page.url.endswith("#word=%C3%B6ver")
    click_link(page.locator("#word-5"), "Index")
    click_link(page, WORDS[2])
    assert_word_at_top(page, WORDS[2])
    page.go_back()
    expect(page.locator("#search")).to_be_in_viewport()
    page.go_back()
    assert_word_at_top(page, "över")
    page.reload()
    assert_word_at_top(page, "över")

    sense = page.locator("#word-3 .sense").last
    page.locator("#word-3").scroll_into_view_if_needed()
    sense.evaluate("element => element.scrollIntoView()")
    assert_word_at_top(page, "challenge")
    offset = sense.bounding_box()["y"]
    page.reload()
    assert_word_at_top(page, "challenge")
    assert sense.bounding_box()["y"] == pytest.approx(offset, abs=2)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_links_carry_filters_and_reveal_hidden_word(page, report_uri):
    words = page.locator("#index li:visible a")
    page.goto(report_uri)
    page.select_option("#order", "word")
    expect(words.last).to_have_text("över")
    page.fill("#search", "1 ÖVER")
    expect(words).to_have_count(0)
    page.fill("#search", "meaning plant")
    click_link(page, "plant")
    assert page.url.endswith("#word=plant&search=meaning+plant&order=word")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#search")).to_have_value("meaning plant")
    expect(words).to_have_text(["plant"])

    page.goto(f"{report_uri}#word=index&search=plant&verdict=unknown")
    assert_word_at_top(page, "index")
    expect(page.locator("#search")).to_have_value("")
    page.go_back()
    expect(words).to_have_text(["plant"])


def test_links_work_without_javascript(browser, report_uri):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(report_uri)
        click_link(page, WORDS[2])
        expect(page.locator(":target h2")).to_have_text(WORDS[2])
