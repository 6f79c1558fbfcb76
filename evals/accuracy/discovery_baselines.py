"""Baseline rankings of a vocabulary by change. Each uses the lemmas of all documents in both periods."""

from lscd_gen.scoring.keyness import compute_keyness
from lscd_gen.scoring.methods.sgns import train_spaces
from lscd_gen.scoring.token_counts import TokenisedCorpus, count_tokens
from lscd_gen.scoring.word_spaces import SpacePair


def rank_by_frequency_difference(before, after, words):
    """Rank by the absolute log ratio of relative frequencies (Schlechtweg et al. 2020)."""
    corpus = _count_periods(before, after)
    log_ratios = compute_keyness(
        corpus.document_counts, corpus.document_sizes, corpus.period_indices
    ).log_ratios
    return sorted(words, key=lambda word: -abs(log_ratios[corpus.vocabulary.rows[word]]))


def train_skip_gram(texts):
    return train_spaces(_count_periods(texts), [0], seed=0)[0]


def rank_by_procrustes_distance(before, after, words):
    """Rank by cosine distance after orthogonal alignment of the spaces (Hamilton et al. 2016)."""
    spaces = SpacePair.from_spaces(before, after)
    return sorted(words, key=lambda word: -spaces.score_distance(word).value)


def rank_by_neighbour_overlap(before, after, words):
    """Rank by ascending overlap of nearest neighbours (Gonen et al. 2020)."""
    spaces = SpacePair.from_spaces(before, after)
    return sorted(words, key=lambda word: -spaces.score_neighbours(word).value)


def _count_periods(*periods):
    corpus = TokenisedCorpus.from_texts(
        (text, str(text_index), period_index)
        for period_index, texts in enumerate(periods)
        for text_index, text in enumerate(texts)
    )
    return count_tokens(corpus, len(periods), {})
