"""The vocabulary screen: ranks the words of a corpus as candidates for change, without a model."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from lscd_gen.corpus.items import compute_fingerprint
from lscd_gen.corpus.sampling import hash_keys
from lscd_gen.corpus.stream import Corpus
from lscd_gen.discovery.context_drift import compute_drift_scores
from lscd_gen.discovery.frequency_trends import find_frequency_trends
from lscd_gen.discovery.lexicon import Lexicon
from lscd_gen.discovery.token_stream import TokenStream
from lscd_gen.discovery.turnover import find_turnover
from lscd_gen.errors import Argument, InputError
from lscd_gen.schemas.arrays import Mask
from lscd_gen.schemas.text import Vocabulary

MIN_CORPUS_DOCUMENTS = 12
"""Three on each side of a change, in both the screened and the held-out half."""


@dataclass(frozen=True)
class Screening:
    """The result of ``screen_vocabulary``.

    Attributes:
        ranking: Every word that could be scored, in descending order of drift.
        held_out_documents: The documents whose usages were not scored, and so can test the ranking.
        vocabulary: The number of screened words, and the new, vanished, rising and falling words.
    """

    ranking: list[str]
    held_out_documents: frozenset[str]
    vocabulary: Vocabulary


def screen_vocabulary(corpus: Corpus, seed: int = 0) -> Screening:
    """Rank the vocabulary by context drift in half of the documents, and list new and vanished words.

    Args:
        corpus: Running text, divided into periods.
        seed: The seed of the document split and the usage samples.

    Raises:
        InputError: ``corpus`` is a usage list, or has too few periods or documents.
    """
    if corpus.is_usage_list:
        raise InputError(
            "Discovery requires running text, but the input is a list of usages.", "Use `analyse` instead."
        )
    stream = TokenStream.from_corpus(corpus)
    if len(stream.periods) < 2:
        raise InputError(
            f"Discovery requires at least two periods, but the input has {len(stream.periods)}.",
            t"Pass two or more, as in {Argument('periods', '1790-1900,1950-2026')}.",
        )
    if len(stream.documents) < MIN_CORPUS_DOCUMENTS:
        raise InputError(
            f"Discovery requires at least {MIN_CORPUS_DOCUMENTS} documents, half to screen and half to test, "
            f"but the periods contain {len(stream.documents)}.",
            "If a file contains several works, split it.",
        )
    lexicon = Lexicon.from_stream(stream, corpus.language)
    is_held_out = _select_held_out_documents(stream, seed)
    # The matrices are small, and multithreaded BLAS is slower on them.
    with threadpool_limits(1, "blas"):
        is_screened = ~is_held_out[stream.document_ids]
        scores = compute_drift_scores(stream, lexicon, is_screened, np.random.default_rng(seed))
    new, vanished = find_turnover(stream, lexicon)
    rising, falling = find_frequency_trends(stream, lexicon, corpus.language)
    return Screening(
        ranking=sorted(scores, key=lambda word: (-scores[word], word)),
        held_out_documents=frozenset(stream.documents[index] for index in np.flatnonzero(is_held_out)),
        vocabulary=Vocabulary(
            screened=len(scores), new=new, vanished=vanished, rising=rising, falling=falling
        ),
    )


def _select_held_out_documents(stream: TokenStream, seed: int) -> Mask:
    """Return a mask of a random half of each period's documents."""
    period_indices = np.zeros(len(stream.documents), int)
    period_indices[stream.document_ids] = stream.period_indices
    sort_keys = hash_keys(np.array([compute_fingerprint(name) for name in stream.documents], np.uint64), seed)
    is_held_out = np.zeros(len(stream.documents), bool)
    is_held_out[np.lexsort((sort_keys, period_indices))[::2]] = True
    return is_held_out
