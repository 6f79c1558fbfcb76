import json

import pytest

from lscd_gen.api.analysis import Analysis
from lscd_gen.errors import InputError
from lscd_gen.storage.atomic_write import check_writable
from tests.support.analyses import build_analysis, build_entry, build_mouse_entry, read_directory_contents
from tests.support.corrections import write_corrections


@pytest.fixture(scope="module")
def original():
    return build_analysis(build_mouse_entry())


def get_definitions(analysis):
    return [sense.definition for sense in analysis["mouse"].senses[:2]]


@pytest.mark.parametrize(
    ("corrupt_content", "message"),
    [
        (lambda content: content[:-30], "is damaged"),
        (lambda content: b"", "is damaged"),
        (lambda content: b"\xff" + content, "is damaged"),
        (lambda content: json.dumps({"entries": []}).encode(), "not a corrections file"),
        (lambda content: content.replace(b'"define"', b'"melt"'), "words.0.steps.0"),
    ],
)
def test_damaged_file_is_rejected_as_argument_but_does_not_block_directory(
    original, tmp_path, caplog, corrupt_content, message
):
    path = original.define("mouse", 1, "first").save(tmp_path).with_name("corrections.json")
    path.write_bytes(damaged_content := corrupt_content(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        Analysis.load(tmp_path, path)
    assert message in caplog.text
    check_writable(tmp_path)
    valid_file = write_corrections(original.define("mouse", 2, "second"), tmp_path / "valid.json")
    Analysis.load(tmp_path, valid_file).save(tmp_path)
    assert get_definitions(original.with_corrections(path)) == ["first", "second"]
    assert [backup.read_bytes() for backup in tmp_path.glob("corrections-damaged-*")] == [damaged_content]


@pytest.mark.parametrize("name", ["analysis.json", "corrections.json"])
@pytest.mark.parametrize("damage_file", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_rerun_restores_deleted_or_damaged_file(original, tmp_path, name, damage_file):
    original.define("mouse", 1, "first").save(tmp_path)
    expected = read_directory_contents(tmp_path)
    damage_file(tmp_path / name)
    original.save(tmp_path)
    assert read_directory_contents(tmp_path).items() >= expected.items()


def test_append_corrections_writes_only_log_and_is_idempotent(original, tmp_path):
    before = read_directory_contents(original.save(tmp_path).parent)
    original.append_corrections(tmp_path, original.define("mouse", 1, "first").corrections)
    corrections = original.define("mouse", 2, "second").corrections
    for _ in range(2):
        result = original.append_corrections(tmp_path, corrections)
    assert get_definitions(result) == ["first", "second"] and len(result.corrections.steps["mouse"]) == 2
    assert Analysis.load(tmp_path).findings == result.findings
    after = read_directory_contents(tmp_path)
    assert after.pop("corrections.json") and after == before


@pytest.mark.parametrize("word", ["mouse", "rat"])
def test_append_corrections_rejects_another_analysis(original, tmp_path, word):
    before = read_directory_contents(original.save(tmp_path).parent)
    other = build_analysis(build_entry(word, {"a": (5, 5)}, context="Quite another ")).define(word, 1, "b")
    with pytest.raises(InputError, match="another analysis"):
        original.append_corrections(tmp_path, other.corrections)
    assert read_directory_contents(tmp_path) == before
