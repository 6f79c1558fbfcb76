import numpy as np
from scipy import sparse

from lscd_gen.scoring.skip_gram import NEGATIVE_SAMPLE_COUNT, train_skip_gram


def test_vector_products_converge_to_shifted_pmi():
    rng = np.random.default_rng(0)
    counts = (100 * np.exp(0.5 * rng.normal(size=(40, 3)) @ rng.normal(size=(3, 30)))).astype(np.float32)
    noise = counts.sum(0) ** 0.75 / (counts.sum(0) ** 0.75).sum()
    expected = np.log(counts / counts.sum(1, keepdims=True) / noise / NEGATIVE_SAMPLE_COUNT)
    word_vectors, context_vectors = train_skip_gram(sparse.csr_array(counts), seed=0, epoch_count=400)
    assert abs(word_vectors @ context_vectors.T - expected).mean() < 0.1 * expected.std()
