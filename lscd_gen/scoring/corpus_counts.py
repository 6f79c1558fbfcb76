"""Word frequencies and co-occurrences by period, for a vocabulary of bounded size."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np
from scipy import sparse

from lscd_gen.schemas.arrays import Floats, Integers, Mask

MAX_VOCABULARY_SIZE = 20_000
"""The most frequent words are counted, and any requested word in addition."""
MAX_CONTEXT_WORDS = 5_000
MIN_OCCURRENCES = 5
"""In the corpus, to be in the vocabulary; in a period, to have a vector there."""
UNCOUNTED_ROW = -1
_MAX_FUNCTION_WORDS = 60
_CACHE_SIZE = 8


@dataclass(frozen=True)
class CountedVocabulary:
    """The words that are counted. A row is an index in ``words``.

    Attributes:
        words: The words, most frequent first. The first ``context_count`` are also context words.
        rows: The row of each of ``words``, and of each target's name.
        is_content_word: For each row, False if the word is uninformative as evidence.
    """

    words: list[str]
    rows: dict[str, int]
    is_content_word: Mask

    @property
    def context_count(self) -> int:
        """The number of columns of a co-occurrence matrix."""
        return min(len(self.words), MAX_CONTEXT_WORDS)


@dataclass(frozen=True)
class CorpusCounts:
    """The counts of a corpus. In n-gram data, each year is a document.

    Attributes:
        vocabulary: The counted words.
        document_counts: Occurrences, documents × words.
        document_sizes: Each document's number of tokens.
        period_indices: Each document's period.
        period_count: The number of periods.
        iter_pair_counts: Takes a mask of documents, and yields words × context words matrices that sum to
            their co-occurrences.
    """

    vocabulary: CountedVocabulary
    document_counts: sparse.csr_array
    document_sizes: Floats
    period_indices: Integers
    period_count: int
    iter_pair_counts: Callable[[Mask], Iterable[sparse.csr_array]]

    @cached_property
    def period_counts(self) -> Floats:
        """Occurrences, periods × words."""
        return np.array(
            [
                self.document_counts[self.period_indices == period].sum(0)
                for period in range(self.period_count)
            ]
        )

    def count_cooccurrences(self, period: int) -> sparse.csr_array:
        """Return the co-occurrences in the period with index ``period``, as words × context words."""
        shape = len(self.vocabulary.words), self.vocabulary.context_count
        empty_counts = sparse.csr_array(shape, dtype=np.float32)
        return sum(self.iter_pair_counts(self.period_indices == period), empty_counts)

    def get_cached[Result](self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """Return ``function(self, *arguments)``. Only the few most recent results are kept."""
        return cast(Result, self._call_cached(function, *arguments))

    @cached_property
    def _call_cached(self) -> Callable[..., Any]:
        return lru_cache(_CACHE_SIZE)(lambda function, *arguments: function(self, *arguments))


def select_vocabulary(
    words: Sequence[str],
    totals: Floats,
    target_ids: Mapping[str, Sequence[int]],
    is_content_word: Mask | None = None,
) -> tuple[CountedVocabulary, Integers]:
    """Select the words to count.

    Args:
        words: Every word of the corpus. An empty string is never selected.
        totals: Each word's occurrences.
        target_ids: For each target, the indices in ``words`` of its spellings. They share one row.
        is_content_word: A mask of ``words``. By default, only the most frequent words are excluded.

    Returns:
        The vocabulary, and the row of each of ``words`` or ``UNCOUNTED_ROW``.
    """
    merged_ids = np.arange(len(words))
    for word_ids in filter(None, target_ids.values()):
        merged_ids[np.isin(merged_ids, merged_ids[list(word_ids)])] = merged_ids[word_ids[0]]
    totals = np.bincount(merged_ids, totals, len(words)) * np.array([bool(word) for word in words])
    order = np.argsort(-totals, kind="stable")
    is_selected = (totals >= MIN_OCCURRENCES) & (np.argsort(order) < MAX_VOCABULARY_SIZE)
    main_ids = {name: merged_ids[word_ids[0]] for name, word_ids in target_ids.items() if word_ids}
    is_selected[list(main_ids.values())] = True
    selected_ids = order[is_selected[order]]
    word_rows = np.full(len(words), UNCOUNTED_ROW, np.int32)
    word_rows[selected_ids] = np.arange(len(selected_ids))
    selected_words = [words[word_id] for word_id in selected_ids.tolist()]
    rows = {word: row for row, word in enumerate(selected_words)}
    rows |= {name: int(word_rows[word_id]) for name, word_id in main_ids.items()}
    if is_content_word is None:
        is_content_word = np.argsort(order) >= min(_MAX_FUNCTION_WORDS, len(words) // 50)
    return CountedVocabulary(selected_words, rows, is_content_word[selected_ids]), word_rows[merged_ids]


def count_pairs(
    first: Integers, second: Integers, weights: Floats, vocabulary: CountedVocabulary
) -> sparse.csr_array:
    """Sum ``weights`` for the rows ``first`` and ``second`` in both directions, as words × context words."""
    rows, columns = np.concatenate([first, second]), np.concatenate([second, first])
    is_counted = (rows >= 0) & (columns >= 0) & (columns < vocabulary.context_count)
    return sparse.csr_array(
        (np.tile(weights, 2)[is_counted], (rows[is_counted], columns[is_counted])),
        shape=(len(vocabulary.words), vocabulary.context_count),
        dtype=np.float32,
    )
