import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lscd_gen.api.analysis import Analysis
from lscd_gen.corrections.entries import build_corrected_entry
from lscd_gen.corrections.replay import replay_log
from lscd_gen.errors import InputError
from lscd_gen.schemas.change import EntryAttributes, UsageVectors
from tests.support.analyses import (
    HOSTILE_TEXT,
    build_analysis,
    build_entry,
    build_mouse_entry,
    build_three_word_analysis,
    read_csv_rows,
    read_directory_contents,
)

RODENT_IDS = [f"mouse-1-1950-{index}" for index in range(4)]


def get_sense_sizes(result):
    members = result["mouse"].members()
    return {sense.definition: len(members[sense.id]) for sense in result["mouse"].senses}


def renumber_entry(entry, new_ids):
    """Return ``entry`` with its senses renumbered by ``new_ids``, as a rerun might."""
    usages = [usage.model_copy(update={"sense": new_ids[usage.sense]}) for usage in entry.usages]
    senses = {
        new_ids[sense.id]: sense.model_copy(update={"id": new_ids[sense.id]}) for sense in entry.senses[::-1]
    }
    return entry.model_copy(update={"usages": usages, "senses": list(senses.values())})


def test_merge_changes_verdict_and_keeps_uncorrected_entry(tmp_path):
    original = build_three_word_analysis()
    merged = original.merge("mouse", 2, into=1).define("mouse", 1, " any mouse ")
    assert get_sense_sizes(merged) == {"any mouse": 39, "a timid person": 1}
    assert (original["mouse"].changes[0].verdict, merged["mouse"].changes[0].verdict) == ("changed", "stable")
    assert merged["mouse"].uncorrected == original["mouse"]
    merged.save(tmp_path)
    assert {(row["sense"], row["model_sense"]) for row in read_csv_rows(tmp_path / "usages.csv")} >= {
        ("1", "2")
    }
    assert read_csv_rows(tmp_path / "senses.csv")[0]["model_definition"] == "a small rodent"
    assert Analysis.load(tmp_path).findings == merged.findings


def test_split_move_and_discard_update_senses():
    result = (
        build_three_word_analysis()
        .split("mouse", RODENT_IDS)
        .move("mouse", "mouse-3-1900-0", 2)
        .discard("mouse", RODENT_IDS[0])
    )
    assert get_sense_sizes(result) == {
        "a small rodent": 23,
        "a pointing device": 13,
        "a small rodent, roughly": 3,
    }
    assert set(result["mouse"].senses[-1].quotations) == set(RODENT_IDS[1:])
    assert result["mouse"].history.snapshots[1].usages == 19


@settings(max_examples=10)
@given(st.data())
@pytest.mark.slow
def test_undoing_every_correction_restores_analysis(data):
    original = result = build_analysis(build_mouse_entry())
    ids = st.lists(st.sampled_from([usage.id for usage in original["mouse"].usages]), min_size=1, max_size=12)
    for _ in range(3):
        senses = st.sampled_from([sense.id for sense in result["mouse"].senses])
        action, *arguments = data.draw(
            st.tuples(st.just("merge"), senses, senses)
            | st.tuples(st.just("define"), senses, st.just(HOSTILE_TEXT))
            | st.tuples(st.just("move"), ids, senses)
            | st.tuples(st.sampled_from(["split", "discard"]), ids)
        )
        result = getattr(result, action)("mouse", *arguments)
        replay = replay_log(result["mouse"], result.corrections.words)
        assert build_corrected_entry(replay).senses == result["mouse"].senses
    assert result.undo("mouse").undo("mouse").undo("mouse")["mouse"] == original["mouse"]


def test_rerun_with_larger_sample_applies_corrections_and_keeps_file(tmp_path):
    first = build_analysis(build_mouse_entry()).define("mouse", 2, "my device").merge("mouse", 3, into=1)
    first.split("mouse", RODENT_IDS, "my split").discard("mouse", "mouse-2-1950-0").save(tmp_path)
    before = (tmp_path / "corrections.json").read_bytes()
    build_analysis(renumber_entry(build_mouse_entry(2), {1: 3, 2: 1, 3: 2})).save(tmp_path)
    assert get_sense_sizes(Analysis.load(tmp_path)) == {"a small rodent": 52, "my device": 23, "my split": 4}
    assert (tmp_path / "corrections.json").read_bytes() == before


def test_definition_follows_its_usages_when_rerun_merges_their_sense(tmp_path):
    build_analysis(build_mouse_entry()).define("mouse", 3, "mine").save(tmp_path)
    build_analysis(renumber_entry(build_mouse_entry(2), {1: 1, 2: 2, 3: 1})).save(tmp_path)
    assert get_sense_sizes(Analysis.load(tmp_path)) == {
        "a small rodent": 55,
        "a pointing device": 24,
        "mine": 1,
    }


def test_sense_found_only_in_larger_sample_is_kept(tmp_path):
    build_analysis(build_entry("mouse", {"rodent": (9, 9)})).define("mouse", 1, "mine").save(tmp_path)
    build_analysis(build_entry("mouse", {"rodent": (12, 9), "device": (0, 5)})).save(tmp_path)
    assert get_sense_sizes(Analysis.load(tmp_path)) == {"mine": 21, "device": 5}


def test_new_usages_follow_split_of_their_cluster_until_it_is_undone(tmp_path):
    merged_entry = renumber_entry(build_mouse_entry(), {1: 1, 2: 1, 3: 2})
    device_ids = [usage.id for usage in merged_entry.usages if usage.id.startswith("mouse-2")]
    build_analysis(merged_entry).split("mouse", device_ids, "my device").save(tmp_path)
    rerun = build_analysis(build_mouse_entry(2)).apply_saved_corrections(tmp_path)
    assert get_sense_sizes(rerun) == {"a small rodent": 54, "a timid person": 2, "my device": 24}
    assert rerun.undo("mouse")["mouse"] == build_analysis(build_mouse_entry(2))["mouse"]


@pytest.mark.parametrize("scale", [1, 2])
def test_steps_made_on_differently_numbered_runs_reach_their_senses(tmp_path, scale):
    rerun = build_analysis(renumber_entry(build_mouse_entry(scale), {1: 3, 2: 1, 3: 2}))
    build_analysis(build_mouse_entry()).define("mouse", 2, "my device").save(tmp_path)
    rerun.define("mouse", 3, "my rodent").save(tmp_path)
    expected = {"my rodent": 27 * scale, "my device": 12 * scale, "a timid person": scale}
    assert get_sense_sizes(Analysis.load(tmp_path)) == expected


def test_split_keeps_apart_from_later_runs_new_sense_with_same_id(tmp_path):
    first = build_analysis(build_entry("mouse", {"rodent": (9, 9)}))
    first.split("mouse", RODENT_IDS, "my split").save(tmp_path)
    rerun = build_analysis(build_entry("mouse", {"rodent": (9, 9), "device": (0, 5)}))
    rerun.define("mouse", 2, "my device").save(tmp_path)
    assert get_sense_sizes(Analysis.load(tmp_path)) == {"rodent": 14, "my split": 4, "my device": 5}


def test_repeated_script_keeps_sense_ids(tmp_path):
    for _ in range(3):
        build_analysis(build_mouse_entry()).split("mouse", RODENT_IDS).define("mouse", 4, "x").save(tmp_path)
    senses = Analysis.load(tmp_path)["mouse"].senses
    assert [sense.id for sense in senses] == [1, 2, 3, 4] and senses[-1].definition == "x"


def test_split_inherits_part_of_speech_and_set_pos_replaces_it(tmp_path):
    result = build_analysis(build_mouse_entry()).split("mouse", RODENT_IDS)
    assert [sense.pos for sense in result["mouse"].senses] == ["noun"] * 4
    result.set_pos("mouse", 4, "verb").save(tmp_path)
    assert [sense.pos for sense in Analysis.load(tmp_path)["mouse"].senses] == ["noun"] * 3 + ["verb"]


def test_typicality_density_and_quotations_follow_corrections():
    entry = build_entry("mouse", {"rodent": (4, 4), "device": (4, 4)})
    # The senses' vectors are orthogonal: relatedness is 4 within a sense and 1 across senses.
    data = base64.b64encode(bytes([127, 0] * 8 + [0, 127] * 8)).decode()
    vectors = UsageVectors(data=data, dimension=2, similarities=[0, 1], judgments=[1, 4])
    traits = EntryAttributes(density={"1900-1949": 2.286, "1950-1999": 2.286}, vectors=vectors)
    original = build_analysis(entry.model_copy(update={"traits": traits}))
    usage_ids = [usage.id for usage in entry.usages]

    moved = original.move("mouse", usage_ids[0], 2)["mouse"]
    assert [moved.usages[index].typicality for index in (0, 1, 8)] == [1, 4, 3.625]
    assert usage_ids[0] not in moved.senses[1].quotations
    for discarded_ids, expected in [(usage_ids[:8], [4, 4]), (usage_ids, [None, None])]:
        snapshots = original.discard("mouse", discarded_ids)["mouse"].history.snapshots
        assert [snapshot.density for snapshot in snapshots] == expected


def test_undo_persists_when_earlier_file_is_applied(tmp_path):
    build_three_word_analysis().define("mouse", 1, "first").define("mouse", 2, "second").save(tmp_path)
    earlier_file = (tmp_path / "corrections.json").copy(tmp_path / "earlier.json")
    Analysis.load(tmp_path).undo("mouse").undo("mouse").save(tmp_path)
    assert Analysis.load(tmp_path, earlier_file)["mouse"] == build_three_word_analysis()["mouse"]


@pytest.mark.parametrize(
    ("corrupt_text", "message"),
    [
        (lambda text: text.replace('"format_version":2', '"format_version":3'), "newer.*Upgrade"),
        (lambda text: text.replace('"mouse-', '"other-'), "another analysis: this one has 0 of the 40"),
    ],
)
def test_incompatible_corrections_file_leaves_directory_unchanged(tmp_path, corrupt_text, message):
    build_three_word_analysis().merge("mouse", 2, 1).save(tmp_path)
    file = tmp_path / "corrections.json"
    file.write_text(corrupt_text(file.read_text("utf-8")), "utf-8")
    before = read_directory_contents(tmp_path)
    for operation in (Analysis.load, build_three_word_analysis().save):
        with pytest.raises(InputError, match=message):
            operation(tmp_path)
    assert read_directory_contents(tmp_path) == before


def test_corrections_for_absent_word_are_kept_for_later_run(tmp_path):
    build_three_word_analysis().define("mouse", 1, "mine").save(tmp_path)
    harbour = build_analysis(build_entry("harbour", {"a haven for ships": (20, 20)}))
    assert "corrections to mouse are kept" in harbour.save(tmp_path).read_text("utf-8")
    harbour.define("harbour", 1, "a port").save(tmp_path / "page")
    Analysis.load(tmp_path, tmp_path / "page" / "corrections.json").save(tmp_path)
    build_three_word_analysis().save(tmp_path)
    restored = Analysis.load(tmp_path)
    assert [restored[word].senses[0].definition for word in ("mouse", "harbour")] == ["mine", "a port"]
    assert not restored.findings.set_aside and not list(tmp_path.glob("corrections-*"))


def test_corrections_file_without_shared_words_is_rejected(tmp_path):
    build_three_word_analysis().define("mouse", 1, "mine").save(tmp_path)
    with pytest.raises(InputError, match=r"another analysis.*'mouse'"):
        build_analysis(build_entry("rat", {"a": (5, 5)})).with_corrections(tmp_path / "corrections.json")


def test_same_usage_ids_with_different_text_are_rejected(tmp_path):
    build_analysis(build_entry("mouse", {"a": (5, 5)})).define("mouse", 1, "b").save(tmp_path)
    with pytest.raises(InputError, match="has different text"):
        build_analysis(build_entry("mouse", {"a": (5, 5)}, context="Quite another ")).save(tmp_path)


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("define", ("rat", 1, "x"), "no word 'rat'"),
        ("define", ("mouse", 9, "x"), "no sense 9"),
        ("define", ("mouse", 1, " "), "definition"),
        ("set_pos", ("mouse", 1, " "), "pos"),
        ("merge", ("mouse", 1, 0), "into"),
        ("move", ("mouse", "nowhere", 1), "no usage 'nowhere'"),
        ("split", ("mouse", []), "usages"),
        ("split", ("mouse", RODENT_IDS, "half an emoji \ud83d"), "definition"),
        ("undo", ("mouse",), "no correction"),
    ],
)
def test_invalid_correction_raises_input_error(action, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(build_three_word_analysis(), action)(*arguments)
