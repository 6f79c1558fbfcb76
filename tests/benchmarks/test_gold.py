import csv

import pytest

from lscd_gen import InputError
from lscd_gen.benchmarks.gold import load_gold
from tests.support.benchmark_sets import build_use_row, write_word

RIVER, SHORE, LOAN, VAULT = (
    "The bank of the river was muddy.",
    "We fished from the bank all day.",
    "The bank refused the loan.",
    "Thieves robbed the bank at night.",
)


def build_records(column, values):
    contexts = [(RIVER, SHORE), (RIVER, LOAN), (LOAN, VAULT)]
    return [
        {"word": "bank", "context1": first, "context2": second, column: value}
        for (first, second), value in zip(contexts, values, strict=True)
    ]


def get_judgments(gold):
    [word] = gold.words
    return {
        frozenset(word.usages[index].context for index in pair): judgment
        for pair, judgment in zip(word.pairs, word.judgments, strict=True)
    }


def build_expected_judgments(values):
    return dict(zip(map(frozenset, [(RIVER, SHORE), (RIVER, LOAN), (LOAN, VAULT)]), values, strict=True))


def write_csv(records, directory):
    with (directory / "pairs.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, records[0])
        writer.writeheader()
        writer.writerows(records)
    return str(directory / "pairs.csv")


def build_data_frame(records, _):
    return pytest.importorskip("pandas").DataFrame(records)


@pytest.mark.parametrize(
    "build_source",
    [
        pytest.param(lambda records, _: records, id="list"),
        pytest.param(lambda records, _: iter(records), id="iterator"),
        write_csv,
        pytest.param(build_data_frame, marks=pytest.mark.slow),
    ],
)
def test_pair_table_gives_judgments_and_senses(build_source, tmp_path):
    gold = load_gold(build_source(build_records("judgment", [4, 1, 3.5]), tmp_path), "en")
    assert get_judgments(gold) == build_expected_judgments([4, 1, 3.5])
    [word] = gold.words
    senses = {usage.context: sense for usage, sense in zip(word.usages, word.senses, strict=True)}
    assert senses[RIVER] == senses[SHORE] != senses[LOAN] == senses[VAULT]
    assert (gold.language, word.graded, word.binary) == ("en", None, None)


@pytest.mark.parametrize(("same", "different"), [("same", "Different"), ("T", "F"), (True, False), (1, 0)])
def test_binary_labels_become_durel_extremes(same, different):
    gold = load_gold(build_records("label", [same, different, same]), "en")
    assert get_judgments(gold) == build_expected_judgments([4, 1, 4])


def test_repeated_pairs_are_averaged_without_undecided_rows():
    rows = [[4, 1, 4], [3, 0, None], [2, 2, ""]]
    gold = load_gold([record for values in rows for record in build_records("judgment", values)], "en")
    assert get_judgments(gold) == build_expected_judgments([3, 1.5, 4])


def test_invalid_pair_is_skipped_without_shifting_judgments(caplog):
    invalid = {"word": "bank", "context1": "No target here.", "context2": RIVER, "judgment": 2}
    gold = load_gold([invalid, *build_records("judgment", [4, 1, 3])], "en")
    assert get_judgments(gold) == build_expected_judgments([4, 1, 3])
    assert "Skipped 1 pairs" in caplog.text


def test_senses_are_unknown_outside_largest_component():
    [word] = load_gold(build_records("judgment", [4, 0, 4]), "en").words
    assert (word.senses == -1).tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "no rows"),
        ([{"word": "bank", "context": RIVER, "judgment": 4}], "`context1` and `context2`"),
        (build_records("rank", [4, 1, 4]), "no column `judgment` or `label`"),
        (build_records("judgment", [4, 7, 4]), "row 2: the judgment '7'"),
        (build_records("judgment", ["same"] * 3), "column `label`"),
        (build_records("judgment", [0, 0, 0]), "has no judgments"),
        (build_records("label", [1, 3, 4]), "row 2: the label '3'"),
    ],
)
def test_invalid_pair_table_is_rejected(records, message):
    with pytest.raises(InputError, match=message):
        load_gold(records, "en")


def test_wic_file_is_read_with_its_gold_file(tmp_path):
    lines = [f"1-4\t{RIVER}\t{SHORE}", f"1-1\t{RIVER}\t{LOAN}", f"1-3\t{LOAN}\t{VAULT}"]
    (tmp_path / "dev.data.txt").write_text("".join(f"bank\tN\t{line}\n" for line in lines))
    (tmp_path / "dev.gold.txt").write_text("T\nF\nT\n")
    for source in (tmp_path, tmp_path / "dev.data.txt"):
        assert get_judgments(load_gold(source, "en")) == build_expected_judgments([4, 1, 4])


def test_dwug_directory_gives_change_scores(tmp_path):
    write_word(tmp_path, [build_use_row("a", 1), build_use_row("b", 2)], [("a", "b", 1)])
    [word] = load_gold(str(tmp_path), "en").words
    assert (word.judgments.tolist(), word.graded) == ([1], pytest.approx(1))


def test_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file or directory .*missing\.csv"):
        load_gold(tmp_path / "missing.csv")
