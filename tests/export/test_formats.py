import csv
import json
import subprocess
import sys

import pytest
from lxml import etree
from python_calamine import CalamineWorkbook
from typer.testing import CliRunner

import lscd_gen
from lscd_gen.cli import app
from lscd_gen.corpus import collect_usages
from lscd_gen.errors import InputError
from lscd_gen.report.text import replace_control_characters
from tests.support.analyses import (
    HOSTILE_TEXT,
    build_analysis,
    build_entry,
    build_hostile_analysis,
    build_mouse_entry,
    build_three_word_analysis,
)

TEI_NAMESPACES = {"t": "http://www.tei-c.org/ns/1.0"}
# From the JSON schema of DMLex 1.0: the properties that each object may have, the required one first.
DMLEX_PROPERTIES = {
    "resource": ["langCode", "title", "entries"],
    "entries": ["headword", "homographNumber", "partsOfSpeech", "senses"],
    "senses": ["id", "indicator", "labels", "definitions", "examples"],
    "definitions": ["text"],
    "examples": ["text", "sourceIdentity", "sourceElaboration", "headwordMarkers"],
    "headwordMarkers": ["startIndex", "endIndex"],
}


def read_sheet(path, name):
    header, *rows = (
        CalamineWorkbook.from_path(str(path)).get_sheet_by_name(name, load_merged_cells=False).to_python()
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def assert_valid_dmlex(kind, node):
    assert (
        DMLEX_PROPERTIES[kind][0] in node
        and set(node) <= set(DMLEX_PROPERTIES[kind])
        and "" not in node.values()
    )
    for name in set(node) & set(DMLEX_PROPERTIES):
        for child in node[name]:
            assert_valid_dmlex(name, child)


@pytest.mark.parametrize("text", [HOSTILE_TEXT, "<r><t>x</r>", "_x0041_", "{=1+1}", "007"])
def test_xlsx_preserves_cell_types(tmp_path, text):
    path = build_analysis(build_entry("w", {text: (5, 5)}, context=text)).export(tmp_path, "xlsx")
    sense, usage = read_sheet(path, "senses")[0], read_sheet(path, "usages")[0]
    assert (sense["definition"].strip(), sense["count"]) == (replace_control_characters(text), 5)
    assert usage["context"][int(usage["start"]) : int(usage["end"])] == "w"


def test_xlsx_opens_on_table_of_changes(tmp_path):
    path = build_three_word_analysis().export(tmp_path, "xlsx")
    assert CalamineWorkbook.from_path(str(path)).sheet_names[:3] == ["changes", "usages", "senses"]
    assert [row["word"] for row in read_sheet(path, "changes")] == ["mouse", "harbour", "zyzzyva"]


def test_xlsx_rejects_oversized_cell(tmp_path):
    with pytest.raises(InputError, match=r"usages\.csv"):
        build_analysis(build_entry("w", {"a": (1, 0)}, context="x " * 20_000)).export(tmp_path, "xlsx")


@pytest.mark.parametrize("build_input", [build_three_word_analysis, build_hostile_analysis])
def test_tei_has_lex_0_structure(tmp_path, build_input):
    analysis = build_input()
    tree = etree.parse(analysis.export(tmp_path, "tei"))

    def find_nodes(path):
        return tree.xpath(path, namespaces=TEI_NAMESPACES)

    assert find_nodes("//t:entry[@xml:id and @xml:lang='en']/t:form[@type='lemma']/t:orth/text()") == list(
        analysis
    )
    definitions = [
        replace_control_characters(sense.definition) for entry in analysis.values() for sense in entry.senses
    ]
    assert find_nodes("//t:entry/t:sense[@xml:id]/t:def/text()") == definitions
    assert len(set(find_nodes("//@xml:id"))) == len(find_nodes("//t:entry | //t:sense"))
    assert find_nodes("//t:cit") == find_nodes(
        "//t:sense/t:cit[@type='example'][t:quote/t:seg][t:bibl/t:date/@when]"
    )
    assert set(find_nodes("//t:seg/text()")) == {word for word in analysis if analysis[word].usages}
    assert "language model a/model" in find_nodes("string(//t:titleStmt)")


@pytest.mark.parametrize("build_input", [build_three_word_analysis, build_hostile_analysis])
def test_dmlex_has_only_standard_properties_and_marks_headword(tmp_path, build_input):
    analysis = build_input()
    resource = json.loads(analysis.export(tmp_path, "dmlex").read_bytes())
    assert_valid_dmlex("resource", resource)
    first_entry = resource["entries"][0]
    assert first_entry["senses"][0]["definitions"] == [
        {"text": analysis[first_entry["headword"]].senses[0].definition}
    ]
    for example in first_entry["senses"][0]["examples"]:
        [marker] = example["headwordMarkers"]
        assert example["text"][marker["startIndex"] : marker["endIndex"]] == first_entry["headword"]


def test_dwug_export_stays_in_directory_and_round_trips_usages(tmp_path):
    analysis = build_analysis(
        build_mouse_entry(),
        build_entry("../Rat", {"a": (3, 3)}, source=HOSTILE_TEXT),
        build_entry("vole", {"a": (1, 1)}, context=HOSTILE_TEXT + " "),
    )
    directory = analysis.export(tmp_path, "dwug")
    assert [path.name for path in tmp_path.iterdir()] == ["dwug"]
    usages = collect_usages(directory, language="en").usages
    assert {(usage.id, usage.word, usage.form, usage.year) for usage in usages} == {
        (usage.id, usage.word, usage.form, usage.year)
        for entry in analysis.values()
        for usage in entry.usages
    }
    with pytest.raises(InputError, match="another data set"):
        build_analysis(build_mouse_entry()).export(tmp_path, "dwug")


@pytest.mark.parametrize("build_input", [build_three_word_analysis, build_hostile_analysis])
def test_clustering_dwug_export_recovers_senses(tmp_path, build_input):
    def get_partition(analysis):
        return {
            frozenset(usage.id.lstrip("'") for usage in members)
            for entry in analysis.values()
            for members in entry.members().values()
        }

    analysis = build_input()
    word = next(iter(analysis))
    analysis = analysis.discard(word, analysis[word].usages[0].id)
    assert get_partition(lscd_gen.cluster(analysis.export(tmp_path, "dwug"), language="en")) == get_partition(
        analysis
    )


def test_export_command_uses_corrected_analysis(tmp_path):
    build_three_word_analysis().merge("mouse", 2, 1).save(tmp_path)
    result = CliRunner().invoke(app, ["export", str(tmp_path), "--format", "semeval"])
    assert result.output == f"Export: {tmp_path / 'answer'}\n"
    assert (tmp_path / "answer/task1/english.txt").read_text().startswith("mouse\t0")


def test_semeval_export_has_value_for_every_word(tmp_path):
    directory = build_three_word_analysis().export(tmp_path, "semeval")
    assert (directory / "task1/english.txt").read_text() == "mouse\t1\nharbour\t0\nzyzzyva\t0\n"
    graded = [
        float(line.split("\t")[1]) for line in (directory / "task2/english.txt").read_text().splitlines()
    ]
    assert graded == pytest.approx([0.64, 0, 0], abs=0.005)


@pytest.mark.parametrize("build_input", [build_three_word_analysis, build_hostile_analysis])
def test_axolotl_export_has_row_for_each_usage(tmp_path, build_input):
    analysis = build_input()
    with analysis.export(tmp_path, "axolotl").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    usages = [usage for entry in analysis.values() for usage in entry.usages]
    assert len({row["sense_id"] for row in rows}) == sum(len(entry.senses) for entry in analysis.values())
    for row, usage in zip(rows, usages, strict=True):
        start, end = map(int, row["indices_target_token"].split(":"))
        assert (row["example"][start:end], row["period"]) == (
            usage.form,
            "old" if usage.year < 1950 else "new",
        )
        assert not any(cell.startswith(("=", "@", "-")) for cell in row.values())


def test_unknown_format_error_lists_formats(tmp_path):
    with pytest.raises(InputError, match="xlsx, tei"):
        build_three_word_analysis().export(tmp_path, "docx")


@pytest.mark.slow
def test_lxml_builder_is_not_imported_before_export():
    script = "import sys; from lscd_gen import Analysis, evaluate; assert 'lxml.builder' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
