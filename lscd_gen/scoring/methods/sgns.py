"""``sgns``: the cosine distance between a word's skip-gram vectors.

Two periods are trained separately and aligned by Procrustes (Hamilton et al. 2016). More periods share one
set of context vectors, so that they need no alignment: temporal referencing (Dubossarsky et al. 2019).
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from lscd_gen.scoring.corpus_counts import CorpusCounts
from lscd_gen.scoring.protocol import ChangeScore, WordComparison
from lscd_gen.scoring.skip_gram import MAX_SKIP_GRAM_CONTEXTS, train_skip_gram
from lscd_gen.scoring.word_spaces import SpacePair, WordSpace, locate_word, select_frequent_rows


def score_sgns(comparison: WordComparison) -> ChangeScore:
    """Return the cosine distance between the vectors of the word of ``comparison``."""
    corpus, row = locate_word(comparison)
    spaces = corpus.get_cached(_build_space_pair, comparison.periods, comparison.seed)
    return spaces.score_distance(corpus.vocabulary.words[row])


def train_spaces(corpus: CorpusCounts, periods: Sequence[int], seed: int) -> list[WordSpace]:
    """Return a space for each of ``periods`` of ``corpus``, trained with ``seed`` on shared contexts."""
    row_groups, tables = [], []
    for period in periods:
        counts = corpus.count_cooccurrences(period)[:, :MAX_SKIP_GRAM_CONTEXTS]
        row_groups.append(select_frequent_rows(corpus, period, counts))
        tables.append(counts[row_groups[-1]])
    vectors, _ = train_skip_gram(sparse.vstack(tables, format="csr"), seed)
    vector_groups = np.split(vectors, np.cumsum([len(rows) for rows in row_groups])[:-1])
    return [WordSpace.from_rows(corpus, *group) for group in zip(row_groups, vector_groups, strict=True)]


def _build_space_pair(corpus: CorpusCounts, periods: tuple[int, int], seed: int) -> SpacePair:
    if corpus.period_count == 2:
        return SpacePair.from_spaces(*(train_spaces(corpus, [period], seed)[0] for period in periods))
    spaces = corpus.get_cached(train_spaces, range(corpus.period_count), seed)
    return SpacePair.from_spaces(spaces[periods[0]], spaces[periods[1]], rotate=False)
