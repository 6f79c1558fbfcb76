"""Detection of function words, from a stop list and the corpus's own distribution."""

import numpy as np
from scipy.sparse import coo_array

from lscd_gen.corpus.language import fold_word
from lscd_gen.corpus.language_filter import get_stop_words
from lscd_gen.discovery.lexicon import Lexicon
from lscd_gen.discovery.token_stream import TokenStream
from lscd_gen.schemas.arrays import Floats, Mask

MAX_FUNCTION_WORD_BURSTINESS = 0.5
"""The squared coefficient of variation of a word's rate across documents. Topical words exceed it."""
_ENGLISH_SUFFIXES = ("s", "ed", "ing")


def find_function_words(stream: TokenStream, lexicon: Lexicon) -> Mask:
    """Return a mask of the function words of ``lexicon``, the vocabulary of ``stream``.

    Stop lists also contain nouns and verbs, so a listed word is exempt if the corpus shows that it is one.
    """
    stop_words = get_stop_words(stream.language)
    # The comparison is case-sensitive, which exempts German nouns.
    is_listed = np.array([word in stop_words for word in lexicon.words])
    if stream.language == "en":
        # English function words do not inflect.
        for form, word_id in zip(stream.forms, lexicon.word_ids.tolist(), strict=True):
            folded_form = fold_word(form.partition("\t")[0])
            if folded_form != lexicon.words[word_id] and folded_form.endswith(_ENGLISH_SUFFIXES):
                is_listed[word_id] = False
        return is_listed
    return is_listed & (_compute_burstiness(stream, lexicon, is_listed) <= MAX_FUNCTION_WORD_BURSTINESS)


def _compute_burstiness(stream: TokenStream, lexicon: Lexicon, word_mask: Mask) -> Floats:
    """Return each selected word's excess variance over a Poisson count with its period's rate."""
    shape = len(stream.documents), len(lexicon.words)
    counts, lengths = coo_array(shape).tocsr(), np.zeros((shape[0], len(stream.periods)))
    for positions, text_indices in stream.iter_chunks():
        word_ids, documents = (
            lexicon.word_ids[stream.get_form_ids(positions)],
            stream.document_ids[text_indices],
        )
        np.add.at(lengths, (documents, stream.period_indices[text_indices]), 1)
        is_selected = word_mask[word_ids]
        counts += coo_array(
            (np.ones(is_selected.sum()), (documents[is_selected], word_ids[is_selected])), shape
        )
    # A Poisson count with mean m has E[n(n-1)] = m².
    observed_pairs = (counts * counts - counts).sum(0)
    expected_pairs = ((lengths / lengths.sum(0)) ** 2).sum(0) @ lexicon.counts.astype(float) ** 2
    # Two standard errors are subtracted, since a rare word seldom recurs in a document.
    return np.asarray((observed_pairs - 2 * np.sqrt(2 * observed_pairs)) / expected_pairs.clip(1e-9) - 1)
