"""Skip-gram with negative sampling (Mikolov et al. 2013), trained on co-occurrence counts.

The expected loss over all sampled pairs depends only on the counts (Levy and Goldberg 2014). Minimising it
directly has no sampling noise, works on n-gram data, and takes a time that is independent of corpus size.
"""

import numpy as np
from scipy import sparse

from lscd_gen.progress import track_progress
from lscd_gen.schemas.arrays import Floats
from lscd_gen.scoring.word_spaces import CONTEXT_SMOOTHING, compute_ppmi, factorise_matrix

NEGATIVE_SAMPLE_COUNT = 5
EPOCH_COUNT = 15
MAX_SKIP_GRAM_CONTEXTS = 3_000
_LEARNING_RATE = 0.05
_BATCH_SIZE = 256
"""Rows per update. It bounds the size of the dense matrices."""


def train_skip_gram(
    counts: sparse.csr_array, seed: int, epoch_count: int = EPOCH_COUNT
) -> tuple[Floats, Floats]:
    """Fit word and context vectors with AdaGrad, starting from the SVD of the PPMI matrix.

    Args:
        counts: Co-occurrences, words × context words.
        seed: The seed of the SVD and of the batch order.
        epoch_count: The number of passes over the words.

    Returns:
        The word vectors and the context vectors. Their products approach PMI − log(negative samples).
    """
    word_vectors, context_vectors = factorise_matrix(compute_ppmi(counts), seed)
    if not counts.nnz:
        return word_vectors, context_vectors
    # The least informative dimension starts as that constant shift.
    shift = np.log(NEGATIVE_SAMPLE_COUNT) ** 0.5
    word_vectors[:, -1], context_vectors[:, -1] = shift, -shift
    noise = counts.sum(0) ** CONTEXT_SMOOTHING
    noise *= NEGATIVE_SAMPLE_COUNT / noise.sum()
    word_squares, context_squares = np.full_like(word_vectors, 1e-8), np.full_like(context_vectors, 1e-8)
    rng = np.random.default_rng(seed)
    for _ in track_progress(range(epoch_count), "Training", unit="epoch"):
        for rows in np.array_split(rng.permutation(len(word_vectors)), -(-len(word_vectors) // _BATCH_SIZE)):
            positives, batch = counts[rows].toarray(), word_vectors[rows]
            # This form of the logistic function cannot overflow.
            probabilities = 0.5 + 0.5 * np.tanh(batch @ context_vectors.T / 2)
            errors = positives - (positives + positives.sum(1, keepdims=True) * noise) * probabilities
            word_gradients, context_gradients = errors @ context_vectors, errors.T @ batch
            word_squares[rows] += word_gradients**2
            context_squares += context_gradients**2
            word_vectors[rows] += _LEARNING_RATE * word_gradients / np.sqrt(word_squares[rows])
            context_vectors += _LEARNING_RATE * context_gradients / np.sqrt(context_squares)
    return word_vectors, context_vectors
