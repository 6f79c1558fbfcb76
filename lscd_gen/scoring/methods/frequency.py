"""``frequency``: the keyness of a word between two periods."""

import numpy as np

from lscd_gen.scoring.corpus_counts import CorpusCounts
from lscd_gen.scoring.keyness import FALSE_DISCOVERY_RATE, Keyness, compute_keyness
from lscd_gen.scoring.protocol import ChangeScore, WordComparison
from lscd_gen.scoring.word_spaces import locate_word

MIN_DOCUMENTS = 4
"""With fewer, the variance between documents cannot be estimated."""


def score_frequency(comparison: WordComparison) -> ChangeScore:
    """Return the absolute z-score of the change in relative frequency in ``comparison``."""
    corpus, row = locate_word(comparison)
    keyness = corpus.get_cached(_compute_period_keyness, comparison.periods)
    if keyness is None:
        return ChangeScore(
            None, detail=f"The periods have fewer than {MIN_DOCUMENTS} documents or n-gram years."
        )
    rates, counts = keyness.per_million[:, row], keyness.counts[:, row]
    documents = keyness.document_frequencies[:, row]
    detail = (
        f"{_describe_trend(keyness, row)}: {rates[0]:.1f} → {rates[1]:.1f} per million, "
        f"{counts[0]:.0f} → {counts[1]:.0f} occurrences, {documents[0]:.0f} → {documents[1]:.0f} documents"
    )
    if corpus.period_count > 2 and (
        trends := corpus.get_cached(_compute_period_keyness, range(corpus.period_count))
    ):
        detail += f"; over all periods, {_describe_trend(trends, row)}"
    return ChangeScore(abs(float(keyness.z_scores[row])), detail=detail)


def _compute_period_keyness(corpus: CorpusCounts, periods: tuple[int, int] | range) -> Keyness | None:
    documents = np.flatnonzero(np.isin(corpus.period_indices, periods))
    if len(documents) < MIN_DOCUMENTS:
        return None
    period_indices = np.searchsorted(periods, corpus.period_indices[documents])
    return compute_keyness(
        corpus.document_counts[documents], corpus.document_sizes[documents], period_indices
    )


def _describe_trend(keyness: Keyness, row: int) -> str:
    q_value = float(keyness.q_values[row])
    direction = "rising" if keyness.z_scores[row] > 0 else "falling"
    return f"{direction if q_value <= FALSE_DISCOVERY_RATE else 'no significant change'} (q = {q_value:.2g})"
