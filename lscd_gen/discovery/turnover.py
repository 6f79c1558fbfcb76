"""Detection of new and vanished words."""

import numpy as np

from lscd_gen.discovery.lexicon import Lexicon
from lscd_gen.discovery.token_stream import TokenStream
from lscd_gen.schemas.arrays import Floats, Integers, Mask
from lscd_gen.schemas.text import WordCount

MAX_LISTED_WORDS = 50
FAMILY_WISE_ERROR_RATE = 0.05
"""The probability that a list contains any word that is absent from a period only by chance."""


def find_turnover(stream: TokenStream, lexicon: Lexicon) -> tuple[list[WordCount], list[WordCount]]:
    """Return the new and the vanished words of ``lexicon``, by descending document count in ``stream``."""
    counts = lexicon.counts
    period_sizes = np.stack(
        [counts.sum(1), np.bincount(stream.period_indices, minlength=len(stream.periods))]
    )
    test_count = max(int(lexicon.is_content_word.sum()), 1)
    new_thresholds = _compute_min_documents(counts, period_sizes, test_count)
    vanished_thresholds = _compute_min_documents(counts[::-1], period_sizes[:, ::-1], test_count)
    is_candidate = lexicon.is_content_word & (
        counts.sum(0) >= np.minimum(new_thresholds, vanished_thresholds)
    )
    word_ids, text_indices = _find_occurrences(stream, lexicon, is_candidate)
    word_document_keys = np.unique(word_ids * len(stream.documents) + stream.document_ids[text_indices])
    document_counts = np.bincount(word_document_keys // len(stream.documents), minlength=len(lexicon.words))
    labels = [period.label for period in stream.periods]

    def build_word_count(word_id: int) -> WordCount:
        years = stream.years[text_indices[word_ids == word_id]]
        return WordCount(
            word=lexicon.words[word_id],
            counts=dict(zip(labels, counts[:, word_id].tolist(), strict=True)),
            documents=int(document_counts[word_id]),
            first=int(years.min()) or None,
            last=int(years.max()) or None,
        )

    def select_words(thresholds: Floats) -> list[WordCount]:
        significant_ids = np.flatnonzero(document_counts >= thresholds)
        order = np.argsort(-document_counts[significant_ids], kind="stable")
        return [build_word_count(word_id) for word_id in significant_ids[order[:MAX_LISTED_WORDS]].tolist()]

    return select_words(new_thresholds), select_words(vanished_thresholds)


def _find_occurrences(stream: TokenStream, lexicon: Lexicon, word_mask: Mask) -> Integers:
    """Return two rows: the word ID and the text index of each occurrence of the words in ``word_mask``."""
    chunks = [np.zeros((2, 0), np.int64)]
    for positions, text_indices in stream.iter_chunks():
        word_ids = lexicon.word_ids[stream.get_form_ids(positions)]
        is_selected = word_mask[word_ids]
        chunks.append(np.stack([word_ids[is_selected], text_indices[is_selected]]))
    return np.hstack(chunks)


def _compute_min_documents(counts: Integers, period_sizes: Integers, test_count: int) -> Floats:
    """Return, for each word, the document count at which its absence from the first periods is significant.

    ``period_sizes`` has a row of token counts and a row of text counts. The periods without the word are
    weighted by the smaller of their two shares.
    """
    absent_shares = ((period_sizes / period_sizes.sum(1, keepdims=True)) @ (counts.cumsum(0) == 0)).min(0)
    log_miss_probabilities = np.log1p(-absent_shares.clip(1e-12, 1 - 1e-12))
    return np.asarray(np.log(FAMILY_WISE_ERROR_RATE / test_count) / log_miss_probabilities)
