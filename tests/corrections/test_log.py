import random
import time

import pytest

from lscd_gen.api.analysis import Analysis
from lscd_gen.cli.saved import run_report
from lscd_gen.corrections.log import merge_logs
from tests.support.analyses import build_analysis, build_mouse_entry
from tests.support.corrections import apply_random_step, write_corrections

RODENT_IDS = [f"mouse-1-1950-{index}" for index in range(6)]


@pytest.fixture(scope="module")
def original():
    return build_analysis(build_mouse_entry())


def get_step_ids(analysis):
    return {step.id for steps in analysis.corrections.steps.values() for step in steps}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_interleaved_edits_downloads_and_applies_lose_no_step(original, tmp_path, seed):
    rng, directory = random.Random(seed), original.save(tmp_path / "out").parent
    tabs, downloads, expected_ids = [original, original], [], set()
    for round_index in range(12):
        tab_index = rng.randrange(2)
        for _ in range(rng.randint(1, 2)):
            tabs[tab_index] = apply_random_step(tabs[tab_index], "mouse", rng)
        downloads.append(
            (write_corrections(tabs[tab_index], tmp_path / f"{round_index}.json"), tabs[tab_index])
        )
        path, author = rng.choice(downloads)
        if rng.random() < 0.3:
            path.copy(directory / "corrections.json")
            path = None
        Analysis.load(directory, path).save(directory)
        expected_ids |= get_step_ids(author)
        saved = Analysis.load(directory)
        assert get_step_ids(saved) == expected_ids
        if rng.random() < 0.3:
            tabs[tab_index] = tabs[tab_index].apply_saved_corrections(directory)

    logs = [author.corrections.words for _, author in downloads]
    assert merge_logs(*logs) == merge_logs(*logs[::-1], *logs) == merge_logs(logs[0], merge_logs(*logs[1:]))
    reordered = original
    for path, _ in downloads:
        saved = saved.with_corrections(path)
    for path, _ in rng.sample(downloads, len(downloads)):
        reordered = reordered.with_corrections(path)
    assert reordered.findings == saved.findings


def test_concurrent_splits_get_different_ids_and_keep_their_later_steps(original, tmp_path):
    for definition, usage_ids in [("first", RODENT_IDS[:3]), ("second", RODENT_IDS[3:])]:
        split = original.split("mouse", usage_ids[:2])
        split.move("mouse", usage_ids[2], 4).define("mouse", 4, definition).save(tmp_path)
    entry = Analysis.load(tmp_path)["mouse"]
    assert {
        (sense.id, sense.definition): [usage.id for usage in entry.members()[sense.id]]
        for sense in entry.senses[3:]
    } == {(4, "first"): RODENT_IDS[:3], (5, "second"): RODENT_IDS[3:]}


def test_step_follows_known_steps_when_clock_is_behind(original, monkeypatch):
    analysis = original.define("mouse", 1, "first")
    monkeypatch.setattr(time, "time_ns", lambda: 0)
    assert analysis.define("mouse", 1, "second")["mouse"].senses[0].definition == "second"


def test_step_on_undone_split_does_not_reach_later_split_with_same_id(original, tmp_path):
    split = original.split("mouse", RODENT_IDS[:3])
    analysis = split.undo("mouse").split("mouse", RODENT_IDS[3:], "kept")
    stale_file = write_corrections(split.define("mouse", 4, "stale"), tmp_path / "stale.json")
    assert analysis.with_corrections(stale_file)["mouse"] == analysis["mouse"]


def test_report_prints_added_and_skipped_steps(original, tmp_path, capsys):
    original.merge("mouse", 3, 1).save(tmp_path)
    stale = original.merge("mouse", 2, 3).define("mouse", 1, "mine").discard("mouse", RODENT_IDS[0])
    file = write_corrections(stale.undo("mouse"), tmp_path / "stale.json")
    skipped_line = "Skipped: merge sense 2 into sense 3, because 'mouse' has no sense 3."
    run_report(tmp_path, file)
    assert [line for line in capsys.readouterr().out.splitlines() if line.startswith(("Add", "Skip"))] == [
        "Added to mouse: define sense 1 as 'mine'.",
        "Added to mouse: discard 1 usage.",
        "Added to mouse: undo (discard 1 usage).",
        skipped_line,
    ]
    senses = Analysis.load(tmp_path)["mouse"].senses
    assert [sense.definition for sense in senses] == ["mine", "a pointing device"]
    run_report(tmp_path, file)
    output = capsys.readouterr().out
    assert "No corrections added" in output and skipped_line in output and "Added" not in output
