"""``svd``: truncated SVD of each period's PPMI matrix, aligned by Procrustes (Hamilton et al. 2016)."""

from lscd_gen.scoring.protocol import ChangeScore, WordComparison
from lscd_gen.scoring.word_spaces import build_svd_spaces, locate_word


def score_svd(comparison: WordComparison) -> ChangeScore:
    """Return the cosine distance between the aligned vectors of the word of ``comparison``."""
    corpus, row = locate_word(comparison)
    spaces = corpus.get_cached(build_svd_spaces, comparison.periods, comparison.seed)
    return spaces.score_distance(corpus.vocabulary.words[row])
