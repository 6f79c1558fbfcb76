"""Detection of passages that are copies of each other, apart from OCR errors and truncation."""

from collections.abc import Iterator, Sequence
from itertools import batched, groupby

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rensa import RMinHash

from lscd_gen.corpus.language import is_known_word
from lscd_gen.corpus.passages import Passage, PassageList

MIN_SHARED_WORDS = 8
"""Shorter word sequences recur by chance."""
WORDS_PER_MISREADING = 8
"""Shared words required for each pair of dictionary words that differ in one letter (*the*, *tho*)."""
WORDS_PER_EDIT = 20
"""Shared words required for each dropped word, and for each start or end that differs."""
_HASH_COUNT = 64
_SIGNATURE_BATCH_SIZE = 1000
_MIN_SIGNATURE_AGREEMENT = 0.25
"""An estimate of Jaccard similarity. Two copies with 5% character errors each reach about 0.35."""
_MIN_HASHED_WORD_LENGTH = 4
"""Bytes. Shorter words are common to unrelated passages."""


def group_near_duplicates(passages: PassageList, indices: Sequence[int], language: str) -> NDArray[np.intp]:
    """Group the passages that are copies of each other. At most 16 pairs per passage are compared.

    Args:
        passages: The passages of one word.
        indices: The passages to group.
        language: The code of the dictionary that distinguishes an OCR error from another word.

    Returns:
        For each of ``indices``, the lowest position in ``indices`` of a passage in its group.
    """
    parents = list(range(len(indices)))

    def find_root(position: int) -> int:
        while parents[position] != position:
            parents[position] = parents[parents[position]]
            position = parents[position]
        return position

    signatures = np.zeros((len(indices), _HASH_COUNT), np.uint16)
    is_hashed = np.zeros(len(indices), bool)
    long_passages = (
        pair for pair in enumerate(passages.iter_words(indices)) if len(pair[1]) >= MIN_SHARED_WORDS
    )
    for batch in batched(long_passages, _SIGNATURE_BATCH_SIZE, strict=False):
        positions = [position for position, _ in batch]
        signatures[positions], is_hashed[positions] = _compute_signatures([words for _, words in batch]), True
    for first, second in _iter_candidate_pairs(signatures, np.flatnonzero(is_hashed)):
        low, high = sorted((find_root(first), find_root(second)))
        if low != high and is_near_duplicate(passages[indices[first]], passages[indices[second]], language):
            parents[high] = low
    return np.array(list(map(find_root, range(len(indices)))), np.intp)


def is_near_duplicate(first: Passage, second: Passage, language: str) -> bool:
    """Return whether ``first`` and ``second``, in ``language``, differ only as copies of one sentence do.

    A replaced word or number makes two sentences distinct, so the instances of a template are not copies.
    """
    shared_count, required_count = len(first.form), 0
    # Each side is aligned outwards from the hit, so that two hits in one sentence are not copies.
    for first_side, second_side, step in ((first.left, second.left, -1), (first.right, second.right, 1)):
        for first_words, second_words, is_last in _iter_aligned_blocks(
            first_side[::step], second_side[::step]
        ):
            cost = _compute_block_cost(first_words[::step], second_words[::step], is_last, language)
            if cost is None:
                return False
            required_count += cost
            shared_count += min(len(first_words), len(second_words)) if cost < WORDS_PER_EDIT else 0
    is_same_form = first.form == second.form or shared_count >= WORDS_PER_EDIT
    return is_same_form and shared_count >= max(MIN_SHARED_WORDS, required_count)


def _compute_signatures(passages: list[list[str]]) -> NDArray[np.uint16]:
    word_lists = [
        [word for word in words if len(word) >= _MIN_HASHED_WORD_LENGTH or not word.isascii()]
        for words in passages
    ]
    return np.array(RMinHash.digests_from_token_sets(word_lists, _HASH_COUNT, 0), np.uint32).astype(np.uint16)


def _iter_candidate_pairs(
    signatures: NDArray[np.uint16], indices: NDArray[np.intp]
) -> Iterator[tuple[int, int]]:
    """Yield the pairs of ``indices`` that have similar signatures and are adjacent in a sorted LSH band."""
    pair_codes = []
    for band in signatures.view(np.uint64).T:
        order = indices[np.argsort(band[indices], kind="stable")]
        sorted_signatures = signatures[order]
        agreement_counts = (sorted_signatures[:-1] == sorted_signatures[1:]).view(np.uint8).sum(1, np.uint8)
        positions = np.flatnonzero(agreement_counts >= _MIN_SIGNATURE_AGREEMENT * _HASH_COUNT)
        first, second = order[positions], order[positions + 1]
        pair_codes.append(np.minimum(first, second) * len(signatures) + np.maximum(first, second))
    return (divmod(code, len(signatures)) for code in memoryview(np.unique(np.concatenate(pair_codes))))


def _iter_aligned_blocks(first: list[str], second: list[str]) -> Iterator[tuple[list[str], list[str], bool]]:
    """Yield the alternating equal and unequal runs of two word lists, and whether each is the last."""
    for _, run in groupby(Levenshtein.opcodes(first, second), lambda opcode: opcode.tag == "equal"):
        opcodes = list(run)
        start, end = opcodes[0], opcodes[-1]
        is_last = end.src_end == len(first) and end.dest_end == len(second)
        yield first[start.src_start : end.src_end], second[start.dest_start : end.dest_end], is_last


def _compute_block_cost(first: list[str], second: list[str], is_last: bool, language: str) -> int | None:
    """Return the number of shared words that outweigh the difference, or None if no number does."""
    first_text, second_text = "".join(first), "".join(second)
    if first_text == second_text:
        return 0
    if not first or not second:
        return 0 if is_last else WORDS_PER_EDIT * len(first + second)
    if any(map(str.isdigit, first_text)) and any(map(str.isdigit, second_text)):
        return None
    length, distance = max(len(first_text), len(second_text)), Levenshtein.distance(first_text, second_text)
    if length == 1:
        return WORDS_PER_EDIT
    # Two edits cover the confusion of "m" with "rn".
    if distance <= max(2, length // 3) and 2 * distance <= length:
        if not all(is_known_word(word, language) for word in first + second):
            return 0
        if distance <= len(first) and len(first_text) == len(second_text):
            return WORDS_PER_MISREADING * distance
    return WORDS_PER_EDIT if is_last else None
