import pytest
from playwright.sync_api import expect

from lscd_gen import Analysis, InputError
from tests.support.analyses import build_hostile_analysis
from tests.support.planted_change import PERIODS, get_topic

pytestmark = [pytest.mark.slow, pytest.mark.timeout(180)]
expect.set_options(timeout=30_000)


def click_button(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def test_correction_updates_the_statistics_in_two_tabs(analysis_directory, start_server, open_page):
    server, _ = start_server(analysis_directory)
    page, other_page = open_page(server.url), open_page(f"{server.url}entry?word=mouse")
    page.get_by_role("link", name="mouse").click()
    click_button(other_page.locator("[data-sense='1']"), "Rewrite definition")
    other_page.get_by_label("Definition", exact=True).fill("a pest")

    click_button(page.locator("[data-sense='2']"), "Merge")
    click_button(page.locator("form"), "Merge")
    expect(page.locator("#save-status")).to_have_text("Saved")
    assert len(Analysis.load(analysis_directory)["mouse"].senses) == 2
    for tab in (page, other_page):
        expect(tab.locator("article .verdict.stable")).to_be_visible()

    # The other tab's open form has survived the update.
    click_button(other_page, "Rewrite")
    expect(page.locator("[data-sense='1'] .definition")).to_have_text("a pest")
    click_button(page, "Choose definition")
    click_button(page, "Choose")
    expect(other_page.locator("[data-sense='1'] .definition")).to_have_text("a small rodent, roughly")
    for remaining_count in (2, 1, 0):
        click_button(page, "Undo the last")
        expect(page.locator(".revision li")).to_have_count(remaining_count)
        expect(page.locator("article.pending")).to_have_count(0)
    expect(other_page.locator("article .verdict.changed")).to_be_visible()


def test_refused_step_is_removed_from_the_page(analysis_directory, start_server, open_page, monkeypatch):
    def refuse_corrections(*arguments, **options):
        raise InputError("The log is locked.")

    server, _ = start_server(analysis_directory)
    page = open_page(f"{server.url}entry?word=mouse")
    monkeypatch.setattr(Analysis, "append_corrections", refuse_corrections)
    click_button(page, "Leave out a form")
    click_button(page, "Leave out")
    expect(page.locator("#request-error")).to_contain_text("The log is locked.")
    expect(page.locator("#save-status")).to_have_text("Not saved")
    expect(page.locator(".sense.removed")).to_have_count(0)

    monkeypatch.undo()
    click_button(page, "All usages")
    page.locator(".line input").first.check()
    click_button(page, "Discard")
    expect(page.locator(".shares .total").first).to_have_text("n = 19")
    expect(page.locator(".concordance output")).to_have_text("26 of 40 usages")
    click_button(page, "Leave out a form")
    click_button(page, "Leave out")
    expect(page.locator(".sense")).to_have_count(0)
    assert {usage.sense for usage in Analysis.load(analysis_directory)["mouse"].usages} == {None}


def test_new_analysis_from_corpus_to_teaching(
    corpus_directory, tmp_path, start_server, open_page, topic_annotator
):
    server, _ = start_server(tmp_path / "out", topic_annotator)
    page = open_page(server.url)
    page.get_by_label("Directory or file").fill(str(corpus_directory))
    page.get_by_label("Periods").fill(PERIODS)
    page.get_by_text("Input options").click()
    page.get_by_label("Language").fill("en")
    click_button(page, "Read corpus")
    expect(page.locator("#preview")).to_contain_text("Read 21 documents and used 20. Left out: 1 undated")
    expect(page.locator(".year-chart rect")).to_have_count(20)
    page.get_by_label("Add a word").fill("crane")
    click_button(page, "Add")
    page.get_by_role("link", name="crane").click()

    for label, sense_count in [("Coarser senses", 1), ("Finer senses", 2), ("Coarser senses", 1)]:
        click_button(page, label)
        expect(page.locator(".sense")).to_have_count(sense_count)
    for _ in range(2):
        click_button(page, "Undo the last")
        expect(page.locator("article.pending")).to_have_count(0)
    click_button(page, "Teach")
    click_button(page, "A new sense")
    expect(page.locator("#teaching li").first).to_be_visible()
    # The second question is from the other topic, which stays in the first sense.
    page.locator("#teaching .toolbar button").first.click()
    click_button(page, "Move the ticked usages")
    expect(page.locator(".revision li")).to_have_count(4)
    expect(page.locator("article.pending")).to_have_count(0)
    members = Analysis.load(tmp_path / "out")["crane"].members().values()
    assert sorted(tuple({get_topic(usage) for usage in usages}) for usages in members) == [
        ("birds",),
        ("machines",),
    ]


def test_corpus_text_stays_text_while_judging_at_phone_width(tmp_path, start_server, open_page):
    build_hostile_analysis().save(tmp_path)
    server, _ = start_server(tmp_path)
    page = open_page(server.url)
    page.set_viewport_size({"width": 375, "height": 700})
    for link in ("-ism<b>", "Judge pairs", None):
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.locator("img").count() == 0
        if link:
            with page.expect_navigation():
                page.get_by_role("link", name=link, exact=True).click()
    expect(page.locator("#pair")).to_contain_text("<img src=x")
    for key, pair_number in [("4", 2), ("Backspace", 1), ("1", 2), ("3", 3)]:
        page.keyboard.press(key)
        expect(page.locator("#judged-count")).to_have_text(f"Pair {pair_number}")
    (path,) = tmp_path.glob("judgments/data/*/judgments.csv")
    assert [line.split("\t")[3] for line in path.read_text("utf-8").splitlines()] == ["judgment", "1", "3"]
