"""Sampling of each word's usages for the vocabulary screen."""

from dataclasses import dataclass

import numpy as np

from lscd_gen.discovery.function_words import find_function_words
from lscd_gen.discovery.lexicon import Lexicon
from lscd_gen.discovery.token_stream import STOP_ID, TokenStream
from lscd_gen.schemas.arrays import Integers, Mask

TARGET_SAMPLE_SIZE = 200
"""The approximate number of usages per word, over all periods."""
MIN_USAGES_PER_SIDE = 6
"""On each side of a split, in both the screened and the held-out texts."""
MAX_FIXED_NEIGHBOUR_SHARE = 0.9
"""A word that has the same neighbour in this share of its usages is a fragment of a fixed phrase."""
_COMMON_WORD_COUNT = 10
"""Articles and punctuation are the usual neighbours of free words too."""


@dataclass(frozen=True)
class WordSample:
    """A sample of one word's usages.

    Attributes:
        word_id: The word's index in ``Lexicon.words``.
        positions: Each usage's index in ``TokenStream.tokens``.
        period_indices: Each usage's period.
        document_ids: Each usage's document.
        splits: The period indices ``i`` for which periods ``:i`` and ``i:`` both have enough usages.
    """

    word_id: int
    positions: Integers
    period_indices: Integers
    document_ids: Integers
    splits: list[int]


def draw_word_samples(
    stream: TokenStream, lexicon: Lexicon, is_screened: Mask, rng: np.random.Generator
) -> list[WordSample]:
    """Sample the usages of each content word that occurs freely, excluding those inside names.

    Args:
        stream: The corpus.
        lexicon: Its words.
        is_screened: For each text, whether it may be sampled. The other texts are held out.
        rng: The random generator.

    Returns:
        A sample for each word that has at least one split.
    """
    period_sample_size = max(3 * MIN_USAGES_PER_SIDE, TARGET_SAMPLE_SIZE // len(stream.periods))
    is_eligible = lexicon.is_content_word & (lexicon.counts.sum(0) >= 4 * MIN_USAGES_PER_SIDE)
    is_eligible &= ~find_function_words(stream, lexicon)
    held_out_counts = np.zeros_like(lexicon.counts)
    sampled_positions = []
    for positions, text_indices in stream.iter_chunks():
        form_ids = stream.get_form_ids(positions)
        is_in_name = lexicon.has_name_capital[form_ids] & (stream.get_form_ids(positions - 1) != STOP_ID)
        is_usable = is_eligible[lexicon.word_ids[form_ids]] & ~is_in_name
        positions, text_indices = positions[is_usable], text_indices[is_usable]
        word_ids = lexicon.word_ids[form_ids[is_usable]]
        period_indices, is_held_out = stream.period_indices[text_indices], ~is_screened[text_indices]
        np.add.at(held_out_counts, (period_indices[is_held_out], word_ids[is_held_out]), np.int32(1))
        # The factor 2 allows for about half of a word's occurrences being held out.
        is_drawn = (
            rng.random(len(positions)) * lexicon.counts[period_indices, word_ids] < 2 * period_sample_size
        )
        sampled_positions.append(positions[~is_held_out & is_drawn])
    positions = _deduplicate_contexts(stream, np.concatenate(sampled_positions))
    word_ids = lexicon.word_ids[stream.get_form_ids(positions)]
    order = np.argsort(word_ids, kind="stable")
    sampled_word_ids, offsets = np.unique(word_ids[order], return_index=True)

    common_word_ids = np.argsort(-lexicon.counts.sum(0), kind="stable")[:_COMMON_WORD_COUNT]
    is_distinctive_form = ~np.isin(lexicon.word_ids, common_word_ids)
    samples = []
    positions_by_word = np.split(positions[order], offsets)[1:]
    for word_id, word_positions in zip(sampled_word_ids.tolist(), positions_by_word, strict=True):
        text_indices = stream.get_text_indices(word_positions)
        period_indices, document_ids = stream.period_indices[text_indices], stream.document_ids[text_indices]
        screened_counts = np.bincount(period_indices, minlength=len(stream.periods))
        splits = _find_splits(np.stack([screened_counts, held_out_counts[:, word_id]]))
        if splits and not _is_fragment(stream, word_positions, is_distinctive_form):
            samples.append(WordSample(word_id, word_positions, period_indices, document_ids, splits))
    return samples


def _find_splits(counts: Integers) -> list[int]:
    """Return the period indices that leave enough usages on both sides, in every row of ``counts``."""
    before = counts.cumsum(1)[:, :-1]
    after = counts.sum(1, keepdims=True) - before
    is_testable = (np.minimum(before, after) >= MIN_USAGES_PER_SIDE).all(0)
    return [index + 1 for index in np.flatnonzero(is_testable).tolist()]


def _is_fragment(stream: TokenStream, positions: Integers, is_distinctive_form: Mask) -> bool:
    for offset in (-1, 1):
        form_ids, counts = np.unique(stream.get_form_ids(positions + offset), return_counts=True)
        if counts[is_distinctive_form[form_ids]].max(initial=0) >= MAX_FIXED_NEIGHBOUR_SHARE * len(positions):
            return True
    return False


def _deduplicate_contexts(stream: TokenStream, positions: Integers) -> Integers:
    """Keep one position per distinct 9-token window: a repeated window is a formula or a reprint.

    If a window contains the whole sentence, such as a sign-off, the adjacent sentences are ignored.
    """
    window_hashes, sentence_hashes = np.zeros((2, len(positions)), np.uint64)
    is_short_sentence = np.ones(len(positions), bool)
    for offsets in (range(5), range(-1, -5, -1)):
        is_in_sentence = np.ones(len(positions), bool)
        for offset in offsets:
            form_ids = stream.get_form_ids(positions + offset).astype(np.uint64)
            is_in_sentence &= form_ids != STOP_ID
            window_hashes = window_hashes * np.uint64(1_000_003) + form_ids
            sentence_hashes = sentence_hashes * np.uint64(1_000_003) + form_ids * is_in_sentence
        is_short_sentence &= ~is_in_sentence
    hashes = np.where(is_short_sentence, sentence_hashes, window_hashes)
    return positions[np.unique(hashes, return_index=True)[1]]
