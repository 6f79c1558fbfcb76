import gzip
import random

import pytest

import lscd_gen
from lscd_gen.scoring import ngram_counts
from lscd_gen.scoring.ngram_counts import count_ngrams, find_ngram_files
from tests.support.planted_change import PERIODS, build_sentences

LINE_FORMATS = {
    "2009": "{}\t{}\t{}\t2\t1\n",
    "2012": "{}\t{}\t{}\t1\n",
    "2020": "{}\t{},{},1\t1700,9,1\n",
}


@pytest.mark.parametrize("line_format", LINE_FORMATS.values(), ids=LINE_FORMATS)
def test_each_release_ranks_planted_change_first(tmp_path, line_format):
    rng = random.Random(0)
    lines = [
        line_format.format(" ".join(words), year, 3)
        for year in (*range(1880, 1890), *range(1900, 1910))
        for words in build_sentences(rng, year >= 1900)
    ]
    (tmp_path / "5-00000-of-00001.gz").write_bytes(gzip.compress("".join(lines).encode()))
    (tmp_path / "totalcounts-5").write_text("1880,1,1,1")
    first, second, *_ = lscd_gen.score(tmp_path, periods=PERIODS, method="ppmi").rows
    assert first.word == "crane" and first.score > max(second.score, first.shuffled_score) + 0.3


def test_counts_are_weighted_case_folded_and_exclude_tagged_duplicates(tmp_path, monkeypatch):
    monkeypatch.setattr(ngram_counts, "_MAX_TRACKED_WORDS", 4)
    path = tmp_path / "ngrams.tsv"
    path.write_text(
        "rare\t1850,1,1\nCat\t1850,10,1\t1950,20,1\ncat\t1850,5,1\ncat_NOUN\t1850,15,1\n,\t1850,100,1\n"
        "sat\t1950,30,1\ncat sat\t1950,7,1\ncat_NOUN sat\t1950,7,1\n_START_ cat\t1950,7,1\n"
        + "".join(f"noise{index}\t1950,2,1\n" for index in range(9))
    )
    corpus, periods = count_ngrams([path], None, {"rare": ["Rare"]}, needs_cooccurrences=True)
    assert [period.label for period in periods] == ["1850", "1950"]
    assert corpus.vocabulary.words == ["cat", "sat", "rare"]
    assert corpus.period_counts.tolist() == [[15, 0, 1], [20, 30, 0]]
    assert corpus.document_sizes.tolist() == [116, 68]
    assert corpus.count_cooccurrences(0).nnz == 0
    assert corpus.count_cooccurrences(1).toarray().tolist() == [[0, 7, 0], [7, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("last_line", "method", "message"),
    [
        ("", "svd", "only 1-grams"),
        ("", "frequency,apd", "no usages"),
        ("", "topics", "no usages"),
        ("cat\t1960", "frequency", "line 3 is not an n-gram"),
    ],
)
def test_unusable_file_or_method_is_rejected(tmp_path, last_line, method, message):
    path = tmp_path / "googlebooks-eng-all-1gram-20120701-c"
    path.write_text(f"cat\t1850\t5\t1\ncat\t1950\t9\t1\n{last_line}")
    with pytest.raises(lscd_gen.InputError, match=message):
        lscd_gen.score(path, "cat", method=method)


def test_other_inputs_are_not_ngram_files(tmp_path):
    assert find_ngram_files(tmp_path) == find_ngram_files(tmp_path / "missing") == []
    (tmp_path / "texts.tsv").write_text("text\tyear\nA cat sat.\t1850\n")
    assert find_ngram_files(tmp_path) == find_ngram_files([{"text": "cat"}]) == []
