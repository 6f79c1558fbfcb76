"""Static word vectors for each period, and their comparison."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import orthogonal_procrustes
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from lscd_gen.schemas.arrays import Floats, Integers, Mask, normalise_vectors
from lscd_gen.scoring.corpus_counts import MIN_OCCURRENCES, CorpusCounts
from lscd_gen.scoring.protocol import MAX_EVIDENCE_ITEMS, ChangeScore, WordComparison

DIMENSION_COUNT = 100
CONTEXT_SMOOTHING = 0.75
"""The exponent of the context distribution (Levy, Goldberg and Dagan 2015)."""
MAX_NEIGHBOURS = 100
"""Gonen et al. 2020 use 1,000, which is a third of the shared vocabulary of a two-million-word corpus."""
NO_CONTEXT_SCORE = ChangeScore(None, detail="Too few context words.")


@dataclass(frozen=True)
class WordSpace:
    """The word vectors of one period.

    Attributes:
        words: The words that have a vector.
        vectors: One row for each.
        is_content_word: For each, whether it may be listed as a neighbour.
    """

    words: list[str]
    vectors: Floats
    is_content_word: Mask

    @classmethod
    def from_rows(cls, corpus: CorpusCounts, rows: Integers, vectors: Floats) -> WordSpace:
        """Return the space in which the words at ``rows`` of ``corpus`` have ``vectors``."""
        vocabulary = corpus.vocabulary
        return cls([vocabulary.words[row] for row in rows], vectors, vocabulary.is_content_word[rows])

    @cached_property
    def indices(self) -> dict[str, int]:
        """The index of each of ``words``."""
        return {word: index for index, word in enumerate(self.words)}

    def __contains__(self, word: str) -> bool:
        return word in self.indices


@dataclass(frozen=True)
class SpacePair:
    """Two comparable spaces of the same words, with centred vectors of unit length."""

    before: WordSpace
    after: WordSpace

    @classmethod
    def from_spaces(cls, before: WordSpace, after: WordSpace, *, rotate: bool = True) -> SpacePair:
        """Keep the words in ``before`` and ``after``. With ``rotate``, align them by Procrustes."""
        words = [word for word in before.words if word in after]
        indices = [[space.indices[word] for word in words] for space in (before, after)]
        first, second = before.vectors[indices[0]], after.vectors[indices[1]]
        if words:
            first, second = map(normalise_vectors, (first, second))
            first, second = (normalise_vectors(vectors - vectors.mean(0)) for vectors in (first, second))
            first = first @ orthogonal_procrustes(first, second)[0] if rotate else first
        is_content_word = before.is_content_word[indices[0]]
        return cls(WordSpace(words, first, is_content_word), WordSpace(words, second, is_content_word))

    def score_distance(self, word: str) -> ChangeScore:
        """Return the cosine distance between the vectors of ``word``, with its changed neighbours."""
        if (index := self.before.indices.get(word)) is None:
            return NO_CONTEXT_SCORE
        distance = max(0.0, 1 - float(self.before.vectors[index] @ self.after.vectors[index]))
        return self.score_neighbours(word)._replace(value=distance, detail="")

    def score_neighbours(self, word: str) -> ChangeScore:
        """Return the share of the nearest neighbours of ``word`` that were replaced, and the nearest such."""
        index = self.before.indices.get(word)
        is_candidate = self.before.is_content_word & (np.arange(len(self.before.words)) != index)
        candidates = np.flatnonzero(is_candidate)
        if index is None or len(candidates) < 2:
            return NO_CONTEXT_SCORE
        # In a small vocabulary, MAX_NEIGHBOURS would include every word.
        neighbour_count = int(np.clip(len(candidates) // 10, 1, MAX_NEIGHBOURS))

        def find_neighbours(space: WordSpace) -> dict[str, None]:
            distances = -(space.vectors @ space.vectors[index])[candidates]
            nearest = np.argpartition(distances, neighbour_count)[:neighbour_count]
            return dict.fromkeys(
                space.words[row] for row in candidates[nearest[distances[nearest].argsort()]]
            )

        old, new = find_neighbours(self.before), find_neighbours(self.after)
        gained, lost = [name for name in new if name not in old], [name for name in old if name not in new]
        return ChangeScore(
            len(lost) / neighbour_count, gained[:MAX_EVIDENCE_ITEMS], lost[:MAX_EVIDENCE_ITEMS]
        )


def locate_word(comparison: WordComparison) -> tuple[CorpusCounts, int]:
    """Return the corpus of ``comparison``, and the row of its word."""
    assert comparison.corpus is not None
    return comparison.corpus, comparison.corpus.vocabulary.rows[comparison.word]


def select_frequent_rows(corpus: CorpusCounts, period: int, counts: sparse.csr_array) -> Integers:
    """Return the rows of ``corpus`` that are frequent enough in ``period`` and have nonzero ``counts``."""
    return np.flatnonzero((corpus.period_counts[period] >= MIN_OCCURRENCES) & (counts.sum(1) > 0))


def compute_ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Return the positive pointwise mutual information of ``counts``, words × context words."""
    cells = counts.tocoo(copy=True)
    smoothed_totals = counts.sum(0) ** CONTEXT_SMOOTHING
    expected = counts.sum(1)[cells.row] * smoothed_totals[cells.col] / smoothed_totals.sum()
    cells.data = np.log(cells.data.clip(1e-30) / expected.clip(1e-30)).clip(0)
    cells.eliminate_zeros()
    return cells.tocsr()


def compute_period_ppmi(corpus: CorpusCounts, period: int) -> sparse.csr_array:
    """Return the PPMI matrix of the period of ``corpus`` with index ``period``."""
    return compute_ppmi(corpus.get_cached(CorpusCounts.count_cooccurrences, period))


def factorise_matrix(matrix: sparse.csr_array, seed: int) -> tuple[Floats, Floats]:
    """Return ``DIMENSION_COUNT``-dimensional row and column vectors of ``matrix``, by SVD with ``seed``."""
    row_vectors, column_vectors = (np.zeros((size, DIMENSION_COUNT), np.float32) for size in matrix.shape)
    if matrix.nnz:
        # Close to full rank, Procrustes can map any vector to any other and so hides all change.
        rank = int(np.clip(min(matrix.shape) // 5, 1, DIMENSION_COUNT))
        left, singular_values, right = randomized_svd(matrix, rank, n_iter=3, random_state=seed % 2**32)
        scales = singular_values**0.5
        row_vectors[:, :rank], column_vectors[:, :rank] = left * scales, right.T * scales
    return row_vectors, column_vectors


def build_svd_spaces(corpus: CorpusCounts, periods: tuple[int, int], seed: int) -> SpacePair:
    """Return the aligned truncated SVDs, with ``seed``, of the PPMI matrices of two ``periods``."""
    return SpacePair.from_spaces(*(corpus.get_cached(_build_svd_space, period, seed) for period in periods))


def _build_svd_space(corpus: CorpusCounts, period: int, seed: int) -> WordSpace:
    ppmi = corpus.get_cached(compute_period_ppmi, period)
    rows = select_frequent_rows(corpus, period, ppmi)
    matrix = normalize(ppmi[rows]) if len(rows) else ppmi[rows]
    return WordSpace.from_rows(corpus, rows, factorise_matrix(matrix, seed)[0])
