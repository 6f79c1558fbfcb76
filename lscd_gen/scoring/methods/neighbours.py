"""``neighbours``: turnover of a word's nearest neighbours (Gonen et al. 2020), in the spaces of ``svd``."""

from lscd_gen.scoring.protocol import ChangeScore, WordComparison
from lscd_gen.scoring.word_spaces import build_svd_spaces, locate_word


def score_neighbours(comparison: WordComparison) -> ChangeScore:
    """Return the share of the neighbours of the word of ``comparison`` that were replaced."""
    corpus, row = locate_word(comparison)
    spaces = corpus.get_cached(build_svd_spaces, comparison.periods, comparison.seed)
    return spaces.score_neighbours(corpus.vocabulary.words[row])
