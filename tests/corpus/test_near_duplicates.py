import random

import pytest

from lscd_gen.corpus import collect_usages, near_duplicates
from tests.support.sentences import PERIODS, build_documents, search_texts

SENTENCE = "The boy sat down on the grassy bank of the river and watched the muddy water flow past."


@pytest.mark.parametrize(
    "copy",
    [
        SENTENCE.replace("of the", "of tbe"),
        SENTENCE.replace("muddy", "rnuddy").replace("down", "dowu"),
        SENTENCE.replace("watched", "wat ched").replace("the river", "tho river"),
        SENTENCE.replace("flow", "f1ow"),
        f"RT @angler: {SENTENCE[:-1]} https://example.org/a1",
        f"He wrote that {SENTENCE}",
        SENTENCE[:-10],
    ],
)
def test_copy_counts_once_at_its_earliest_date(copy):
    documents = build_documents([copy], 1950) + build_documents([SENTENCE], 1850)
    concordance = collect_usages(documents, "bank", PERIODS, language="en")
    assert concordance.occurrences["bank"] == {"1800-1899": 1, "1900-1999": 0}
    assert concordance.account.left_out_usages == {"duplicate": 1}


@pytest.mark.parametrize(
    "texts",
    [
        [SENTENCE, SENTENCE.replace("boy", "girl")],
        [SENTENCE, SENTENCE.replace("past", "away")],
        [SENTENCE, SENTENCE.replace("grassy", "not very grassy")],
        [SENTENCE.replace("boy", f"{count} boys") for count in (12, 13)],
        ["He went to the bank.", "He went to tbe bank."],
        ["The bank of the river is not the bank of the town where we keep all our money."],
    ],
)
def test_distinct_usages_are_not_merged(texts):
    assert len(search_texts(texts, "bank").usages) == 2


@pytest.mark.parametrize("extra_columns", [{}, {"word": "bank"}])
def test_original_outside_the_periods_takes_precedence(extra_columns):
    rows = [(1971, SENTENCE.replace("of the", "of tbe")), (1920, SENTENCE), (1851, "A bank failed.")]
    records = [{"year": year, "text": text, **extra_columns} for year, text in rows]
    concordance = collect_usages(records, "bank", "1800-1900,1950-1999", language="en")
    assert [usage.year for usage in concordance.usages] == [1851]


def test_later_copy_outside_the_periods_removes_nothing():
    documents = build_documents([SENTENCE], 1950) + build_documents([SENTENCE], 1850)
    assert len(collect_usages(documents, "bank", "1800-1899", language="en").usages) == 1


@pytest.mark.parametrize("seed", range(5))
def test_copies_with_random_errors_collapse_in_any_order(seed):
    rng = random.Random(seed)
    positions = [index for index, character in enumerate(SENTENCE) if character in "eiou"]
    texts = [SENTENCE] + [f"{SENTENCE[:index]}q{SENTENCE[index + 1 :]}" for index in rng.sample(positions, 8)]
    rng.shuffle(texts)
    assert len(search_texts(texts, "bank").usages) == 1


def test_comparisons_are_linear_in_the_instances_of_a_template(monkeypatch):
    calls = []
    monkeypatch.setattr(near_duplicates, "is_near_duplicate", lambda *arguments: calls.append(arguments))
    search_texts([SENTENCE.replace("boy", f"{count} boys") for count in range(200)], "bank")
    assert 0 < len(calls) <= 16 * 200
