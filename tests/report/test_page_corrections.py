import json
import random
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from lscd_gen.api.analysis import Analysis
from lscd_gen.cli.saved import run_report
from lscd_gen.corrections.replay import replay_log
from tests.support.analyses import (
    build_analysis,
    build_hostile_analysis,
    build_mouse_entry,
    build_three_word_analysis,
)
from tests.support.corrections import apply_random_step

pytestmark = pytest.mark.slow

MARKUP_DEFINITION = "=1+1 </script><img src=x onerror=alert(1)> {{ 7*7 }}"


def click_button(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def rewrite_definition(page, sense_id, text):
    section = page.locator(f"#word-0 [data-sense='{sense_id}']")
    click_button(section, "Rewrite definition")
    section.get_by_label("Definition").clear()
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def download_corrections(page, button_name, path):
    with page.expect_download() as download:
        click_button(page, button_name)
    download.value.save_as(path)
    return path


def submit_form(scope, button_name, label, value):
    click_button(scope, button_name)
    scope.get_by_label(label).fill(value)
    scope.get_by_label(label).press("Enter")


def get_section(page, sense_id, word_index=0):
    return page.locator(f"#word-{word_index} [data-sense='{sense_id}']:not(.removed)")


def split_usages(page, line_indices, definition):
    click_button(get_section(page, 1), "All usages")
    for index in line_indices:
        page.locator("#word-0 .line:visible input").nth(index).check()
    submit_form(
        page.locator("#word-0 .selection-bar"), "Split off", "Definition of the new sense", definition
    )


def get_definitions(directory, word="mouse"):
    return [sense.definition for sense in Analysis.load(directory)[word].senses]


@pytest.fixture
def open_tab(browser):
    """Return a function that opens a report in a new tab. The tabs share their localStorage."""
    context, errors = browser.new_context(), []
    context.set_default_timeout(20_000)
    context.on("weberror", lambda error: errors.append(error.error))

    def open_report(path):
        tab = context.new_page()
        tab.goto(path.as_uri())
        return tab

    yield open_report
    context.close()
    assert not errors


def test_corrections_persist_across_reload_and_match_python_api(page, tmp_path):
    output_directory = tmp_path / "out"
    page.goto(build_three_word_analysis().save(output_directory).as_uri())
    article = page.locator("#word-0")
    lines, selection_bar = article.locator(".line:visible input"), article.locator(".selection-bar")
    rewrite_definition(page, 2, MARKUP_DEFINITION)

    article.get_by_text("Rare uses:").click()
    rare_sense = article.locator("[data-sense='3']")
    click_button(rare_sense, "Merge")
    rare_sense.get_by_label("Merge into").select_option("1")
    click_button(rare_sense, "Merge")

    click_button(article.locator("[data-sense='2']"), "All usages")
    for index in range(3):
        lines.nth(index).check()
    click_button(selection_bar, "Split off")
    selection_bar.get_by_label("Definition of the new sense").fill("a trackball")
    click_button(selection_bar, "Split off")
    expect(lines).to_have_count(9)

    lines.first.check()
    click_button(selection_bar, "Move")
    selection_bar.get_by_label("Move to").select_option("4")
    click_button(selection_bar, "Move")
    lines.first.check()
    click_button(selection_bar, "Discard")
    selection_bar.get_by_label("Tick all shown").check()
    click_button(selection_bar, "Discard")
    expect(article.locator(".sense.removed[data-sense='2']")).to_be_visible()
    click_button(article, "Undo the last")

    page.reload()
    expect(article.locator(".revision li")).to_have_count(5)
    expect(article.locator(".sense:not(.removed) .definition")).to_have_text(
        ["a small rodent", MARKUP_DEFINITION, "a trackball"]
    )
    run_report(output_directory, download_corrections(page, "Save corrections", tmp_path / "saved.json"))

    usage_ids = [f"mouse-2-1950-{index}" for index in (0, 10, 1, 11, 2)]
    expected = (
        build_three_word_analysis()
        .define("mouse", 2, MARKUP_DEFINITION)
        .merge("mouse", 3, 1)
        .split("mouse", usage_ids[:3], "a trackball")
    )
    expected = expected.move("mouse", usage_ids[3], 4).discard("mouse", usage_ids[4])
    # Step ids are random, and only the page's log has an undo.
    actual_fields, expected_fields = (
        analysis.findings.model_dump(exclude={"corrections"})
        for analysis in (Analysis.load(output_directory), expected)
    )
    assert actual_fields == expected_fields
    page.reload()
    expect(article.locator(".finding")).to_contain_text(
        f"“{MARKUP_DEFINITION}”, from 0 of 20 usages in 1900-1949 to 7 of 19"
    )
    expect(article.locator("[data-sense='2'] .facts")).to_contain_text("a pointing device")
    expect(page.locator("#save:visible, #orphaned-revisions:visible, img")).to_have_count(0)


def test_applied_correction_can_be_undone_in_page(page, tmp_path):
    page.goto(build_three_word_analysis().merge("mouse", 2, 1).save(tmp_path).as_uri())
    click_button(page.locator("#word-0"), "Undo the last")
    expect(page.locator("#word-0 [data-sense='2']")).to_be_visible()
    run_report(tmp_path, download_corrections(page, "Save corrections", tmp_path / "saved.json"))
    assert Analysis.load(tmp_path)["mouse"] == build_three_word_analysis()["mouse"]


def test_orphaned_corrections_can_be_downloaded_after_rerun(page, tmp_path):
    page.goto(build_analysis(build_mouse_entry()).save(tmp_path).as_uri())
    rewrite_definition(page, 2, "mine")
    build_analysis(build_mouse_entry(2)).save(tmp_path)
    page.reload()
    run_report(tmp_path, download_corrections(page, "Save them", tmp_path / "saved.json"))
    page.reload()
    expect(page.locator("[data-sense='2'] .definition")).to_have_text("mine")
    expect(page.locator("#orphaned-revisions")).to_be_hidden()


@pytest.mark.parametrize("analysis_factory", [build_three_word_analysis, build_hostile_analysis])
def test_notebook_iframe_downloads_corrections_and_warns_that_storage_is_unavailable(
    page, tmp_path, analysis_factory
):
    analysis = analysis_factory()
    page.set_content(analysis._repr_html_())
    frame = page.frame_locator("iframe")
    section = frame.locator("#word-0 [data-sense='2']")
    click_button(section, "Merge")
    click_button(section, "Merge")
    expect(frame.locator("#pending")).to_contain_text("can't keep")
    with page.expect_download() as download:
        click_button(frame, "Save corrections")
    word = next(iter(analysis))
    assert analysis.with_corrections(download.value.path())[word] == analysis.merge(word, 2, 1)[word]


def test_index_search_uses_corrected_definitions(page, tmp_path):
    page.goto(build_three_word_analysis().save(tmp_path).as_uri())
    visible_words = page.locator("#index li:visible a")
    page.fill("#search", "trackball")
    expect(visible_words).to_have_count(0)
    page.fill("#search", "")
    rewrite_definition(page, 2, "a trackball")
    page.fill("#search", "trackball")
    expect(visible_words).to_have_text(["mouse"])


def test_old_tab_keeps_applied_corrections_after_new_tab_opens(open_tab, tmp_path):
    report_path = build_three_word_analysis().save(tmp_path / "out")
    old_tab = open_tab(report_path)
    rewrite_definition(old_tab, 1, "first")
    run_report(report_path.parent, download_corrections(old_tab, "Save corrections", tmp_path / "1.json"))
    new_tab = open_tab(report_path)
    expect(new_tab.locator("#save")).to_be_hidden()
    submit_form(get_section(old_tab, 1, word_index=1), "Rewrite definition", "Definition", "a port")
    expect(get_section(old_tab, 1).locator(".definition")).to_have_text("first")
    expect(new_tab.locator("#pending")).to_have_text("You have corrected 1 word.")
    run_report(report_path.parent, download_corrections(old_tab, "Save corrections", tmp_path / "2.json"))
    assert get_definitions(report_path.parent)[0] == "first"
    assert get_definitions(report_path.parent, "harbour") == ["a port"]


def test_unsaved_step_survives_apply_and_downloads_apply_in_any_order(page, tmp_path):
    directory = tmp_path / "out"
    page.goto(build_three_word_analysis().save(directory).as_uri())
    rewrite_definition(page, 1, "first")
    earlier_file = download_corrections(page, "Save corrections", tmp_path / "corrections.json")
    rewrite_definition(page, 2, "second")
    run_report(directory, earlier_file)
    page.reload()
    expect(page.locator("#word-0 .definition:visible")).to_have_text(["first", "second"])
    expect(page.locator("#orphaned-revisions")).to_be_hidden()
    page.get_by_text("Rare uses:").click()
    rewrite_definition(page, 3, "third")
    later_file = download_corrections(page, "Save corrections", tmp_path / "corrections (1).json")
    fresh_analysis = build_three_word_analysis().with_corrections(later_file)
    assert [sense.definition for sense in fresh_analysis["mouse"].senses] == ["first", "second", "third"]

    run_report(directory, later_file)
    run_report(directory, earlier_file)
    earlier_file.copy(directory / "corrections.json")
    run_report(directory)
    assert get_definitions(directory) == ["first", "second", "third"]
    page.reload()
    assert page.evaluate("localStorage.length") == 0


def test_open_form_rejects_sense_that_was_merged_away(page, tmp_path):
    page.goto(build_three_word_analysis().save(tmp_path).as_uri())
    page.get_by_text("Rare uses:").click()
    for sense_id, target_id in [(2, "3"), (3, "1")]:
        click_button(get_section(page, sense_id), "Merge")
        get_section(page, sense_id).get_by_label("Merge into").select_option(target_id)
    click_button(get_section(page, 3), "Merge")
    click_button(get_section(page, 2), "Merge")
    expect(get_section(page, 2).get_by_role("alert")).to_contain_text("sense 3 no longer exists")
    expect(get_section(page, 2).locator("option")).to_have_text(["1 a small rodent"])
    run_report(tmp_path, download_corrections(page, "Save corrections", tmp_path / "saved.json"))
    assert get_definitions(tmp_path) == ["a small rodent", "a pointing device"]


def test_undoing_applied_steps_restores_definitions(page, tmp_path):
    analysis = build_three_word_analysis()
    device_ids = [usage.id for usage in analysis["mouse"].members()[2]]
    analysis = analysis.merge("mouse", 3, 1).discard("mouse", device_ids[:6]).split("mouse", device_ids[6:])
    page.goto(analysis.save(tmp_path).as_uri())
    for _ in range(3):
        click_button(page.locator("#word-0"), "Undo the last")
    definitions = ["a small rodent", "a pointing device", "a timid person"]
    for sense_id, definition in enumerate(definitions, 1):
        expect(get_section(page, sense_id).locator(".definition")).to_have_text(definition)
    split_usages(page, [0, 1], "")
    expect(get_section(page, 4).locator(".definition")).to_have_text("a small rodent, roughly")
    run_report(tmp_path, download_corrections(page, "Save corrections", tmp_path / "saved.json"))
    assert get_definitions(tmp_path) == [*definitions, "a small rodent, roughly"]


def test_two_tabs_show_each_others_steps(open_tab, tmp_path):
    report_path = build_three_word_analysis().save(tmp_path)
    first_tab, second_tab = open_tab(report_path), open_tab(report_path)
    split_usages(first_tab, [0, 1], "a pet")
    submit_form(get_section(second_tab, 4), "Set part of speech", "Part of speech", "verb")
    expect(get_section(first_tab, 4).locator("h3")).to_have_text("4verb a pet")
    click_button(first_tab.locator("#word-0"), "Undo the last")
    expect(second_tab.locator("#word-0 .revision li")).to_have_text(["Split off 2 usages as sense 4"])


def test_selection_and_open_move_form_survive_rewrite(page, tmp_path):
    page.goto(build_three_word_analysis().save(tmp_path).as_uri())
    selection_bar = page.locator("#word-0 .selection-bar")
    click_button(get_section(page, 2), "All usages")
    for index in range(2):
        page.locator("#word-0 .line:visible input").nth(index).check()
    click_button(selection_bar, "Move")
    rewrite_definition(page, 2, "mine")
    expect(page.locator("#word-0 .line input:checked")).to_have_count(2)
    click_button(selection_bar, "Move")
    expect(page.locator("#word-0 .revision li").last).to_have_text("Moved 2 usages to sense 1")
    expect(page.locator("#word-0 .line input:checked")).to_have_count(0)


def test_steps_stored_by_format_1_page_can_be_downloaded_and_applied(page, tmp_path):
    directory = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", tmp_path / "out")
    [revision] = json.loads((directory / "corrections.json").read_bytes())["words"]
    revision["steps"].append({"action": "define", "sense": 2, "definition": "pending in format 1"})
    page.goto(Analysis.load(directory).save(directory).as_uri())
    page.evaluate(
        "json => localStorage.setItem(`lscd-gen:${location.pathname}:0123456789abcdef:address`, json)",
        json.dumps(revision),
    )
    page.reload()
    run_report(directory, download_corrections(page, "Save them", tmp_path / "saved.json"))
    assert get_definitions(directory, "address") == ["to send in writing", "pending in format 1"]
    assert len(Analysis.load(directory).corrections.steps["address"]) == 6
    page.reload()
    assert page.evaluate("localStorage.length") == 0


ADD_RANDOM_STEPS = """draws => {
  const { editor, usages } = report.entries[0];
  for (const [action, first, second] of draws) {
    const choose = (items, fraction) => items[Math.floor(fraction * items.length)];
    const [sense, into] = [first, second].map((fraction) => choose(editor.senses, fraction).key);
    const ids = usages.slice(first * 36, first * 36 + 1 + second * 4).map((usage) => usage.id);
    const fields = {
      define: { sense, definition: `definition ${second}` },
      set_pos: { sense, pos: `tag ${second}` },
      merge: { sense, into },
      split: { usages: ids, sense: editor.replay.nextSenseId, definition: "" },
      move: { usages: ids, sense: into },
      discard: { usages: ids },
    }[action];
    if (fields) editor.addStep({ action, ...fields });
    else if (editor.replay.activeSteps.length) editor.undoStep();
  }
}"""
GET_REPLAY_STATE = """() => {
  const { editor, usages } = report.entries[0];
  return {
    assignments: usages.map((usage) => usage.senseId),
    definitions: editor.senses.map((sense) => [sense.id, sense.definition]),
    pos_tags: [...editor.replay.posTags].sort(([a], [b]) => a - b),
    skipped_ids: [...editor.replay.skipReasons.keys()],
  };
}"""


def test_page_and_python_replay_concurrent_steps_identically(page, tmp_path):
    rng, directory = random.Random(0), tmp_path / "out"
    actions = ["define", "set_pos", "merge", "split", "split", "move", "discard", "undo"]
    page.goto(build_analysis(build_mouse_entry()).save(directory).as_uri())
    for _ in range(4):
        # Neither side sees the other's steps of this round, as in two browsers.
        draws = [[rng.choice(actions), rng.random(), rng.random()] for _ in range(8)]
        page.evaluate(ADD_RANDOM_STEPS, draws[:4])
        analysis = Analysis.load(directory)
        for _ in range(6):
            analysis = apply_random_step(analysis, "mouse", rng)
        analysis.save(directory)
        page.evaluate(ADD_RANDOM_STEPS, draws[4:])
        page.reload()
        analysis = Analysis.load(
            directory, download_corrections(page, "Save corrections", tmp_path / "1.json")
        )
        entry, replay = analysis["mouse"], replay_log(analysis["mouse"], analysis.corrections.words)
        assert page.evaluate(GET_REPLAY_STATE) == {
            "assignments": [usage.sense for usage in entry.usages],
            "definitions": [[sense.id, sense.definition] for sense in entry.senses],
            "pos_tags": sorted(map(list, replay.pos_tags.items())),
            "skipped_ids": list(replay.skip_reasons),
        }
