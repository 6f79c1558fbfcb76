import pandas as pd
import pytest

from lscd_gen.dictionary.lookup import look_up_words
from lscd_gen.dictionary.reading import read_dictionary
from lscd_gen.errors import InputError
from lscd_gen.report.text import replace_control_characters
from lscd_gen.schemas.dictionary import ListedSense
from tests.support.analyses import (
    build_hostile_analysis,
    build_three_word_analysis,
)

NESTED_TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><entry xml:id="a">
<form type="inflected"><orth>mice</orth></form><form type="lemma"><orth>mouse</orth></form>
<gramGrp><gram type="pos">n.</gram></gramGrp>
<sense xml:id="a1"><sense xml:id="a1a"><def>a small <hi>rodent</hi></def>
<cit type="example"><quote>a <seg>mouse</seg> ran</quote><bibl>Anon</bibl></cit>
</sense></sense></entry></TEI>"""
DMLEX_XML = """<lexicographicResource><entry><headword>mouse</headword><partOfSpeech tag="n."/>
<sense id="a1a"><definition><text>a small rodent</text></definition>
<example><text>a mouse ran</text></example>
</sense></entry></lexicographicResource>"""


def write_and_read_dictionary(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return read_dictionary(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.csv", "word,id,pos,definition,example\nmouse,a1a,n.,a small rodent,a mouse ran\n"),
        (
            "d.csv",
            "\ufeffHeadword;Sense ID;POS;Gloss;Example\r\n\r\nmouse ;a1a;n.;a small rodent;a mouse ran\r\n",
        ),
        (
            "d.tsv",
            "lemma\tid\tpos\tmeaning\texample\nmouse\ta1a\tn.\ta small rodent\n"
            "\ta1a\tn.\ta small rodent\ta mouse ran\n",
        ),
        ("d.xml", NESTED_TEI),
        ("d.xml", DMLEX_XML),
    ],
)
def test_every_format_gives_same_sense(tmp_path, name, text):
    sense = ListedSense(
        id="a1a", headword="mouse", definition="a small rodent", pos="n.", examples=["a mouse ran"]
    )
    assert write_and_read_dictionary(tmp_path, name, text) == [sense]


@pytest.mark.slow
def test_frame_workbook_and_titled_table_give_same_senses(tmp_path):
    frame = pd.DataFrame({"Word": ["mouse", None], "Sense": [1, 2], "Gloss": ["a rodent, grey", "a device"]})
    with pd.ExcelWriter(tmp_path / "d.xlsx") as workbook:
        pd.DataFrame({"About": ["Mine"]}).to_excel(workbook, sheet_name="notes")
        frame.to_excel(workbook, sheet_name="senses", startrow=2)
    for separator in ",;\t":
        senses = write_and_read_dictionary(
            tmp_path, "d.csv", "My dictionary\n\n" + frame.to_csv(sep=separator, index=False)
        )
        assert [(sense.headword, sense.id) for sense in senses] == [("mouse", "1"), ("mouse", "2")]
    for source in (frame, frame.to_dict("records"), tmp_path / "d.xlsx"):
        assert read_dictionary(source) == senses


def test_non_utf8_dictionary_raises_input_error(tmp_path):
    (tmp_path / "d.csv").write_bytes("word,gloss\ncafé,a bar\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"Save it as UTF-8.*encoding=\{'d.csv': 'cp1252'\}"):
        read_dictionary(tmp_path / "d.csv")


@pytest.mark.parametrize("build_result", [build_three_word_analysis, build_hostile_analysis])
@pytest.mark.parametrize("format", ["tei", "dmlex"])
def test_export_round_trips_as_dictionary(tmp_path, build_result, format):
    result = build_result()
    actual = read_dictionary(result.export(tmp_path, format))
    expected = [(word, sense.definition) for word in result for sense in result[word].senses]
    for sense, (word, definition) in zip(actual, expected, strict=True):
        assert sense.headword == word
        assert sense.definition.split() in (
            definition.split(),
            replace_control_characters(definition).split(),
        )


def test_homographs_keep_senses_and_tag_selects_among_them(tmp_path):
    senses = write_and_read_dictionary(
        tmp_path, "d.csv", "word,id,pos,gloss\nrow,1,noun,a line\nrow,1,v.,to paddle\nRow,1,,a street\n"
    )
    assert len({sense.id for sense in senses}) == 3
    actual = look_up_words(senses, ["row", "row_vb", "ROW"])
    assert [sense.definition for sense in actual["row"]] == ["a line", "to paddle"]
    assert [sense.definition for sense in actual["row_vb"]] == ["to paddle"]
    assert len(actual["ROW"]) == 3


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.csv", "word,notes\nmouse,x\n", "column named definition"),
        ("d.csv", "word,definition\nmouse,small, grey\n", "row 2 has more cells"),
        ("d.csv", "word,definition\n", "no sense"),
        ("d.xml", "<TEI><entry>", "not well-formed"),
        ("d.json", '{"entries": [{"senses": [{}]}]}', "not DMLex"),
        ("d.json", "[1", "not DMLex"),
        ("d.docx", "", "must be a table"),
    ],
)
def test_invalid_dictionary_raises_input_error(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        write_and_read_dictionary(tmp_path, name, text)
