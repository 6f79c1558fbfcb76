"""Corpus counts from tokenised text."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from scipy import sparse

from lscd_gen.schemas.arrays import Integers, Mask
from lscd_gen.scoring.corpus_counts import CorpusCounts, count_pairs, select_vocabulary
from lscd_gen.scoring.shuffling import can_shuffle, group_documents

BOUNDARY_ID, PUNCTUATION_ID = -1, -2
"""The word IDs of the end of a sentence, which no window crosses, and of other punctuation."""
WINDOW_SIZE = 5
SEGMENT_SIZE = 1000
"""Tokens in each of the segments that replace the documents of a corpus with too few to shuffle."""
_CHUNK_SIZE = 1_000_000


@dataclass(frozen=True)
class TokenisedCorpus:
    """Concatenated texts.

    Attributes:
        tokens: Each token's form ID.
        word_ids: Each form's index in ``words``, or ``BOUNDARY_ID`` or ``PUNCTUATION_ID``.
        words: The lemmas.
        text_offsets: The index in ``tokens`` at which each text starts.
        document_ids: Each text's document.
        period_indices: Each text's period.
        is_content_word: A mask of ``words``, or None to exclude only the most frequent.
    """

    tokens: Integers
    word_ids: Integers
    words: list[str]
    text_offsets: Integers
    document_ids: Integers
    period_indices: Integers
    is_content_word: Mask | None = None

    @classmethod
    def from_texts(cls, texts: Iterable[tuple[Iterable[str], str, int]]) -> TokenisedCorpus:
        """Encode ``texts``, each of which is its words, its document's name and its period index."""
        id_by_word: dict[str, int] = defaultdict(count().__next__)
        id_by_document: dict[str, int] = defaultdict(count().__next__)
        tokens, records = array("I"), array("q")
        for words, document, period_index in texts:
            records.extend((len(tokens), id_by_document[document], period_index))
            tokens.extend(map(id_by_word.__getitem__, words))
        offsets, document_ids, period_indices = np.asarray(records).reshape(-1, 3).T
        word_ids = np.arange(len(id_by_word))
        return cls(np.asarray(tokens), word_ids, list(id_by_word), offsets, document_ids, period_indices)

    @property
    def has_enough_documents(self) -> bool:
        """True if documents can be shuffled. Otherwise ``count_tokens`` replaces them with segments."""
        return can_shuffle(group_documents(self.document_ids, self.period_indices)[1])

    def iter_chunks(self) -> Iterator[tuple[Integers, Integers]]:
        """Yield the word ID and the text index of every token, in chunks that bound memory use."""
        for start in range(0, len(self.tokens), _CHUNK_SIZE):
            word_ids = self.word_ids[self.tokens[start : start + _CHUNK_SIZE]]
            yield word_ids, np.searchsorted(self.text_offsets, start + np.arange(len(word_ids)), "right") - 1


def count_tokens(
    corpus: TokenisedCorpus, period_count: int, target_ids: Mapping[str, Sequence[int]]
) -> CorpusCounts:
    """Count the words of ``corpus``, which has ``period_count`` periods.

    ``target_ids`` is as in ``select_vocabulary``. Co-occurrences are counted on demand.
    """
    if not corpus.has_enough_documents:
        corpus = _split_into_segments(corpus)
    totals = np.zeros(len(corpus.words))
    for word_ids, _ in corpus.iter_chunks():
        totals += np.bincount(word_ids[word_ids >= 0], minlength=len(totals))
    vocabulary, word_rows = select_vocabulary(corpus.words, totals, target_ids, corpus.is_content_word)
    document_indices, period_indices = group_documents(corpus.document_ids, corpus.period_indices)
    shape = len(period_indices), len(vocabulary.words)
    document_counts, document_sizes = sparse.csr_array(shape), np.zeros(shape[0])
    for word_ids, text_indices in corpus.iter_chunks():
        rows, documents = word_rows[word_ids[word_ids >= 0]], document_indices[text_indices[word_ids >= 0]]
        document_sizes += np.bincount(documents, minlength=shape[0])
        cells = documents[rows >= 0], rows[rows >= 0]
        document_counts += sparse.csr_array((np.ones(len(cells[0])), cells), shape=shape)

    def iter_pair_counts(is_selected: Mask) -> Iterator[sparse.csr_array]:
        is_selected_text = is_selected[document_indices]
        for word_ids, text_indices in corpus.iter_chunks():
            is_word = (word_ids >= 0) & is_selected_text[text_indices]
            rows = word_rows[word_ids[is_word]]
            sentence_ids = (text_indices + np.cumsum(word_ids == BOUNDARY_ID))[is_word]
            for offset in range(1, WINDOW_SIZE + 1):
                is_pair = sentence_ids[:-offset] == sentence_ids[offset:]
                first, second = rows[:-offset][is_pair], rows[offset:][is_pair]
                yield count_pairs(first, second, np.ones(len(first), np.float32), vocabulary)

    return CorpusCounts(
        vocabulary, document_counts, document_sizes, period_indices, period_count, iter_pair_counts
    )


def _split_into_segments(corpus: TokenisedCorpus) -> TokenisedCorpus:
    offsets = np.union1d(corpus.text_offsets, np.arange(0, len(corpus.tokens), SEGMENT_SIZE))
    period_indices = corpus.period_indices[np.searchsorted(corpus.text_offsets, offsets, "right") - 1]
    return replace(
        corpus, text_offsets=offsets, document_ids=offsets // SEGMENT_SIZE, period_indices=period_indices
    )
