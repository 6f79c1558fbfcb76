import csv
import gzip
import io
import json
from datetime import date

import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from lscd_gen.corpus import collect_usages
from lscd_gen.corpus.readers import open_source
from lscd_gen.errors import InputError
from lscd_gen.schemas.text import Layout

ROWS = [(1851, 'The plant, he said, is "green"; it grows.'), (1951, "The plants closed.\nAll left.")]
RECORDS = [{"date": year, "text": text} for year, text in ROWS]


def format_csv(rows=ROWS, header=("date", "text"), delimiter=",", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, **dialect).writerows([header, *rows])
    return buffer.getvalue()


def read_concordance(source, words="plant", **layout):
    return collect_usages(source, words, "century", language="en", layout=Layout(**layout))


def summarise_usages(concordance):
    return [(usage.id, usage.year, usage.context, usage.form) for usage in concordance.usages]


@pytest.fixture
def write_file(tmp_path):
    def write_content(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write_content


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", format_csv()),
        ("a.csv", format_csv(delimiter=";")),
        ("a.csv", "sep=;\n" + format_csv(delimiter=";")),
        ("a.CSV", format_csv(delimiter="|", quoting=csv.QUOTE_ALL)),
        ("a.tsv", format_csv(delimiter="\t")),
        ("a.txt", format_csv(delimiter="\t")),
        ("a.csv", "\ufeff" + format_csv()),
        ("a.csv", format_csv(header=(" Year ", "Full Text"))),
        ("a.csv", "Text\nMy corpus, 2024\n\n" + format_csv()),
        ("a.csv", format_csv([(), ROWS[0], ("", ""), ("date", "text"), ROWS[1]])),
        ("a.csv", format_csv([("1851.0", ROWS[0][1]), ("02.03.1951", ROWS[1][1])])),
        ("a.csv.gz", gzip.compress(format_csv().encode(), mtime=0)),
        ("a.jsonl", "\n\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", "\n".join(json.dumps({"text": text, "meta": {"year": year}}) for year, text in ROWS)),
        ("a.jsonl", json.dumps(RECORDS)),
        ("a.json", json.dumps(RECORDS, indent=1)),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_table_dialects_yield_the_same_usages(write_file, name, content):
    concordance = read_concordance(write_file(content, name))
    assert summarise_usages(concordance) == summarise_usages(read_concordance(RECORDS))
    assert [usage.form for usage in concordance.usages] == ["plant", "plants"]
    assert (concordance.account.read, concordance.account.used) == (2, 2)


def test_workbook_parquet_and_frames_yield_the_same_usages(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet("About").write_row(0, 0, ["Made by", "me"])
        sheet = workbook.add_worksheet("Texts")
        sheet.write(0, 0, "A title")
        for number, row in enumerate([("Date", "Text"), ROWS[0], ("", ROWS[1][1])], 2):
            sheet.write_row(number, 1, row)
        sheet.write_datetime(4, 1, date(1951, 3, 2), workbook.add_format({"num_format": "dd/mm/yy"}))
    arrow = pyarrow.Table.from_pylist(RECORDS)
    pyarrow.parquet.write_table(arrow, tmp_path / "a.parquet")
    frame = pd.DataFrame([*RECORDS, {"text": "An undated plant."}])
    for source in (tmp_path / "a.xlsx", tmp_path / "a.parquet", arrow, frame, frame.set_index("date")):
        assert summarise_usages(read_concordance(source)) == summarise_usages(read_concordance(RECORDS))
    assert read_concordance(frame).account.left_out == {"undated": 1}


def test_merged_date_cell_applies_to_all_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 1, ["text", "A plant.", "Two plants."])
        sheet.write(0, 0, "year")
        sheet.merge_range(1, 0, 2, 0, 1851)
    assert [usage.year for usage in read_concordance(tmp_path / "a.xlsx").usages] == [1851, 1851]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,words\n1851,plant\n", r"no column of text.*columns=\{'text': 'NAME'\}.*date, words"),
        ("printed,text\n1851,plant\n", r"columns=\{'date': 'NAME'\}"),
        ("date,text\n1851,plant\nsoon,plant\n", r"table.csv, row 3: .*'soon'"),
        ("date,text\n02/03/51,plant\n", r"row 2: .*date_format="),
        ("date,text\n44197,plant\n", r"row 2: .*'44197'"),
        ("date,text\n1851,a plant, green\n", r"row 2 has 3 cells"),
        ('date,text\n1851,"A plant\n1852,b\n', r"row 2: a quotation mark"),
        ('date,text\n1851,"A plant\n1852,b\n1853,he said"\n', r"row 2: a quotation mark"),
        ('text,date\n"A plant,1851\nhe said",1853\n', r"row 2: a quotation mark"),
        ("date,text\n1851,caf\xe9\n".encode("cp1252"), r"encoding=\{'table.csv': 'cp1252'\}"),
        ("", "holds no text"),
    ],
)
def test_errors_name_location_and_fix(write_file, content, message):
    with pytest.raises(InputError, match=message):
        read_concordance(write_file(content))


def test_layout_resolves_ambiguous_input(write_file):
    path = write_file("Printed,text,Words\n02/03/99,x,A plant café.\n".encode("cp1252"))
    options = {"encoding": "cp1252", "date_format": "%d/%m/%y"}
    (usage,) = read_concordance(path, columns={"text": "words", "date": "Printed"}, **options).usages
    assert (usage.year, usage.context) == (1999, "A plant café.")
    with pytest.raises(InputError, match="no column 'Issued'"):
        read_concordance(path, columns={"date": "Issued"}, **options)


def test_label_column_is_rejected_as_word_column(write_file):
    path = write_file("date,text,target\n1851,A plant.,0\n1951,Two plants.,1\n")
    with pytest.raises(InputError, match=r"columns=\{'word': ''\}"):
        read_concordance(path)
    assert len(read_concordance(path, columns={"word": ""}).usages) == 2


def test_lone_surrogates_are_replaced(write_file):
    row = {"date": 1851, "text": "A \ud83d plant.", "title": "\ud83d", "mood": "\ud83d"}
    serialised = json.loads(
        read_concordance(write_file(json.dumps(row), "a.jsonl")).usages[0].model_dump_json()
    )
    assert (serialised["context"], serialised["source"], serialised["metadata"]) == (
        "A ? plant.",
        "?",
        {"mood": "?"},
    )


def test_quotation_marks_are_text_in_an_unquoted_tsv(write_file):
    path = write_file('date\ttext\n1851\t"A plant\n1852\tNo plant\n1853\tthat plant," he said\n', "a.tsv")
    assert sorted(usage.context for usage in read_concordance(path).usages) == [
        '"A plant',
        "No plant",
        'that plant," he said',
    ]


@pytest.mark.slow
@given(st.lists(st.text('ab ,;"\t\n', min_size=1).filter(str.strip), min_size=1), st.sampled_from(",;\t"))
def test_csv_writer_output_round_trips(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(format_csv([(1851, text) for text in texts], delimiter=delimiter), newline="")
    assert [item.text for item in open_source(path, Layout()).iter_items()] == texts


def test_usage_table_counts_every_excluded_row(write_file):
    rows = [
        ("plant", 1851, "The plants grew.", 4, 10),
        ("plant", 1951, "The  plants grew", 5, 11),
        ("plant", 1851, "The plant fell.", 5, 10),
        ("plant", 1851, "The plant rose.", 0, 3),
        ("plant", 1851, "A plant.", 2, 70),
        ("Plant ", 1951, "They planted it.", "NA", "NA"),
        ("plant", 1951, "Nothing here.", "", ""),
        ("plant", "", "A plant?", 2, 7),
    ]
    concordance = read_concordance(
        write_file(format_csv(rows, ("word", "year", "sentence", "start", "end"))), None
    )
    assert [usage.form for usage in concordance.usages] == ["plants", "planted"]
    assert concordance.words == ["plant"]
    assert concordance.account.left_out == {
        "undated": 1,
        "duplicate": 1,
        "offsets that miss the word": 3,
        "without the word": 1,
    }
    assert (concordance.account.read, concordance.account.used) == (8, 2)


def test_sketch_engine_export_yields_usages(write_file):
    concordance = read_concordance(
        write_file(
            '"corpus","user/mine"\n"concordance size","3"\n"query","Query:[lemma=""plant""]"\n'
            '"Reference","Left","KWIC","Right"\n'
            '"doc#1999,1851","</s><s> We saw the","plants",". </s><s> They grew"\n'
            '"doc#1999,1851","</s><s> We saw the","plants",". </s><s> They grew"\n'
            '"doc#7,1951","The steel","plant","closed"\n'
        ),
        None,
    )
    assert [(usage.word, usage.year, usage.form, usage.context) for usage in concordance.usages] == [
        ("plant", 1851, "plants", "We saw the plants. They grew"),
        ("plant", 1951, "plant", "The steel plant closed"),
    ]
    assert concordance.account.left_out == {"duplicate": 1}


@pytest.mark.slow
def test_dwds_export_yields_usages(write_file):
    path = write_file(
        "No.,Date,Genre,ContextBefore,Hit,ContextAfter\n"
        "1,1851-03-02,Zeitung,Es war still.,Die Mäuse liefen davon.,Dann kam er.\n"
        "2,1991-03-02,Wissenschaft,Er klickt mit der,Maus,auf das Bild.\n"
    )
    concordance = collect_usages(path, "Maus", language="de")
    assert [(usage.form, usage.metadata["Genre"]) for usage in concordance.usages] == [
        ("Mäuse", "Zeitung"),
        ("Maus", "Wissenschaft"),
    ]
