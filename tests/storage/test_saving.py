import errno
import json
import os
import shutil
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen.api.analysis import Analysis
from lscd_gen.errors import InputError, StorageError
from lscd_gen.export.tables import write_usages
from lscd_gen.schemas.text import Usage
from lscd_gen.storage.atomic_write import check_writable
from tests.support.analyses import (
    HOSTILE_TEXT,
    build_analysis,
    build_entry,
    build_hostile_analysis,
    build_mouse_entry,
    build_three_word_analysis,
    read_csv_rows,
    read_directory_contents,
)


@pytest.mark.parametrize("build_input", [build_three_word_analysis, build_hostile_analysis])
def test_analysis_round_trips(build_input, tmp_path):
    analysis = build_input()
    assert analysis.save(tmp_path / "new" / "out") == tmp_path / "new" / "out" / "report.html"
    assert Analysis.load(tmp_path / "new" / "out").findings == analysis.findings


def test_tables_contain_counts_and_verdicts(tmp_path):
    build_three_word_analysis().save(tmp_path)
    device_rows = [
        row for row in read_csv_rows(tmp_path / "senses.csv") if row["definition"] == "a pointing device"
    ]
    assert [(row["period"], row["count"], row["share"]) for row in device_rows] == [
        ("1900-1949", "0", "0.0"),
        ("1950-1999", "12", "0.6"),
    ]
    assert [
        (row["word"], row["verdict"], row["types"], row["binary"])
        for row in read_csv_rows(tmp_path / "changes.csv")
    ] == [
        ("mouse", "changed", "gained; broadened", "1"),
        ("harbour", "stable", "", "0"),
        ("zyzzyva", "too_few", "", ""),
    ]
    assert len(read_csv_rows(tmp_path / "usages.csv")) == 80


def test_tagged_word_is_found_by_lemma_unless_ambiguous():
    noun, verb = (build_entry(word, {"a sense": (1, 1)}, lemma="row") for word in ("row_nn", "row_vb"))
    assert build_analysis(noun)["row"].word == "row_nn"
    assert "oar" not in build_analysis(noun)
    with pytest.raises(KeyError, match="row_nn or row_vb"):
        build_analysis(noun, verb)["row"]


@given(st.sampled_from(["", "=", " +", "-", "@", "\t=", HOSTILE_TEXT]), st.text(), st.text())
def test_csv_escapes_formulas_and_shifts_offsets(tmp_path_factory, prefix, before, after):
    before = prefix + before
    usage = Usage(
        id="1",
        word="w",
        source=prefix,
        context=f"{before}word{after}",
        start=len(before),
        end=len(before) + 4,
    )
    [row] = read_csv_rows(write_usages([usage], tmp_path_factory.mktemp("out")))
    assert row["context"][int(row["start"]) : int(row["end"])] == "word"
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) or "\0" in cell for cell in row.values())


def test_save_keeps_previous_results_when_disk_is_full(tmp_path, monkeypatch):
    build_three_word_analysis().save(tmp_path)
    expected, remaining_calls = read_directory_contents(tmp_path), iter(range(3))

    def fail_fourth_fsync(_):
        if next(remaining_calls, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail_fourth_fsync)
    with pytest.raises(StorageError, match="No space left"):
        build_analysis(build_mouse_entry()).save(tmp_path)
    assert read_directory_contents(tmp_path) == expected


def test_save_replaces_no_file_when_one_is_unwritable(tmp_path):
    build_three_word_analysis().save(tmp_path)
    (tmp_path / "analysis.json").unlink()
    (tmp_path / "analysis.json").mkdir()
    expected = read_directory_contents(tmp_path)
    with pytest.raises(StorageError, match=r"analysis\.json"):
        build_analysis(build_mouse_entry()).save(tmp_path)
    assert read_directory_contents(tmp_path) == expected


@pytest.mark.parametrize("name", ["senses.csv", "usages.csv"])
def test_save_refuses_to_replace_user_table(name, tmp_path):
    (tmp_path / name).write_text("word,sense,definition\n")
    with pytest.raises(StorageError, match=f"{name}, which lscd-gen did not write"):
        build_three_word_analysis().save(tmp_path)
    assert read_directory_contents(tmp_path) == {name: b"word,sense,definition\n"}


def test_export_replaces_own_judgments_but_not_human_judgments(tmp_path):
    for _ in range(2):
        judgments = build_three_word_analysis().export(tmp_path, "dwug") / "data" / "mouse" / "judgments.csv"
    judgments.write_text(judgments.read_text().replace("lscd-gen", "Anna", 1))
    with pytest.raises(StorageError, match="did not write"):
        build_three_word_analysis().export(tmp_path, "dwug")
    assert "Anna" in judgments.read_text()


def test_results_never_replace_their_input(tmp_path):
    path = write_usages(build_mouse_entry().usages, tmp_path)
    with pytest.raises(StorageError, match="their input"):
        check_writable(tmp_path, inputs=[path])


def test_save_removes_obsolete_and_staged_files(tmp_path, monkeypatch):
    build_three_word_analysis().save(tmp_path)
    expected = read_directory_contents(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)
        patch.setattr(os, "fsync", lambda _: signal.default_int_handler(signal.SIGINT, None))
        build_three_word_analysis().save(tmp_path)
    assert read_directory_contents(tmp_path).keys() > expected.keys()
    (tmp_path / "vocabulary.csv").touch()
    build_three_word_analysis().save(tmp_path)
    assert read_directory_contents(tmp_path) == expected


def test_table_method_returns_rows_and_rejects_unknown_name():
    assert [row["count"] for row in build_analysis(build_mouse_entry()).table("senses")] == [
        19,
        8,
        0,
        12,
        1,
        0,
    ]
    with pytest.raises(InputError, match="usages, senses, changes"):
        build_analysis(build_mouse_entry()).table("sense")


def test_check_writable_creates_nothing_and_rejects_file_ancestor(tmp_path):
    check_writable(tmp_path / "a" / "b")
    assert not read_directory_contents(tmp_path)
    (tmp_path / "a").touch()
    with pytest.raises(StorageError, match="is a file"):
        check_writable(tmp_path / "a" / "b")


@pytest.mark.parametrize(
    ("corrupt_text", "message"),
    [
        (lambda text: text[:200], "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"sense":2', '"sense":9'), "sense 9"),
        (lambda text: json.dumps({"format_version": 99}), "Upgrade"),
    ],
)
def test_load_rejects_corrupt_analysis(tmp_path, corrupt_text, message):
    build_three_word_analysis().save(tmp_path)
    path = tmp_path / "analysis.json"
    path.write_text(corrupt_text(path.read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=message):
        Analysis.load(tmp_path)


def test_load_rejects_directory_without_analysis(tmp_path):
    with pytest.raises(InputError, match="Pass the directory"):
        Analysis.load(tmp_path)
