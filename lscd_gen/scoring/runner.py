"""Runs scorers on each pair of periods, and again on shuffled periods."""

import math
import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np

from lscd_gen.change.resampling import create_rng
from lscd_gen.errors import InputError
from lscd_gen.progress import track_progress
from lscd_gen.schemas.arrays import Integers
from lscd_gen.scoring.corpus_counts import MIN_OCCURRENCES, CorpusCounts
from lscd_gen.scoring.protocol import ChangeScore, ChangeScorer, WordComparison
from lscd_gen.scoring.shuffling import can_shuffle, group_documents, shuffle_periods


class ScoreRow(NamedTuple):
    """One word's score by one method: a row of ``scores.csv``.

    Attributes:
        word: The word.
        before: The label of the earlier period.
        after: The label of the later period.
        method: The scorer's name.
        score: Higher for more change. None if it is undefined.
        shuffled_score: The score after documents are redistributed over the periods, which is noise alone.
        gained: The evidence that characterises the later period.
        lost: The evidence that characterises the earlier period.
        detail: Other evidence, or the reason why ``score`` is None.
    """

    word: str
    before: str
    after: str
    method: str
    score: float | None
    shuffled_score: float | None
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    detail: str


def list_period_pairs(period_count: int) -> list[tuple[int, int]]:
    """Return the first and last of ``period_count`` indices, followed by each other consecutive pair."""
    return list(dict.fromkeys([(0, period_count - 1), *pairwise(range(period_count))]))


def score_usages(
    scorers: Sequence[ChangeScorer], word: WordComparison, labels: Sequence[str], min_count: int = 1
) -> Iterator[ScoreRow]:
    """Score one word from its usages.

    Args:
        scorers: Methods that require no corpus counts.
        word: The word's usages and model outputs. Its ``before`` and ``after`` are ignored.
        labels: The label of each period, in order.
        min_count: A score is undefined if a period has fewer usages.

    Yields:
        A row for each period pair and scorer.
    """
    index_by_label = {label: index for index, label in enumerate(labels)}
    period_indices = np.array([index_by_label[usage.period] for usage in word.usages], int)
    shuffled_indices = _shuffle_usages(word, period_indices)
    for before, after in list_period_pairs(len(labels)):
        real, shuffled = (
            replace(word, before=indices == before, after=indices == after, periods=(before, after))
            for indices in (period_indices, shuffled_indices)
        )
        counts = int(real.before.sum()), int(real.after.sum())
        for scorer in scorers:
            if min(counts) < min_count:
                yield _build_row(scorer, real, labels, _explain_low_count(counts, min_count), None)
            else:
                yield _build_row(
                    scorer, real, labels, _call_scorer(scorer, real), _call_scorer(scorer, shuffled)
                )


def score_corpus(
    scorer: ChangeScorer,
    words: Sequence[WordComparison],
    corpus: CorpusCounts,
    shuffled_corpus: CorpusCounts | None,
    labels: Sequence[str],
    min_count: int = MIN_OCCURRENCES,
) -> Iterator[ScoreRow]:
    """Score words from corpus counts.

    Args:
        scorer: A method that requires co-occurrences or frequencies.
        words: The words. Their ``corpus`` and ``periods`` are ignored.
        corpus: The counts.
        shuffled_corpus: The result of ``shuffle_corpus``.
        labels: The label of each period, in order.
        min_count: A score from co-occurrences is undefined if a period has fewer occurrences.

    Yields:
        A row for each period pair and word.
    """
    required_count = 0 if scorer.requires == "frequencies" else min_count
    for periods in list_period_pairs(len(labels)):
        for word in track_progress(words, f"Scoring ({scorer.name})", unit="word"):
            real = replace(word, corpus=corpus, periods=periods)
            row = corpus.vocabulary.rows.get(word.word)
            counts = [0 if row is None else int(corpus.period_counts[period, row]) for period in periods]
            if not any(counts) or min(counts) < required_count:
                yield _build_row(scorer, real, labels, _explain_low_count(counts, required_count or 1), None)
            else:
                control = (
                    _call_scorer(scorer, replace(real, corpus=shuffled_corpus)) if shuffled_corpus else None
                )
                yield _build_row(scorer, real, labels, _call_scorer(scorer, real), control)


def shuffle_corpus(corpus: CorpusCounts, seed: int) -> CorpusCounts | None:
    """Return ``corpus`` with its documents' periods shuffled by ``seed``, or None if they are too few."""
    if not can_shuffle(corpus.period_indices):
        return None
    return replace(corpus, period_indices=shuffle_periods(corpus.period_indices, create_rng(seed)))


def _shuffle_usages(word: WordComparison, period_indices: Integers) -> Integers:
    """Shuffle whole documents, since their usages are correlated; or single usages if documents are few."""
    rng = create_rng(word.seed, word.word)
    document_ids = np.unique([usage.document or usage.id for usage in word.usages], return_inverse=True)[1]
    document_indices, document_periods = group_documents(document_ids, period_indices)
    if can_shuffle(document_periods):
        return shuffle_periods(document_periods, rng)[document_indices]
    return shuffle_periods(period_indices, rng)


def _call_scorer(scorer: ChangeScorer, comparison: WordComparison) -> ChangeScore:
    result = scorer.score_word(comparison)
    score = result if isinstance(result, ChangeScore) else ChangeScore(result)
    value: object = score.value
    if value is None:
        return score
    if not isinstance(value, Real):
        raise InputError(
            f"The scorer {scorer.name!r} returned {reprlib.repr(value)} for {comparison.word!r}; "
            "expected a number, None or a ChangeScore."
        )
    if not math.isfinite(value):
        return ChangeScore(None, detail=f"The scorer returned {value}.")
    return score._replace(value=float(value))


def _explain_low_count(counts: Sequence[int], min_count: int) -> ChangeScore:
    return ChangeScore(
        None, detail=f"Occurrences: {counts[0]} before and {counts[1]} after; {min_count} needed."
    )


def _build_row(
    scorer: ChangeScorer,
    comparison: WordComparison,
    labels: Sequence[str],
    score: ChangeScore,
    control: ChangeScore | None,
) -> ScoreRow:
    before, after = (labels[period] for period in comparison.periods)
    gained, lost = (
        (items,) if isinstance(items, str) else tuple(map(str, items)) for items in (score.gained, score.lost)
    )
    shuffled_score = control.value if control else None
    return ScoreRow(
        comparison.word, before, after, scorer.name, score.value, shuffled_score, gained, lost, score.detail
    )
