import pytest

from lscd_gen.corpus import collect_usages
from lscd_gen.errors import InputError

USES_HEADER = "lemma\tpos\tdate\tgrouping\tidentifier\tdescription\tcontext\tindexes_target_token\r\n"


def test_dwug_directory_yields_usages(write_directory):
    rows = [
        'saw_nn\tnn1\t1850\t1\tfic_1850_7.txt-12-1\t \t"A saw cut it.\t3:6\r\n',
        'saw_nn\tnn2\t1990\t2\tu2\t \tTwo saws," he said.\t4:8\r\n',
    ]
    other_row = "hew_vb\tvv0\t1850\t1\tu3\t \tThey hew.\t5:8\n"
    root = write_directory(
        {"data/saw_nn/uses.csv": USES_HEADER + "".join(rows), "data/hew_vb/uses.tsv": USES_HEADER + other_row}
    )
    assert collect_usages(root, language="en").words == ["hew_vb", "saw_nn"]
    concordance = collect_usages(root, "saw,absent", language="en")
    assert concordance.words == ["saw_nn", "absent"]
    assert [
        (usage.id, usage.lemma, usage.pos, usage.form, usage.period, usage.document)
        for usage in concordance.usages
    ] == [
        ("fic_1850_7.txt-12-1", "saw", "noun", "saw", "1", "fic_1850_7.txt"),
        ("u2", "saw", "noun", "saws", "2", ""),
    ]
    assert [(period.label, period.start) for period in concordance.periods] == [("1", 1850), ("2", 1990)]


def test_dwug_spreadsheet_quoting_is_removed(write_directory):
    rows = 'saw\tnn\t1850\t1\tu1\t \t"A ""saw"" cut."\t3:6\nsaw\tnn\t1850\t1\tu2\t \t"A saw cut."\t3:6\n'
    concordance = collect_usages(write_directory({"uses.csv": USES_HEADER + rows}), language="en")
    assert [usage.context for usage in concordance.usages] == ['A "saw" cut.', '"A saw cut."']


def test_dwug_error_names_file_and_row(write_directory):
    with pytest.raises(InputError, match=r"uses.csv, row 2: can't read the offsets"):
        collect_usages(write_directory({"uses.csv": USES_HEADER + "saw\tnn\t1850\t1\tu\t \tA saw.\ttwo\n"}))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "language", "count"),
    [("dwug_en", "en", 6118), ("dwug_de", "de", 4554), ("nordiachange", "no", 875)],
)
def test_public_data_sets_lose_no_usage(shared_data, name, language, count):
    concordance = collect_usages(shared_data / name)
    assert (concordance.language, len(concordance.usages), len(concordance.periods)) == (language, count, 2)
