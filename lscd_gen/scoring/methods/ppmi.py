"""``ppmi``: the cosine distance between a word's PPMI vectors, whose columns need no alignment."""

import numpy as np

from lscd_gen.schemas.arrays import Floats, normalise_vectors
from lscd_gen.scoring.corpus_counts import CorpusCounts
from lscd_gen.scoring.protocol import MAX_EVIDENCE_ITEMS, ChangeScore, WordComparison
from lscd_gen.scoring.word_spaces import NO_CONTEXT_SCORE, compute_period_ppmi, locate_word


def score_ppmi(comparison: WordComparison) -> ChangeScore:
    """Return the distance for ``comparison``, with the collocates whose association changed most."""
    corpus, row = locate_word(comparison)
    (old_ppmi, old_weights), (new_ppmi, new_weights) = (
        get_associations(corpus, period, row) for period in comparison.periods
    )
    if not (old_ppmi.any() and new_ppmi.any()):
        return NO_CONTEXT_SCORE
    differences = normalise_vectors(new_weights) - normalise_vectors(old_weights)
    gained, lost = (
        [corpus.vocabulary.words[column] for column in select_largest(values, MAX_EVIDENCE_ITEMS)]
        for values in (differences, -differences)
    )
    distance = 1 - float(normalise_vectors(old_ppmi) @ normalise_vectors(new_ppmi))
    return ChangeScore(max(0.0, distance), gained, lost)


def get_associations(corpus: CorpusCounts, period: int, row: int) -> tuple[Floats, Floats]:
    """Return the PPMI of ``row`` with each context word in ``period``, and each one's weight as a collocate.

    PPMI favours rare words, so the weight multiplies it by the log count; one co-occurrence has weight 0.
    """
    ppmi, counts = (
        corpus.get_cached(function, period)[row : row + 1].toarray()[0]
        for function in (compute_period_ppmi, CorpusCounts.count_cooccurrences)
    )
    is_collocate = corpus.vocabulary.is_content_word[: len(ppmi)] & (np.arange(len(ppmi)) != row)
    return ppmi, ppmi * np.log(counts.clip(1)) * is_collocate


def select_largest(values: Floats, count: int) -> list[int]:
    """Return the indices of the ``count`` largest positive ``values``, in descending order."""
    indices = np.flatnonzero(values > 0)
    largest: list[int] = indices[np.argsort(-values[indices], kind="stable")[:count]].tolist()
    return largest
