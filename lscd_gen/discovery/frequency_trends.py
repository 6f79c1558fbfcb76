"""Words whose frequency rises or falls significantly over the periods."""

import numpy as np
from scipy import sparse

from lscd_gen.corpus.language_filter import get_stop_words
from lscd_gen.discovery.lexicon import Lexicon
from lscd_gen.discovery.token_stream import TokenStream
from lscd_gen.discovery.turnover import MAX_LISTED_WORDS
from lscd_gen.schemas.arrays import Mask
from lscd_gen.schemas.text import WordCount
from lscd_gen.scoring.keyness import compute_keyness

MIN_LOG_RATIO = 1
"""A listed word at least doubles or halves. In a large corpus, far smaller changes are significant."""


def find_frequency_trends(
    stream: TokenStream, lexicon: Lexicon, language: str
) -> tuple[list[WordCount], list[WordCount]]:
    """Return the rising and the falling words of ``stream``, the most significant first.

    Words that the first or last period lacks are left to ``find_turnover``. Unlike in the screen, names are
    kept, because an institution or a place can be a key word.
    """
    # A document that spans periods counts once in each.
    keys = stream.document_ids * len(stream.periods) + stream.period_indices
    document_keys, rows = np.unique(keys, return_inverse=True)
    counts = sparse.csr_array((len(document_keys), len(lexicon.words)), dtype=np.int32)
    for positions, text_indices in stream.iter_chunks():
        cells = rows[text_indices], lexicon.word_ids[stream.get_form_ids(positions)]
        counts += sparse.csr_array((np.ones(len(positions), np.int32), cells), shape=counts.shape)
    keyness = compute_keyness(counts, counts.sum(1), document_keys % len(stream.periods))
    function_words = get_stop_words(language)
    is_listable = np.array([len(word) > 1 and word.lower() not in function_words for word in lexicon.words])
    is_listable &= keyness.is_key & (keyness.counts[[0, -1]] > 0).all(0)
    labels = [period.label for period in stream.periods]

    def select_words(mask: Mask) -> list[WordCount]:
        word_ids = np.flatnonzero(mask & is_listable)
        order = np.argsort(-abs(keyness.z_scores[word_ids]), kind="stable")[:MAX_LISTED_WORDS]
        return [
            WordCount(
                word=lexicon.words[word_id],
                counts=dict(zip(labels, lexicon.counts[:, word_id].tolist(), strict=True)),
                documents=int(keyness.document_frequencies[:, word_id].sum()),
            )
            for word_id in word_ids[order].tolist()
        ]

    return (
        select_words((keyness.z_scores > 0) & (keyness.log_ratios >= MIN_LOG_RATIO)),
        select_words((keyness.z_scores < 0) & (keyness.log_ratios <= -MIN_LOG_RATIO)),
    )
