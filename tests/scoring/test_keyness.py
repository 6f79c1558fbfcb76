import random

import numpy as np
import pytest
from scipy import sparse

import lscd_gen
from lscd_gen.corpus.stream import Corpus
from lscd_gen.scoring.keyness import compute_keyness


def draw_bursty_counts(rng, sizes, word_count):
    rates = 10 ** rng.uniform(-4.5, -2.5, word_count)
    return rng.poisson(sizes[:, None] * rates * rng.gamma(0.3, 1 / 0.3, (len(sizes), word_count)))


@pytest.mark.parametrize("period_sizes", [(30, 30), (5, 55), (10,) * 6])
def test_bursty_words_in_documents_of_unequal_length_are_not_key(period_sizes):
    rng, period_indices = np.random.default_rng(0), np.repeat(range(len(period_sizes)), period_sizes)
    false_run_count = 0
    for _ in range(10):
        sizes = rng.integers(500, 3000, 60) * np.where(period_indices == 0, 4.0, 1.0)
        counts = sparse.csr_array(draw_bursty_counts(rng, sizes, 500))
        false_run_count += compute_keyness(counts, sizes, period_indices).is_key.any()
    assert false_run_count <= 1


def test_rise_over_many_documents_is_key_but_same_total_in_one_document_is_not():
    counts = np.zeros((40, 3))
    counts[20:, 0], counts[39, 1], counts[:, 2] = 5, 100, 5
    keyness = compute_keyness(sparse.csr_array(counts), np.full(40, 1000.0), np.repeat([0, 1], 20))
    assert keyness.is_key.tolist() == [True, False, False]
    assert keyness.per_million.tolist() == [[0, 0, 5000], [5000, 5000, 5000]]
    assert keyness.document_frequencies[1].tolist() == [20, 1, 20]
    assert keyness.log_ratios == pytest.approx([np.log2(201), np.log2(201), 0])


def test_trend_has_direction_and_ignores_temporary_peak():
    period_indices = np.repeat(range(5), 8)
    counts = np.array([[1, 3, 5, 7, 9], [9, 7, 5, 3, 1], [1, 5, 9, 5, 1], [0] * 5]).T[period_indices]
    keyness = compute_keyness(sparse.csr_array(counts), np.full(40, 1000.0), period_indices)
    assert (np.sign(keyness.z_scores) * keyness.is_key).tolist() == [1, -1, 0, 0]


@pytest.mark.slow
def test_spanish_speeches_have_political_key_words_but_none_with_shuffled_dates(shared_data):
    periods = "1937-1974,1975-2021"
    texts = [text for _, text in Corpus(shared_data / "es_christmas_speeches", periods, "es").iter_texts("")]

    def find_key_words(years):
        documents = [
            lscd_gen.Document(id=text.document, text=text.text, year=year)
            for text, year in zip(texts, years, strict=True)
        ]
        rows = lscd_gen.score(documents, periods=periods, method="frequency", language="es").rows
        return {row.word.lower(): row.detail.split()[0] for row in rows if not row.detail.startswith("no ")}

    years = [text.year for text in texts]
    expected = {
        "democracia": "rising",
        "constitución": "rising",
        "movimiento": "falling",
        "régimen": "falling",
    }
    assert expected.items() <= find_key_words(years).items()
    assert not find_key_words(random.Random(0).sample(years, len(years)))
