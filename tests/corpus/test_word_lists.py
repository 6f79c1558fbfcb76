import pytest
import xlsxwriter

from lscd_gen.corpus.targets import parse_targets
from lscd_gen.errors import InputError


def read_names(path, content):
    path.write_text(content, "utf-8")
    return [target.name for target in parse_targets(f"@{path}")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "word,pos,frequency\nplant,noun,120\ntake place,verb,45\n"),
        ("a.csv", 'My list;;\n\nRank;Lemma;Note\n1;plant;"green; tall"\n2;take place;\n'),
        ("a.csv", "Details,,Values\nword,pos,count\nplant,noun,1\ntake place,verb,4\n"),
        ("a.csv", "Word\nplant\ntake place\n"),
        ("a.csv", "Wort,Anzahl\nplant,120\ntake place,45\n"),
        ("a.txt", "plant\tnoun\t120\ntake place\tverb\t4.5\n"),
        ("a.txt", "1\tplant\n2\ttake place\n"),
        ("a.txt", "1.\tplant\n2) take place\n"),
        ("a.txt", "1 plant\n2 take place\n"),
        ("a.txt", "# Nouns\n- plant\n• take place\n"),
        ("a.txt", "plant, take place\n"),
    ],
)
def test_tables_and_numbered_lists_yield_only_their_words(tmp_path, name, content):
    assert read_names(tmp_path / name, content) == ["plant", "take place"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("target\nword\nplant\n", ["target", "word", "plant"]),
        ("word, plant\nmill, bank\n", ["word", "plant", "mill", "bank"]),
        ("4 wheel drive\n3.5 inch\n", ["4 wheel drive", "3.5 inch"]),
    ],
)
def test_entries_that_resemble_headers_or_numbering_are_kept(tmp_path, content, expected):
    assert read_names(tmp_path / "a.txt", content) == expected


def test_workbook_yields_its_word_column(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["count", 3, 4])
        sheet.write_column(0, 1, ["Headword", "plant", "mill"])
    assert [target.name for target in parse_targets(f"@{tmp_path}/a.xlsx")] == ["plant", "mill"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("plant,Pflanze,3\nmill,Mühle,4\n", "several columns of text"), ("a\n" * 2_500_001, "longer than")],
    ids=["ambiguous", "oversized"],
)
def test_unusable_list_is_rejected(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_names(tmp_path / "a.csv", content)
