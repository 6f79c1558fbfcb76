import csv
import re
from itertools import combinations

import pandas as pd
import pytest

import lscd_gen
from lscd_gen import InputError
from lscd_gen.export.graph_tables import build_graph_rows
from tests.support.benchmark_sets import JUDGMENTS, build_use_row, write_dwug, write_table, write_word


@pytest.fixture
def gained_sense_directory(tmp_path):
    """Ten old usages of one sense, and ten new ones of which half have another."""
    judgments = [
        (first, second, 4 if (first < 15) == (second < 15) else 1, annotator)
        for first, second in combinations(range(20), 2)
        for annotator in "AB"
    ]
    return write_word(
        tmp_path / "dwug", [build_use_row(index, 1 + index // 10) for index in range(20)], judgments
    )


@pytest.mark.slow
def test_senses_change_and_agreement_are_saved(gained_sense_directory, tmp_path):
    analysis = lscd_gen.cluster(gained_sense_directory)
    entry, (means,) = analysis["bank"], analysis["bank"].graph.relatedness
    assert [usage.sense for usage in entry.usages] == [1] * 15 + [2] * 5
    assert (entry.changes[0].binary, entry.changes[0].jsd) == (1, pytest.approx(0.5579, abs=1e-4))
    assert (means.earlier, means.compare, means.delta_later) == (4, 2.5, pytest.approx(-3 * 25 / 45))
    page = analysis.save(tmp_path / "out").read_text("utf-8")
    assert "Usage graph" in page and "Krippendorff" in page
    overall = next(csv.DictReader((tmp_path / "out/agreement.csv").open(encoding="utf-8-sig")))
    assert (overall["pairs"], float(overall["alpha"])) == ("190", 1)
    assert lscd_gen.Analysis.load(tmp_path / "out").findings == analysis.findings


def test_data_frames_and_spreadsheet_csv_give_same_senses(gained_sense_directory, tmp_path):
    uses, judgments = (
        pd.read_csv(gained_sense_directory / f"data/bank/{name}.csv", sep="\t")
        for name in ("uses", "judgments")
    )
    judgments.astype({"judgment": float}).to_csv(
        tmp_path / "j.csv", sep=";", decimal=",", encoding="utf-8-sig"
    )
    for analysis in (
        lscd_gen.cluster(uses, judgments),
        lscd_gen.cluster(gained_sense_directory, tmp_path / "j.csv"),
    ):
        assert [usage.sense for usage in analysis["bank"].usages] == [1] * 15 + [2] * 5


def test_unjudged_word_gets_too_few_verdict(gained_sense_directory, tmp_path):
    write_word(gained_sense_directory, [build_use_row("t", context="The tree fell.", word="tree")])
    analysis = lscd_gen.cluster(gained_sense_directory)
    assert analysis["tree"].changes[0].verdict == "too_few"
    assert analysis.save(tmp_path / "out").is_file()


@pytest.mark.parametrize(
    ("uses", "judgment", "message"),
    [
        (
            [build_use_row("a"), build_use_row("b")],
            ("a", "x", 4),
            "judgments.csv, row 2: there is no usage 'x'",
        ),
        (
            [build_use_row("a"), build_use_row("b")],
            ("a", "b", 5),
            "judgments.csv, row 2: the judgment '5' is not 1 to 4",
        ),
        (
            [build_use_row("a"), build_use_row("b")],
            ("a", "b", "nan"),
            "judgments.csv, row 2: the judgment 'nan'",
        ),
        ([build_use_row("a"), build_use_row("b")], ("a", "b", ""), "judgments.csv, row 2: the judgment ''"),
        (
            [build_use_row("a"), build_use_row("a", context="The bank is open.")],
            ("a", "a", 4),
            "uses.csv, row 3: an earlier usage of bank has the identifier 'a'",
        ),
    ],
)
def test_invalid_rows_raise_input_error(tmp_path, uses, judgment, message):
    with pytest.raises(InputError, match=re.escape(message)):
        lscd_gen.cluster(write_word(tmp_path, uses, [judgment]), language="en")


def test_too_many_usages_are_refused_before_judgments_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr("lscd_gen.senses.usage_graph.MAX_GRAPH_USAGES", 3)
    directory = write_word(tmp_path, [build_use_row(index) for index in range(4)], [(0, 1, "invalid")])
    with pytest.raises(InputError, match="bank has 4 usages; the limit for a usage graph is 3"):
        lscd_gen.cluster(directory, language="en")


@pytest.mark.slow
def test_graph_with_too_many_senses_is_refused(tmp_path):
    uses = [build_use_row(index) for index in range(8000)]
    directory = write_word(tmp_path, uses, [(index, index + 1, 1) for index in range(0, 8000, 2)])
    with pytest.raises(InputError, match=r"8,000 usages of bank into 8,000 senses.* 6,250 senses"):
        lscd_gen.cluster(directory, language="en")


def test_dwug_export_clusters_to_same_senses(tmp_path):
    analysis = lscd_gen.cluster(write_dwug(tmp_path / "in", 3))
    reclustered = lscd_gen.cluster(analysis.export(tmp_path / "out", "dwug"))
    for word, entry in analysis.items():
        assert [usage.sense for usage in reclustered[word].usages] == [usage.sense for usage in entry.usages]


def test_annotate_output_gives_model_name_definitions_and_substitutes():
    metadata = {"definition": "a lender", "substitutes": "lender; credit union"}
    usages = [
        lscd_gen.Usage(
            id=name, word="bank", context="A bank.", start=2, end=6, period=name, metadata=metadata
        )
        for name in "ab"
    ]
    row = {"identifier1": "a", "identifier2": "b", "judgment": 4, "annotator": "lscd-gen:vectors:qwen3:8b"}
    analysis = lscd_gen.cluster(usages, pd.DataFrame([row]), language="en")
    assert analysis.findings.notes == ["The judgments and substitutes include those of the model qwen3:8b."]
    assert [usage.definition for usage in analysis["bank"].usages] == ["a lender"] * 2
    assert analysis["bank"].senses[0].substitutes == ["lender", "credit union"]


def test_usages_need_no_offsets_or_dates_and_one_period_has_a_loss(tmp_path):
    contexts = {"a": "The banks closed.", "b": "A river's edge.", "c": "One bank."}
    write_table(
        tmp_path / "uses.csv", "lemma identifier context", [("bank", *row) for row in contexts.items()]
    )
    pairs = [("a", "b", 4), ("b", "c", 4), ("a", "c", 2)]
    write_table(tmp_path / "judgments.csv", "identifier1 identifier2 judgment", pairs)
    analysis = lscd_gen.cluster(tmp_path, language="en")
    assert [usage.form for usage in analysis["bank"].usages] == ["banks", "A river's edge.", "bank"]
    columns, (row,) = build_graph_rows(analysis.findings)["relatedness"]
    assert set(row) == set(columns)
    assert (row["word"], row["loss"]) == ("bank", 0.5)


def test_bad_rows_are_counted_and_do_not_stop_other_words(tmp_path):
    uses = [
        build_use_row("a"),
        build_use_row("b", span="40:44"),
        build_use_row("c", span="x"),
        ("bank", "nn"),
    ]
    write_word(tmp_path, uses, [("a", "b", 4), ("b", "c", 4), ("a", "z", 4), ("a", "c", "-"), ("a", "c", 7)])
    tree_uses = [build_use_row(name, context="The tree fell.", word="tree") for name in "tu"]
    analysis = lscd_gen.cluster(write_word(tmp_path, tree_uses, [("t", "u", 4)]), language="en")
    assert [usage.form for usage in analysis["bank"].usages] == ["bank"] * 3
    assert [analysis[word].graph.judged for word in ("bank", "tree")] == [2, 1]
    account = analysis.findings.account
    assert (account.read, account.used, account.left_out) == (6, 5, {"malformed rows": 1})
    assert re.search(r"skipped: 3\. .*row 4: there is no usage 'z'", analysis.findings.notes[0])


def test_judgments_on_another_scale_are_rejected(tmp_path):
    uses = [build_use_row(name) for name in "abc"]
    with pytest.raises(InputError, match="2 judgments are off that scale"):
        lscd_gen.cluster(
            write_word(tmp_path, uses, [("a", "b", 5), ("b", "c", 5), ("a", "c", 3)]), language="en"
        )


def test_system_identifiers_placeholder_dates_and_quoted_comments_are_read(tmp_path):
    uses = [("bank", "example", index % 2, f"u{index}", "A bank.", "2:6", 500 + index) for index in range(4)]
    header = "lemma date grouping identifier context indexes_target_token identifier_system"
    write_table(tmp_path / "uses.csv", header, uses)
    comments = ['"two\nlines"', '"unclosed', 'closed"']
    rows = [(500 + index, 501.0 + index, "A", 4, comment, "bank") for index, comment in enumerate(comments)]
    write_table(tmp_path / "judgments.csv", JUDGMENTS, rows)
    analysis = lscd_gen.cluster(tmp_path, language="en")
    assert (analysis["bank"].graph.judged, analysis.findings.notes) == (3, [])
    assert [usage.id for usage in analysis["bank"].usages] == ["u0", "u1", "u2", "u3"]


def test_layout_and_encoding_keywords_reach_the_input(tmp_path):
    text = "lemma\tidentifier\tSatz\tgenre\nbank\ta\tA café bank.\tnews\nbank\tb\tA bank.\tfiction\n"
    (tmp_path / "uses.csv").write_text(text, "cp1252")
    write_table(tmp_path / "judgments.csv", "identifier1 identifier2 judgment", [("a", "b", 4)])
    layout = lscd_gen.Layout(columns={"text": "Satz"}, group="genre")
    analysis = lscd_gen.cluster(tmp_path, language="en", layout=layout, encoding="cp1252")
    assert [(usage.context, usage.period) for usage in analysis["bank"].usages] == [
        ("A café bank.", "news"),
        ("A bank.", "fiction"),
    ]
