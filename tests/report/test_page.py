import shlex

import pytest
from playwright.sync_api import expect

from lscd_gen.api.analysis import Analysis
from lscd_gen.schemas.graph import Graph
from lscd_gen.schemas.sense import Sense
from lscd_gen.schemas.text import Period, Vocabulary, WordCount
from tests.support.analyses import (
    build_analysis,
    build_entry,
    build_hostile_analysis,
    build_three_word_analysis,
    read_csv_rows,
)

pytestmark = pytest.mark.slow


def test_index_searches_filters_and_sorts_entries(page, tmp_path):
    page.goto(build_three_word_analysis().save(tmp_path).as_uri())
    words, entries = page.locator("#index li:visible a"), page.locator("article:visible h2")
    page.fill("#search", "HÁVEN")
    expect(words).to_have_text(["harbour"])
    expect(entries).to_have_text(["harbour"])
    page.fill("#search", "")
    page.select_option("#kind", "gained")
    expect(words).to_have_text(["mouse"])
    page.select_option("#kind", "")
    page.select_option("#verdict", "too_few")
    expect(words).to_have_text(["zyzzyva"])
    page.select_option("#verdict", "")
    page.select_option("#order", "word")
    expect(entries).to_have_text(["harbour", "mouse", "zyzzyva"])


def test_entry_shows_senses_quotations_and_filterable_concordance(page, tmp_path):
    page.goto(build_three_word_analysis().save(tmp_path).as_uri())
    page.get_by_role("link", name="mouse").click()
    mouse = page.get_by_role("article", name="mouse")
    expect(mouse).to_be_focused()
    expect(mouse.locator(".definition:visible")).to_have_text(["a small rodent", "a pointing device"])
    expect(mouse.locator(".quotations mark:visible")).to_have_text(["mouse"] * 8)
    mouse.get_by_text("Concordance").click()
    lines = mouse.locator(".line:visible")
    expect(lines).to_have_count(40)
    mouse.get_by_role("combobox", name="Sense", exact=True).select_option("1")
    mouse.get_by_role("combobox", name="Period").select_option(label="1950-1999")
    expect(lines).to_have_count(8)
    mouse.get_by_role("combobox", name="Assignment").select_option("true")
    expect(lines.locator(".doubtful")).to_have_count(1)
    mouse.locator(".map path.c0").click()
    expect(mouse.locator(".line [open] blockquote")).to_contain_text("number 3")


def test_keyboard_navigation_opens_entry_and_concordance(page, tmp_path):
    page.goto(build_three_word_analysis().save(tmp_path).as_uri())
    for label in ("harbour", "Concordance"):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(label):
                page.keyboard.press("Enter")
                break
    expect(page.locator("#word-1 .line")).to_have_count(40)


def test_markup_and_control_characters_render_as_text(page, tmp_path):
    page.goto(build_hostile_analysis().save(tmp_path).as_uri())
    page.get_by_text("Concordance").click()
    expect(page.locator(".line summary mark")).to_have_text(["-ism<b>"] * 22)
    page.locator(".line summary").first.click()
    for selector in (".definition", ".finding", "blockquote", "cite", ".line blockquote"):
        expect(page.locator(selector).first).to_contain_text(
            "</script><img src=x onerror=alert(1)><!-- {{ 7*7 }}"
        )
    expect(page.locator(".definition").first).to_contain_text("␀␋␛")
    expect(page.locator("img")).to_have_count(0)


def test_right_to_left_text_fits_narrow_viewport(page, tmp_path):
    arabic = build_entry("عين", {"عضو البصر": (8, 8)}, context="شرب المسافرون من ماء ", source="x" * 200)
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(build_analysis(arabic, language="ar").save(tmp_path).as_uri())
    page.get_by_text("Concordance").click()
    expect(page.locator(".quotations blockquote").first).to_have_css("direction", "rtl")
    before, after = (
        side.bounding_box() for side in page.locator(".line summary").first.locator("> span").all()
    )
    assert before["x"] > after["x"]
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_print_layout_draws_all_maps_and_hides_controls(page, tmp_path):
    page.goto(
        build_analysis(*(build_entry(f"w{index}", {"a": (3, 3)}) for index in range(8)))
        .save(tmp_path)
        .as_uri()
    )
    assert page.pdf().startswith(b"%PDF")
    expect(page.locator(".map path")).to_have_count(48)
    page.emulate_media(media="print")
    expect(page.locator("button:visible, input:visible, select:visible")).to_have_count(0)


def test_links_and_search_work_in_notebook_iframe(page):
    page.set_content(build_three_word_analysis()._repr_html_())
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="harbour").click()
    expect(frame.locator("#headword-1")).to_be_in_viewport()
    frame.locator("#search").fill("rodent")
    expect(frame.locator("article:visible h2")).to_have_text(["mouse"])


def test_vocabulary_section_lists_new_words(page, tmp_path):
    findings = build_three_word_analysis().findings
    new_word = WordCount(
        word="mouse",
        counts={"1900-1949": 0, "1950-1999": 7},
        documents=3,
        quotation=findings.entries[0].usages[0],
    )
    screened_findings = findings.model_copy(update={"vocabulary": Vocabulary(screened=1200, new=[new_word])})
    page.goto(Analysis(screened_findings).save(tmp_path).as_uri())
    expect(page.locator(".page-header")).to_contain_text("1,200 words that were screened")
    expect(page.locator("#vocabulary li").first).to_contain_text("7 times in 3 documents")
    assert [row["count"] for row in read_csv_rows(tmp_path / "vocabulary.csv")] == ["0", "7"]


def test_index_search_matches_substitutes_but_not_placeholder_text(page, tmp_path):
    entry = build_entry("mouse", {"a rodent": (5, 5)})
    senses = [Sense(id=1, substitutes=["vermin"])]
    page.goto(build_analysis(entry.model_copy(update={"senses": senses})).save(tmp_path).as_uri())
    expect(page.locator(".definition")).to_have_text("no definition")
    page.fill("#search", "no definition")
    expect(page.locator("#visible-count")).to_have_text("0 of 1 word")
    page.fill("#search", "vermin")
    expect(page.locator("#visible-count")).to_have_text("1 of 1 word")


def test_print_shows_whole_lines_rare_senses_and_filters(page, tmp_path):
    page.set_viewport_size({"width": 400, "height": 700})
    page.goto(build_three_word_analysis().save(tmp_path).as_uri())
    page.fill("#search", "person")
    page.get_by_role("button", name="All usages").nth(1).click()
    page.emulate_media(media="print")
    expect(page.locator(".rare .definition")).to_be_visible()
    expect(page.locator("output:visible")).to_have_text(["1 of 3 words", "12 of 40 usages"])
    assert page.locator("#word-0 output").get_attribute("data-filters") == "Sense: 2 a pointing device"
    line = page.locator(".line:visible summary").first
    context_box, line_box = line.locator("span span").first.bounding_box(), line.bounding_box()
    assert line_box["x"] <= context_box["x"] and context_box["width"] <= line_box["width"]


def test_in_context_scrolls_whole_usage_into_narrow_viewport(page, tmp_path):
    page.set_viewport_size({"width": 320, "height": 600})
    page.goto(build_three_word_analysis().save(tmp_path).as_uri())
    page.locator("#word-0 [data-sense='2']").get_by_role("button", name="in context").last.click()
    expect(page.locator(".line [open] cite")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#word-0").get_by_role("button", name="Merge")).to_have_count(2)
    harbour = page.locator("#word-1")
    harbour.scroll_into_view_if_needed()
    expect(harbour.get_by_role("button", name="All usages")).to_be_visible()
    expect(harbour.get_by_role("button", name="Merge")).to_have_count(0)


def test_save_bar_distinguishes_saved_corrections_and_names_directory(page, tmp_path):
    page.goto(build_three_word_analysis().save(tmp_path / "Ann's résumé").as_uri())
    page.get_by_role("button", name="Rewrite definition").first.click()
    page.keyboard.type("gnawing ")
    page.keyboard.press("Enter")
    page.fill("#search", "rodent gnawing")
    bar = page.locator("#save")
    expect(bar.get_by_text("Not saved yet")).to_be_visible()
    bar.get_by_role("button").click()
    page.reload()
    expect(page.locator("#visible-count")).to_have_text("1 of 3 words")
    expect(bar.get_by_text("Not saved yet")).to_be_hidden()
    assert shlex.split(bar.locator("code:visible").inner_text())[2] == str(tmp_path / "Ann's résumé")
    page.get_by_role("button", name="Undo the last").click()
    expect(bar.get_by_text("Not saved yet")).to_be_visible()


def test_map_steps_and_plays_through_periods(page, tmp_path):
    periods = [Period(label=str(year), start=year, end=year) for year in (2001, 2002, 2003)]
    entry = build_entry("mouse", {"a rodent": (3, 4, 5)}, periods)
    page.clock.install()
    page.goto(build_analysis(entry, periods=periods).save(tmp_path).as_uri())
    markers = page.locator(".map path:not(.dimmed)")
    expect(markers).to_have_count(12)
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".map output")).to_have_text("2001: 3 usages")
    expect(markers).to_have_count(3)
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(5000)
    expect(markers).to_have_count(5)
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_graph_nodes_are_clickable_uncovered_and_explained(page, tmp_path):
    entry = build_entry("mouse", {"a rodent": (5, 5)})
    nodes = {
        usage.id: (0.4 + index % 3 / 25, 0.4 + index // 3 / 25)
        for index, usage in enumerate(entry.usages[:9])
    }
    graph = Graph(nodes=nodes, edges=[(0, 1, 4)], judged=1, loss=0, relatedness=[])
    entry = entry.model_copy(update={"graph": graph})
    assert "A random sample of 9 usages is drawn" in build_analysis(entry).save(tmp_path).read_text("utf-8")
    usages = [*entry.usages[:9], entry.usages[9].model_copy(update={"sense": None})]
    analysis = build_analysis(entry.model_copy(update={"usages": usages})).discard("mouse", usages[0].id)
    page.goto(analysis.save(tmp_path).as_uri())
    expect(page.locator(".graph .note")).to_contain_text("Crosses are usages in no sense. Not drawn: 1 usage")
    markers = page.locator(".graph .markers path")
    label_box = page.locator(".graph text").bounding_box()
    for box in (marker.bounding_box() for marker in markers.all()):
        assert not 0 < box["x"] + box["width"] / 2 - label_box["x"] < label_box["width"] or not (
            0 < box["y"] + box["height"] / 2 - label_box["y"] < label_box["height"]
        )
    markers.nth(4).click()
    expect(page.locator(".line [open] blockquote")).to_contain_text("In case 4 of 1900-1949")
